import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { Gateway, HELLO, MASTER_KEY, body, refusal } from '../support/gateway';
import { RawClient, chatRequest, head } from '../support/raw-client';
import { PROVIDER_KEY, Upstream } from '../support/upstream';
import { sleep } from '../support/wait';

const CHAT = '/v1/chat/completions';
const MESSAGES = `"messages":${JSON.stringify(HELLO)}`;

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  gateway = await Gateway.start({ config: upstream.config, env: { SLUICE_MAX_BODY_SIZE: '8MiB' } });
});
afterEach(() => gateway.expectIdle());

describe('a request in transit', () => {
  test('only the model changes', async () => {
    const { model, calls } = upstream.lane();
    const around = (name: string) =>
      `{ "z":1.0,\n\t"model" : "${name}","messages":[{"role":"user","content":"caf\\u00e9 é 🙂","cache_control":{}}],"seed":9007199254740993,"t":0,"s":{"b":1e400,"a":[]} }\n`;
    expect((await gateway.send(CHAT, around(`b/${model}`))).status).toBe(200);
    expect(calls[0]!.raw.toString()).toBe(around(model));
  });

  test.each([200_000, 6_000_000])('%d bytes with the model last arrive intact', async (size) => {
    const { model, calls } = upstream.lane();
    const around = (name: string) =>
      JSON.stringify({ messages: [{ role: 'user', content: 'é"\n'.repeat(size / 6) }], model: name });
    expect((await gateway.send(CHAT, around(`b/${model}`))).status).toBe(200);
    expect(calls[0]!.raw.equals(Buffer.from(around(model)))).toBe(true);
  });

  test('large bodies that are sent together, some abandoned, never mix', async () => {
    const { model, calls } = upstream.lane();
    const content = (i: number) => String.fromCharCode(65 + i).repeat(150_000 + i * 7000);
    await Promise.allSettled(
      Array.from({ length: 24 }, (_, i) =>
        gateway.chat(
          `b/${model}`,
          { messages: [{ role: 'user', content: content(i) }], user: `${i}` },
          i % 3 ? {} : { signal: AbortSignal.timeout(i) },
        ),
      ),
    );
    expect(calls.length).toBeGreaterThanOrEqual(16);
    for (const { body } of calls) expect(body.messages[0].content === content(Number(body.user))).toBe(true);
  });

  test('no header of the client reaches the provider, and no field redirects the call', async () => {
    const { model, calls } = upstream.lane();
    const fields = { api_base: 'http://127.0.0.1:1', base_url: 'http://127.0.0.1:1', api_key: 'mine' };
    await gateway.chat(model, fields, {
      headers: { cookie: 'a=b', 'openai-organization': 'mine', 'x-api-key': MASTER_KEY },
    });
    expect(calls[0]!.headers.authorization).toBe(`Bearer ${PROVIDER_KEY}`);
    expect(Object.keys(calls[0]!.headers).sort()).toEqual(
      ['accept-encoding', 'authorization', 'connection', 'content-length', 'content-type', 'host', 'user-agent'].sort(),
    );
  });
});

