import { gzipSync } from 'node:zlib';
import { Gateway, body, refusal } from '../support/gateway';
import { PROVIDER_KEY, Upstream, answer, inTurn, status, type Reply } from '../support/upstream';
import { completion, failure, json } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  gateway = await Gateway.start({
    config: upstream.config,
    env: { SLUICE_MAX_RESPONSE_SIZE: '1MiB', SLUICE_MAX_ATTEMPTS: '1' },
  });
});
afterEach(() => gateway.expectIdle());

const raw =
  (text: string | Buffer, code = 200, headers = {}): Reply =>
  (response) =>
    response.writeHead(code, headers).end(text);

describe('a non-streaming response', () => {
  test('is relayed byte for byte, with our headers and none of the provider', async () => {
    const text = `\n\n{"choices":[{"message":{"content":"caf\\u00e9 ${'é'.repeat(100_000)}"}}], "n":9007199254740993,"error":null,"usage":{"prompt_tokens":10,"completion_tokens":5,"prompt_tokens_details":{"cached_tokens":4}}}`;
    const { model } = upstream.lane(raw(text, 200, { 'x-request-id': 'theirs', 'set-cookie': 'a=b' }));
    const reply = await gateway.chat(model, {}, { headers: { 'x-request-id': 'mine' } });
    expect((await reply.text()) === text).toBe(true);
    expect(Object.fromEntries(reply.headers)).toMatchObject({
      'x-request-id': expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-7/),
      'x-sluice-model': model,
      'x-sluice-provider': 'a',
      'x-sluice-attempts': '1',
      'x-sluice-provider-request-id': 'theirs',
      'x-sluice-cost-usd': '0.0164',
    });
    expect(reply.headers.has('set-cookie')).toBe(false);
    expect(await gateway.record(reply)).toMatchObject({
      client_request_id: 'mine',
      input_tokens: 10,
      cache_read_tokens: 4,
    });
  });

  test('has no cost without a price', async () => {
    const reply = await gateway.chat(`b/${upstream.lane().model}`);
    expect(reply.headers.has('x-sluice-cost-usd')).toBe(false);
    expect((await gateway.record(reply)).cost_usd).toBeNull();
  });

  test('has estimated usage if it reports none, with inline media at a flat rate', async () => {
    const { model } = upstream.lane(status(200, { ...completion('x'.repeat(400)), usage: undefined }));
    const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${'A'.repeat(400_000)}` } };
    const record = await gateway.record(await gateway.chat(model, { messages: [{ role: 'user', content: [image] }] }));
    expect(record).toMatchObject({ output_tokens: 100, usage_estimated: true });
    expect(Math.floor(record.input_tokens / 100)).toBe(10);
  });

  test('is decompressed, and may follow early hints', async () => {
    const { model } = upstream.lane((response, call) => {
      response.writeEarlyHints({ link: '</a>; rel=preload' });
      raw(gzipSync(JSON.stringify(completion('zipped'))), 200, { 'content-encoding': 'gzip' })(response, call);
    });
    expect((await body(gateway.chat(model))).choices[0].message.content).toBe('zipped');
  });

  test('carries a model name outside ASCII in its header', async () => {
    expect((await gateway.chat('模型 1')).headers.get('x-sluice-model')).toBe(encodeURI('模型 1'));
  });
});

describe('what is not a response falls back, or else is a 502 or 504', () => {
  test.each<[string, Reply, string]>([
    ['an empty 200', raw(''), 'invalid_provider_answer'],
    ['a 204', raw('', 204), 'invalid_provider_answer'],
    ['a web page', raw('<html>Sign in</html>'), 'invalid_provider_answer'],
    ['other JSON', raw('{"ok":true}'), 'invalid_provider_answer'],
    ['no choices', raw('{"choices":[]}'), 'invalid_provider_answer'],
    ['a choice with no message', raw('{"choices":[{}]}'), 'invalid_provider_answer'],
    ['half an answer', raw(JSON.stringify(completion('x')).slice(0, -1)), 'invalid_provider_answer'],
    [
      'nesting without end',
      raw(`{"choices":[{"message":{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}}]}`),
      'invalid_provider_answer',
    ],
    ['broken gzip', raw('plain', 200, { 'content-encoding': 'gzip' }), 'invalid_provider_answer'],
    ['an unknown encoding', raw('plain', 200, { 'content-encoding': 'xz' }), 'invalid_provider_answer'],
    ['too much', status(200, completion('x'.repeat(2 ** 20))), 'response_too_large'],
    [
      'too much once decompressed',
      raw(gzipSync(Buffer.alloc(5e7)), 200, { 'content-encoding': 'gzip' }),
      'response_too_large',
    ],
    ['an error in a 200', status(200), 'provider_error'],
    ['a failed choice', status(200, completion('x', 'error')), 'provider_error'],
    ['a 500', status(500), 'provider_error'],
    ['a 529', status(529), 'provider_error'],
    ["a proxy's 502", raw('<html>Bad gateway</html>', 502), 'provider_error'],
    ['a 500 whose body stalls', (response) => response.writeHead(500).write('{'), 'provider_error'],
    ['a 504', status(504), 'provider_timeout'],
    ['a redirect', raw('', 307, { location: '/b/v1/chat/completions' }), 'provider_redirected'],
    ['a 404 page', raw('404 page not found', 404), 'provider_route_not_found'],
    ['a closed connection', (response) => response.destroy(), 'provider_connection_lost'],
    [
      'a short body',
      (r) => r.writeHead(200, { 'content-length': 999 }).write('{', () => r.destroy()),
      'provider_connection_lost',
    ],
    ['something that is not HTTP', (response) => response.socket!.end('SSH-2.0\r\n'), 'provider_connection_lost'],
  ])('%s', async (_, a, code) => {
    const { model, order } = upstream.lane({ a });
    const [alone, spared] = await Promise.all([refusal(gateway.chat(model)), body(gateway.chat(`spare/${model}`))]);
    expect(alone).toMatchObject({ status: code === 'provider_timeout' ? 504 : 502, type: 'server_error', code });
    expect(spared.choices[0].message.content).toBe('b');
    expect([...order()].sort().join('')).toBe('aab');
  });
});

describe('error classification', () => {
  test.each([400, 413, 422])("a %d is the client's: relayed word for word, once, with no mark", async (code) => {
    const error = { error: { message: 'top_p', type: 't', param: 'p', code: 'c', extra: [1] } };
    const { model, order } = upstream.lane(inTurn(...Array<Reply>(8).fill(status(code, error)), answer));
    for (let i = 0; i < 8; i++) {
      const reply = await gateway.chat(`spare/${model}`);
      expect([reply.status, await reply.json()]).toEqual([code, error]);
    }
    expect((await gateway.chat(`spare/${model}`)).status).toBe(200);
    expect(order()).toBe('a'.repeat(9));
  });

  test.each([
    [{ object: 'error', message: 'flat' }, 'flat'],
    [{ detail: [{ msg: 'extra' }] }, '[{"msg":"extra"}]'],
    [{ error: 'plain' }, 'plain'],
    [[{ error: { message: 'wrapped' } }], 'wrapped'],
  ])('%j is given the shape that clients read', async (sent, message) => {
    expect(await refusal(gateway.chat(upstream.lane(status(400, sent)).model))).toMatchObject({ status: 400, message });
  });

  test.each([
    [401, failure('Your key sk-pro***210 is wrong')],
    [402, failure('Your key sk-pro***210 has no balance')],
    [402, failure('Your key sk-pro***210 cannot afford the maximum context length')],
    [403, failure('Your key sk-pro***210 is blocked')],
    [429, failure('Your key sk-pro***210 has no quota', 'insufficient_quota')],
    [400, { code: 'invalid-argument', error: 'Incorrect API key provided: sk-pro***210' }],
    [200, { error: { message: 'Your key sk-pro***210 is wrong', code: 401 } }],
  ])('a %d about our account falls back, and the key that it quotes goes nowhere', async (code, sent) => {
    const { model } = upstream.lane({ a: status(code, sent) });
    const reply = await gateway.chat(model);
    expect(reply.headers.get('x-should-retry')).toBe('false');
    const error = await refusal(reply);
    expect(error).toMatchObject({ status: 502, code: 'provider_auth_failed' });
    await gateway.record(reply);
    expect(JSON.stringify(error) + gateway.stdout).not.toContain('sk-pro');
    expect((await gateway.chat(`spare/${model}`)).status).toBe(200);
  });

  test.each([400, 404, 429, 500])('a key echoed in a %d is scrubbed, even if it was escaped', async (code) => {
    const text = JSON.stringify(failure(`Header was Bearer ${PROVIDER_KEY}`)).replace('sk-', 'sk\\u002d');
    expect((await refusal(gateway.chat(upstream.lane(raw(text, code)).model))).message).toContain('Bearer [redacted]');
  });

  test('an error keeps its large numbers, and a line of plain text is its message', async () => {
    const text = '{"error":{"message":"caf\\u00e9","limit":12345678901234567890}}';
    expect(await (await gateway.chat(upstream.lane(raw(text, 400)).model)).text()).toBe(text);
    expect(await refusal(gateway.chat(upstream.lane(raw('Bad field\n', 422)).model))).toMatchObject({
      status: 422,
      message: 'Bad field',
    });
  });

  test('a provider that hangs up on large bodies is not benched for them', async () => {
    const { model } = upstream.lane((response, call) => (call.body.pad ? response.destroy() : answer(response, call)));
    for (let i = 0; i < 6; i++) expect((await gateway.chat(model, { pad: 'x'.repeat(2e6) })).status).toBe(502);
    expect((await gateway.chat(model)).status).toBe(200);
  });

  test('a 404 falls back or is relayed, and marks no target', async () => {
    const missing = failure('No such model', 'model_not_found');
    const { model, calls } = upstream.lane({ a: status(404, missing) });
    for (let i = 0; i < 8; i++) expect(await refusal(gateway.chat(model))).toEqual({ status: 404, ...missing.error });
    expect(calls).toHaveLength(8);
    expect((await gateway.chat(`spare/${model}`)).status).toBe(200);
  });
});

describe('embeddings', () => {
  const pack = (vector: number[]) => Buffer.from(Float32Array.from(vector).buffer).toString('base64');
  const list = (data: object[]) => ({ object: 'list', data, model: 'é', usage: { prompt_tokens: 4, total_tokens: 4 } });
  const embed = (model: string, fields: object = {}) =>
    gateway.send('/v1/embeddings', { model, input: ['a', 'b'], ...fields });
  const VECTORS = [
    [0.5, -1],
    [0.25, 2],
  ];
  const floats = VECTORS.map((embedding, index) => ({ index, embedding }));
  const packed = VECTORS.map((vector, index) => ({ embedding: pack(vector), index }));

  test('a right response is relayed byte for byte', async () => {
    const text = JSON.stringify(
      list([0, 1].map((index) => ({ index, embedding: Array(9000).fill(-1.5e-7) }))),
      null,
      2,
    );
    const reply = await embed(upstream.lane(raw(text)).model);
    expect((await reply.text()) === text).toBe(true);
    expect(await gateway.record(reply)).toMatchObject({
      endpoint: 'embeddings',
      input_tokens: 4,
      output_tokens: 0,
      cost_usd: 0.004,
    });
  });

  test.each([
    ['floats', floats],
    ['base64', packed],
    ['floats out of order', floats.toReversed()],
    ['both, out of order', [packed[1]!, floats[0]!]],
    ['floats with no indexes', VECTORS.map((embedding) => ({ embedding }))],
  ])('%s reach the SDK and a plain client as they asked', async (_, data) => {
    const { model } = upstream.lane(status(200, list(data)));
    const decoded = await gateway.openai.embeddings.create({ model, input: ['a', 'b'] });
    const plain = await body(embed(model));
    for (const reply of [decoded, plain]) expect(reply.data.map((row: any) => [...row.embedding])).toEqual(VECTORS);
    expect(plain.model).toBe('é');
  });

  test.each([
    ['a missing vector', JSON.stringify(list([floats[0]!]))],
    ['an extra vector', JSON.stringify(list([...floats, { index: 2, embedding: [1] }]))],
    ['a repeated index', JSON.stringify(list([floats[0]!, floats[0]!]))],
    ['an index out of range', JSON.stringify(list([floats[0]!, { index: 2, embedding: [1] }]))],
    ['no data', '{"object":"list"}'],
    ['an error', JSON.stringify(failure('busy'))],
    ['half an answer', JSON.stringify(list(floats)).slice(0, 55)],
    ...['[]', 'null', '""', '[1,null]', '[1,NaN]', '[1,-Infinity]', '[[1]]', '[1,"2"]', '"!!!"', '"AAA="'].map(
      (vector) => [
        `the vector ${vector}`,
        `{"data":[{"index":0,"embedding":[1,2]},{"index":1,"embedding":${vector}}]}`,
      ],
    ),
  ])('%s is a 502', async (_, text) => {
    expect((await refusal(embed(upstream.lane(raw(text)).model))).status).toBe(502);
  });

  test.each([
    ['a text', 'a', 1],
    ['one token list', [1, 2, 3], 1],
    ['two token lists', [[1, 2, 3], [4]], 2],
  ])('%s counts as its inputs', async (_, input, count) => {
    const { model } = upstream.lane((response) => json(response, list(floats.slice(0, count))));
    expect((await embed(model, { input })).status).toBe(200);
  });

  test.each([
    [{ input: undefined }, 'input'],
    [{ input: [] }, 'input'],
    [{ input: 5 }, 'input'],
    [{ encoding_format: 'int8' }, 'encoding_format'],
  ])('%j is a 400', async (fields, param) => {
    expect(await refusal(embed('x', fields))).toMatchObject({ status: 400, param });
  });
});
