import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConfigError } from '../validation/problems';
import { resolveReferences } from './references';
import { pollSecretFile, readSecretFile } from './secret-file';
import { SecretFiles } from './secret-files';

const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

let count = 0;
const newPath = () => join(folder, `${count++}`);

function fileWith(content: string | Buffer) {
  const path = newPath();
  writeFileSync(path, content);
  return path;
}

const resolve = (text: string, files = new SecretFiles()) => resolveReferences(text, { A: 'a' }, files);

test.each([
  ['a newline', 'sk-1\n'],
  ['CRLF and spaces', ' sk-1 \r\n\r\n'],
  ['a byte-order mark', '\ufeffsk-1'],
  ['UTF-16', Buffer.from('\ufeffsk-1\r\n', 'utf16le')],
  ['big-endian UTF-16', Buffer.from('\ufeffsk-1\r\n', 'utf16le').swap16()],
])('a file with %s gives only its secret', (_what, content) => {
  const path = fileWith(content);
  expect(resolve(`\${A} \${file:${path}}`)).toEqual({ value: 'a sk-1', variables: ['A'], files: [path], problems: [] });
});

test.each<[string, (path: string) => unknown]>([
  ['is a folder', (path) => symlinkSync(folder, path)],
  ['is a pipe', (path) => execFileSync('mkfifo', [path])],
  ['cannot be read (ELOOP)', (path) => symlinkSync(path, path)],
  ['is larger than the limit of 64KiB', (path) => writeFileSync(path, 'x'.repeat(65_537))],
  ['is not text', (path) => writeFileSync(path, Buffer.from('sk-1', 'utf16le'))],
])('a file that %s is a problem, even with a default', async (fault, create) => {
  const path = newPath();
  create(path);
  expect(resolve(`\${file:${path}:-x}`).problems).toEqual([expect.stringContaining(`the file ${path} ${fault}`)]);
  expect(await pollSecretFile(path)).toEqual(readSecretFile(path));
});

test('a missing or empty file needs a default', () => {
  for (const path of [newPath(), fileWith('\n')]) {
    expect(resolve(`\${file:${path}}`).problems).toEqual([expect.stringMatching(/does not exist|is empty/)]);
    expect(resolve(`\${file:${path}:-x:-y}`)).toMatchObject({ value: 'x:-y', problems: [] });
  }
});

test('a default does not replace a file that has vanished', () => {
  const [files, path] = [new SecretFiles(), fileWith('sk-1')];
  const load = () => files.during(() => ({ warnings: resolve(`\${file:${path}:-x}`, files).problems })).warnings;
  expect(load()).toEqual([]);
  rmSync(path);
  expect(load()).toEqual([`the file ${path} does not exist`]);
});

test('references are told apart from what looks like one', () => {
  expect(resolve('${file:-x}')).toMatchObject({ value: 'x', variables: ['file'], files: [] });
  expect(resolve('$${file:/x}')).toMatchObject({ value: '${file:/x}', files: [] });
  expect(resolve(`\${file:${fileWith('${A} $&')}}`).value).toBe('${A} $&');
  for (const text of ['${file:}', '${file:/x', '${file:${A}/x}'])
    expect(resolve(text)).toMatchObject({ files: [], problems: [expect.stringContaining('expected ${NAME}')] });
});

test('no file is read unless the caller allows it', () => {
  expect(resolveReferences(`\${file:${fileWith('sk-1')}}`, {})).toMatchObject({
    value: '',
    problems: [expect.stringContaining('may not be read')],
  });
});

test('the number of files is limited', () => {
  const text = Array.from({ length: 257 }, () => `\${file:${newPath()}:-}`).join('');
  expect(resolve(text).problems).toEqual([expect.stringContaining('limit of 256 files')]);
});

test('a pair that changes in the middle of a load is read again, and never mixed', () => {
  const [files, id, secret] = [new SecretFiles(), fileWith('id-1'), fileWith('secret-1')];
  const { pair } = files.during(() => {
    const first = files.read(id);
    writeFileSync(id, 'id-2');
    writeFileSync(secret, 'secret-2');
    return { pair: [first, files.read(secret)], warnings: [] };
  });
  expect(pair).toEqual([{ text: 'id-2' }, { text: 'secret-2' }]);
});

test.each([
  ['a long secret', `sk-${'0123456789'.repeat(20)}`],
  ['a short secret', 'abc'],
  ['several lines', 'first-"line"\nsecond-line'],
])('a problem does not quote %s', (_what, content) => {
  const [files, path] = [new SecretFiles(), fileWith(content)];
  const load = () => {
    const { value } = resolve(`\${file:${path}}`, files);
    throw new ConfigError([`not ${JSON.stringify(value.slice(0, 80))}`]);
  };
  expect(() => files.during(load)).toThrow(/^not "\[from a file\]"$/);
});