describe('an ordinary request is accepted', () => {
  const text = (model: string) => `{"model":"${model}",${MESSAGES},"user":"é"}`;

  test.each<[string, (text: string) => Buffer, Record<string, string>]>([
    ['as a form', (t) => Buffer.from(t), { 'content-type': 'application/x-www-form-urlencoded' }],
    ['with a broken content type', (t) => Buffer.from(t), { 'content-type': ';;' }],
    ['with a byte-order mark', (t) => Buffer.from(`\ufeff${t}`), {}],
    ['in UTF-16', (t) => Buffer.from(`\ufeff${t}`, 'utf16le'), {}],
    ['in big-endian UTF-16', (t) => Buffer.from(`\ufeff${t}`, 'utf16le').swap16(), {}],
    ['in gzip', gzipSync, { 'content-encoding': 'GZIP' }],
    ['in deflate', deflateSync, { 'content-encoding': 'deflate' }],
    ['in Brotli', brotliCompressSync, { 'content-encoding': 'br' }],
    ['as identity', (t) => Buffer.from(t), { 'content-encoding': 'identity' }],
    ['with the scheme in another case', (t) => Buffer.from(t), { authorization: `bEARER   ${MASTER_KEY}` }],
    ['with x-api-key', (t) => Buffer.from(t), { authorization: 'Bearer placeholder', 'x-api-key': MASTER_KEY }],
    ['with api-key', (t) => Buffer.from(t), { authorization: '', 'api-key': MASTER_KEY }],
  ])('%s', async (_, encode, headers) => {
    const { model, calls } = upstream.lane();
    expect((await gateway.send(CHAT, encode(text(model)), { headers })).status).toBe(200);
    expect(calls[0]!.raw.toString()).toBe(text(model));
  });

  test.each(['/chat/completions', `${CHAT}?api-version=1`, `${CHAT}/`, '/v1//chat/completions'])(
    'at %s',
    async (path) => {
      const reply = await gateway.send(path, text(upstream.lane().model));
      expect((await body(reply)).choices[0].message.content).toBe('a');
      expect(await gateway.record(reply)).toMatchObject({ endpoint: 'chat', status: 200 });
    },
  );

  test('with null for what it leaves unset', async () => {
    expect((await gateway.chat(upstream.lane().model, { stream: null, stream_options: null, n: null })).status).toBe(
      200,
    );
  });

  test('in chunks of one byte', async () => {
    const { model, calls } = upstream.lane();
    const sent = `\ufeff{"model":"${model}",${MESSAGES},"pad":"${'x'.repeat(5000)}"}`;
    const client = new RawClient(gateway.port, head({ 'transfer-encoding': 'chunked' }));
    await sleep(50);
    client.socket.write(
      `${[...Buffer.from(sent).toString('latin1')].map((byte) => `1\r\n${byte}\r\n`).join('')}0\r\n\r\n`,
      'latin1',
    );
    await client.sees(/^HTTP\/1.1 200/);
    expect(calls[0]!.raw.toString()).toBe(sent.slice(1));
  });

  test.each([CHAT, `${CHAT}?x=1`])('after 100-continue at %s', async (path) => {
    const sent = Buffer.from(text(upstream.lane().model));
    const client = new RawClient(
      gateway.port,
      head({ expect: '100-continue', 'content-length': sent.length }, `POST ${path}`),
    );
    await client.sees(/^HTTP\/1.1 100/);
    client.socket.write(sent);
    await client.sees(/^HTTP\/1.1 100 Continue\r\n\r\nHTTP\/1.1 200/);
  });

  test('pipelined behind another', async () => {
    const { model } = upstream.lane();
    const client = new RawClient(gateway.port, chatRequest(model, { stream: true }) + chatRequest(`b/${model}`));
    await client.sees(/"content":"a".*\[DONE\].*HTTP\/1.1 200.*"content":"b"/s);
  });
});

describe('a bad request is refused by its cause', () => {
  test.each<[string | Buffer, string, RegExp]>([
    ['', 'invalid_json', /empty/],
    ['{"model":"x","messages":[', 'invalid_json', /text ends at byte 25/],
    [`{"model":"x",${MESSAGES},}`, 'invalid_json', /name in double quotes/],
    [`{"model":"x",${MESSAGES}} {}`, 'invalid_json', /end of the text/],
    ["{'model':'x'}", 'invalid_json', /double quotes at byte 1/],
    ['{"model":"x","messages":["a\nb"]}', 'invalid_json', /control character/],
    ['{"model":"x","messages":[NaN]}', 'invalid_json', /expected a value/],
    ['[]', 'invalid_json', /not an array/],
    ['null', 'invalid_json', /not null/],
    [Buffer.from('{"model":"x","messages":["\xe9"]}', 'latin1'), 'invalid_json', /UTF-8/],
    [gzipSync('{}'), 'invalid_json', /content-encoding: gzip/],
    [`{"model":"x","messages":${'['.repeat(1e6)}`, 'json_too_deep', /256 levels/],
    [`{${Array.from({ length: 300 }, (_, i) => `"k${i}":0`).join()}}`, 'too_many_fields', /256/],
    [`{"${'k'.repeat(257)}":0}`, 'invalid_value', /name is longer/],
    [`{${MESSAGES}}`, 'missing_field', /"model"/],
    ['{"model":"x"}', 'missing_field', /"messages"/],
    [`{"model":7,${MESSAGES}}`, 'invalid_type', /"model" must be a string, not a number/],
    ['{"model":"x","messages":"hi"}', 'invalid_type', /"messages" must be an array/],
    [`{"model":"x",${MESSAGES},"stream":"true"}`, 'invalid_type', /"stream" must be true or false/],
    [`{"model":"x",${MESSAGES},"stream_options":[]}`, 'invalid_type', /"stream_options"/],
    [`{"model":"x",${MESSAGES},"n":0}`, 'invalid_value', /"n"/],
    [`{"model":"",${MESSAGES}}`, 'invalid_value', /empty/],
    [`{"model":"${'x'.repeat(257)}",${MESSAGES}}`, 'invalid_value', /256 characters/],
    [`{"model":"a\\r\\nset-cookie: x",${MESSAGES}}`, 'invalid_value', /control character/],
    [`{"model":"\\ud800",${MESSAGES}}`, 'invalid_value', /surrogate/],
    [`{"model":"x","model":"y",${MESSAGES}}`, 'ambiguous_field', /"model" appears twice/],
    [`{"model":"x","mod\\u0065l":"y",${MESSAGES}}`, 'ambiguous_field', /"model" appears twice/],
    [`{"model":"x","Model":"y",${MESSAGES}}`, 'ambiguous_field', /must be spelt "model"/],
    [`{"model":"x","ſtream":true,${MESSAGES}}`, 'ambiguous_field', /must be spelt "stream"/],
    [
      `{"model":"x",${MESSAGES},"stream_options":{"include_usage":false,"include_usage":true}}`,
      'ambiguous_field',
      /twice/,
    ],
  ])('case %#', async (sent, code, message) => {
    const reply = await gateway.send(CHAT, sent);
    expect(await refusal(reply)).toMatchObject({
      status: 400,
      type: 'invalid_request_error',
      code,
      message: expect.stringMatching(message),
    });
    expect(await gateway.record(reply)).toMatchObject({ status: 400, error_code: code, attempts: [] });
  });

  test.each([
    ['zstd', 415, 'unsupported_encoding'],
    ['gzip', 400, 'invalid_encoding'],
  ])('a body that is not %s', async (encoding, status, code) => {
    expect(await refusal(gateway.send(CHAT, '{}', { headers: { 'content-encoding': encoding } }))).toMatchObject({
      status,
      code,
    });
  });

  test.each([
    ['GET', CHAT, 405, /takes POST/],
    ['POST', '/v1/nothing', 404, /no route POST \/v1\/nothing/],
    ['POST', '/v1/v1/chat/completions', 404, /one \/v1 too many/],
    ['GET', '/v1/models/%zz', 400, /percent-encoded/],
    ['GET', `/v1/files/${'x'.repeat(301)}`, 400, /limit of 300 characters/],
  ])('%s %s', async (method, path, status, message) => {
    const reply = gateway.send(path, method === 'POST' ? '{broken' : undefined, {
      headers: { 'content-type': 'application/json' },
    });
    expect(await refusal(reply)).toMatchObject({ status, message: expect.stringMatching(message) });
  });

  test.each([
    ['garbage', 'not http\r\n\r\n', /^HTTP\/1.1 400.*"invalid_http"/s],
    ['huge headers', head({ 'x-pad': 'x'.repeat(20_000) }), /^HTTP\/1.1 431.*limit of 16KiB/s],
    ['two lengths', head({ 'content-length': 2, 'transfer-encoding': 'chunked' }), /^HTTP\/1.1 400.*"invalid_http"/s],
  ])('%s', (_, sent, expected) => new RawClient(gateway.port, sent).sees(expected));
});

