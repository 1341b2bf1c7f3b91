import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { createServer, request, type IncomingMessage } from 'node:http';
import * as http2 from 'node:http2';
import { Gateway, MASTER_KEY, refusal } from '../support/gateway';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';

let gateway: Gateway;
const calls: { provider: string; size: number; isOver: boolean; file?: string }[] = [];
const digest = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

function provider(incoming: any, response: any) {
  const call: (typeof calls)[number] = { provider: incoming.url.split('/')[1], size: 0, isOver: false };
  const pieces: Buffer[] = [];
  calls.push(call);
  incoming.on('data', (piece: Buffer) => (pieces.push(piece), (call.size += piece.length)));
  incoming.on('error', () => undefined).on('close', () => (call.isOver = true));
  incoming.on('end', async () => {
    const headers = { 'content-type': incoming.headers['content-type'] };
    const form = await new Response(Buffer.concat(pieces), { headers }).formData().catch(() => undefined);
    if (form === undefined) return;
    call.file = digest(Buffer.from(await (form.get('file') as File).arrayBuffer()));
    response.writeHead(call.provider === 'down' ? 500 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ text: `${form.get('model') as string} ${form.get('language') as string}` }));
  });
}

beforeAll(async () => {
  const [plain, two] = await Promise.all([listen(createServer(provider)), listen(http2.createServer(provider))]);
  const at = (port: number, name: string) => ({
    type: 'openai-compatible',
    base_url: `http://127.0.0.1:${port}/${name}`,
  });
  const to = (name: string) => ({ targets: [{ provider: name, model: `${name}-model` }] });
  gateway = await Gateway.start({
    config: {
      providers: { one: at(plain, 'one'), down: at(plain, 'down'), two: { ...at(two, 'two'), http2: true } },
      models: { one: to('one'), two: to('two'), down: { ...to('down'), fallbacks: ['one'], max_attempts: 2 } },
    },
    env: { SLUICE_MAX_BODY_SIZE: '64KiB', SLUICE_MAX_UPLOAD_SIZE: '4MiB', SLUICE_MAX_SPOOL_SIZE: '5MiB' },
  });
});

beforeEach(() => void calls.splice(0));

afterEach(async () => {
  await gateway.expectIdle();
  if (process.platform !== 'linux') return;
  const folder = `/proc/${gateway.child.pid}/fd`;
  await eventually(() =>
    expect(readdirSync(folder).filter((fd) => readlinkSync(`${folder}/${fd}`).includes('upload-'))).toEqual([]),
  );
});

