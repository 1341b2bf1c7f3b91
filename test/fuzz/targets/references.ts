import assert from 'node:assert/strict';
import { resolveReferences, type SecretFiles } from '@sluice/config';

export const seeds = ['Bearer ${KEY} $${KEY}', '${file:/key}${file: /none :-x}${NONE:-y}', '${file:-z}${file:/empty}'];
export const words = ['${', '$${', '}', ':-', 'file:', '/key', 'KEY', 'constructor', '__proto__', '$&'];

/** A secret can itself look like a reference or a replacement pattern. */
const SECRET = '\u{f0000}${NONE}$&\u{f0001}';
const FILES = new Map([
  ['/key', SECRET],
  ['/empty', ''],
]);
const read = (path: string) => (FILES.has(path) ? { text: FILES.get(path) } : { fault: 'is missing', isMissing: true });
const resolve = (text: string) => resolveReferences(text, { KEY: SECRET }, { read } as SecretFiles);

export function check(data: Buffer) {
  const text = data.toString().replace(/[\u{f0000}\u{f0001}]/gu, '');
  const { value, problems, files } = resolve(text);
  assert.doesNotMatch(value.replaceAll(SECRET, '') + problems.join(), /[\u{f0000}\u{f0001}]/u);
  if (files.length > 0) assert.notDeepEqual(resolveReferences(text, {}).problems, []);
  const escaped = resolve(text.replaceAll('${', () => '$${'));
  assert.deepEqual(escaped, { value: text, variables: [], files: [], problems: [] });
}