describe('the size limit', () => {
  const tooLarge = { status: 413, code: 'request_too_large', message: expect.stringContaining('8MiB') };

  test('reaches a client that is still sending', async () => {
    expect(await refusal(gateway.send(CHAT, Buffer.alloc(20 * 2 ** 20, 32)))).toMatchObject(tooLarge);
  });

  test('reaches a client that writes everything before it reads, and asked for a close', async () => {
    const client = new RawClient(gateway.port, head({ 'content-length': 20 * 2 ** 20, connection: 'close' }));
    await expect(
      new Promise((resolve) => client.socket.write(Buffer.alloc(20 * 2 ** 20), resolve)),
    ).resolves.toBeFalsy();
    await client.sees(/^HTTP\/1.1 413/);
  });

  test('applies after decompression', async () => {
    const bomb = gzipSync(Buffer.alloc(100 * 2 ** 20, 32));
    expect(await refusal(gateway.send(CHAT, bomb, { headers: { 'content-encoding': 'gzip' } }))).toMatchObject(
      tooLarge,
    );
  });

  test('applies to a body of undeclared length, whose sender is then cut off', async () => {
    const client = new RawClient(
      gateway.port,
      `${head({ 'transfer-encoding': 'chunked' })}${(9e6).toString(16)}\r\n${' '.repeat(9e6)}`,
    );
    await client.sees(/^HTTP\/1.1 413/);
    await client.closed;
  });
});

describe('authentication', () => {
  test.each([
    ['', 'missing_api_key'],
    ['Bearer', 'missing_api_key'],
    [`Basic ${MASTER_KEY}`, 'missing_api_key'],
    [`Bearer ${MASTER_KEY.slice(0, -1)}`, 'invalid_api_key'],
    [`Bearer ${MASTER_KEY}${MASTER_KEY}`, 'invalid_api_key'],
    [`Bearer ${MASTER_KEY.toUpperCase()}`, 'invalid_api_key'],
  ])('"%s" is refused on every route', async (authorization, code) => {
    for (const [path, sent] of [[CHAT, '{}'], ['/embeddings', '{}'], ['/v1/models'], ['/models/x']]) {
      const reply = await gateway.send(path!, sent, { headers: { authorization } });
      expect(reply.headers.get('www-authenticate')).toBe('Bearer');
      expect(await refusal(reply)).toMatchObject({ status: 401, type: 'authentication_error', code });
    }
  });

  test.each([{}, { expect: '100-continue' }])('comes before the body, with %j', async (more) => {
    const client = new RawClient(
      gateway.port,
      head({ authorization: 'Bearer no', 'content-length': 1000, ...(more as object) }),
    );
    await client.sees(/^HTTP\/1.1 401/);
    client.socket.destroy();
  });
});