const field = (name: string, value: string) =>
  `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
const file = (name = 'file') => `--b\r\nContent-Disposition: form-data; name="${name}"; filename="a.mp3"\r\n\r\n`;
const END = '--b--\r\n';
const FORM = { 'content-type': 'multipart/form-data; boundary=b' };

/** An upload that the test writes piece by piece. */
function begin(first: string, headers: object = {}) {
  const sending = request(`${gateway.url}/v1/audio/transcriptions`, {
    method: 'POST',
    agent: false,
    headers: { authorization: `Bearer ${MASTER_KEY}`, ...FORM, ...headers },
  });
  sending.on('error', () => undefined).write(first);
  const answer = async () => {
    const [reply] = (await once(sending, 'response')) as [IncomingMessage];
    return { status: reply.statusCode, ...JSON.parse(Buffer.concat(await reply.toArray()).toString()) };
  };
  return { sending, answered: answer().catch(() => 'broken') };
}

test.each(['one', 'two'])(
  'over HTTP/%s, a file reaches the provider before its client has sent it all',
  async (model) => {
    const sound = randomBytes(3 * 2 ** 20);
    const { sending, answered } = begin(field('model', model) + file());
    sending.write(sound.subarray(0, 2 ** 20));
    await eventually(() => expect(calls[0]?.size).toBeGreaterThan(900_000));
    expect(await gateway.metric('sluice_buffered_bytes')).toBeLessThan(1000);
    sending.write(sound.subarray(2 ** 20));
    sending.end(`\r\n${field('language', 'de')}${END}`);
    expect(await answered).toEqual({ status: 200, text: `${model}-model de` });
    expect(calls).toMatchObject([{ file: digest(sound) }]);
  },
);

test('a fallback gets the whole file again, wherever the model is named', async () => {
  const sound = randomBytes(2 ** 20);
  for (const [before, after] of [
    [field('model', 'down'), ''],
    ['', field('model', 'down')],
  ]) {
    const { sending, answered } = begin(before + file());
    sending.write(sound);
    sending.end(`\r\n${after}${END}`);
    expect(await answered).toMatchObject({ status: 200 });
    expect(calls.splice(0)).toMatchObject(['down', 'one'].map((name) => ({ provider: name, file: digest(sound) })));
  }
});

test('a client that leaves halfway leaves the provider no whole file', async () => {
  const { sending } = begin(field('model', 'one') + file() + 'x'.repeat(100_000));
  await eventually(() => expect(calls[0]?.size).toBeGreaterThan(50_000));
  sending.destroy();
  await eventually(() => expect(calls).toEqual([{ provider: 'one', size: expect.any(Number), isOver: true }]));
});

test('a second model after the file is refused, and never reaches the provider', async () => {
  const { sending, answered } = begin(field('model', 'one') + file() + 'x'.repeat(100_000));
  await eventually(() => expect(calls).toHaveLength(1));
  sending.end(`\r\n${field('model', 'dearer')}${END}`);
  expect(await answered).toMatchObject({ status: 400, error: { code: 'invalid_form' } });
  await eventually(() => expect(calls[0]!.isOver).toBe(true));
  expect(calls[0]!.file).toBeUndefined();
});

test('an upload over the limit is refused, by its length or as it arrives', async () => {
  const tooLarge = { status: 413, error: { message: expect.stringContaining('4MiB') } };
  expect(await begin(file(), { 'content-length': 5 * 2 ** 20 }).answered).toMatchObject(tooLarge);
  expect(await begin(file() + 'x'.repeat(4 * 2 ** 20 + 1)).answered).toMatchObject(tooLarge);
});

test('uploads share a limit on disk', async () => {
  const first = begin(field('model', 'one') + file() + 'x'.repeat(3 * 2 ** 20));
  await eventually(() => expect(calls[0]?.size).toBeGreaterThan(3_000_000));
  expect(await begin(file() + 'x'.repeat(3 * 2 ** 20)).answered).toMatchObject({ status: 503 });
  first.sending.end(`\r\n${END}`);
  expect(await first.answered).toMatchObject({ status: 200 });
});

test.each([
  ['JSON', { 'content-type': 'application/json' }, '{"model":"one"}', 415, /multipart/],
  ['no boundary', { 'content-type': 'multipart/form-data' }, END, 400, /boundary/],
  ['another boundary', FORM, '--c\r\n\r\n--c--', 400, /form/],
  ['nothing', FORM, '', 400, /form/],
  ['a cut file', FORM, `${field('model', 'one')}${file()}abc`, 400, /form/],
  ['no model', FORM, `${file()}abc\r\n${END}`, 400, /model/],
  ['two models', FORM, `${file()}abc\r\n${field('model', 'one')}${field('model', 'two')}${END}`, 400, /model/],
  ['a file named model', FORM, `${field('model', 'one')}${file('model')}two\r\n${END}`, 400, /only under the names/],
  ['too many fields', FORM, field('x', 'y').repeat(200) + END, 400, /limit of 128 fields/],
])('%s is refused with the cause', async (_, headers, sent, status, message) => {
  expect(await refusal(gateway.send('/v1/audio/transcriptions', sent, { headers }))).toMatchObject({
    status,
    message: expect.stringMatching(message),
  });
  expect(calls.filter((call) => call.file)).toEqual([]);
});
