import { payloads, plainRequest } from '../support/clients';
import { Gateway, MASTER_KEY, body } from '../support/gateway';
import { PROVIDER_KEY, Upstream, status, type Reply } from '../support/upstream';
import { gate } from '../support/wait';
import { event, json, sse } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  const at = (name: string, type: string, more: object = {}) => ({
    type,
    base_url: `${upstream.origin}/${name}/v1/`,
    api_key: PROVIDER_KEY,
    ...more,
  });
  const providers = {
    claude: at('claude', 'anthropic'),
    beta: at('beta', 'anthropic', { headers: { 'anthropic-beta': 'operators-choice-2026-01-01' } }),
    vertex: at('vertex', 'vertex', { project: 'acme', region: 'us-east5' }),
    openai: at('openai', 'openai'),
    azure: at('azure', 'azure', { base_url: `${upstream.origin}/azure`, api_version: '2025-04-01-preview' }),
  };
  const rules = (provider: string) => (provider === 'vertex' ? { like: 'claude-opus-4-5' } : undefined);
  const models = Object.keys(providers).map((provider) => [
    `${provider}/*`,
    { targets: [{ provider, model: '*', rules: rules(provider) }] },
  ]);
  gateway = await Gateway.start({
    config: { providers, models: Object.fromEntries(models) },
    env: { SLUICE_MAX_ATTEMPTS: '1', SLUICE_HEARTBEAT_INTERVAL: '100ms' },
  });
});

const named = (value: any) => `event: ${value.type}\n${event(value)}`;
const START = named({
  type: 'message_start',
  message: { content: [], usage: { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 1 } },
});
const TEXT = named({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Hé' } });
const STOP =
  named({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 7 } }) +
  named({ type: 'message_stop' });
const MESSAGE = {
  content: [{ type: 'next_year' }],
  stop_reason: 'end_turn',
  usage: { input_tokens: 10, output_tokens: 7 },
};
const CREATED = named({
  type: 'response.created',
  sequence_number: 0,
  response: { id: 'resp_1', created_at: 1, model: 'x' },
});
const DELTA = named({ type: 'response.output_text.delta', sequence_number: 1, delta: 'Hé' });
const RESPONSE = { id: 'resp_1', status: 'completed', output: [], usage: { input_tokens: 10, output_tokens: 7 } };
const COMPLETED = named({ type: 'response.completed', sequence_number: 2, response: RESPONSE });
const anthropicError = (type: string, message: string) => ({
  type: 'error',
  error: { type, message },
  request_id: 'req_1',
});

async function send(
  client: 'messages' | 'responses',
  provider: string,
  reply: Reply,
  fields: object = {},
  headers: object = {},
) {
  const { model, calls } = upstream.lane(reply);
  const response = await gateway.send(
    `/v1/${client}?beta=true`,
    plainRequest(client, `${provider}/${model}`, 'Hi', fields),
    { headers: headers as any },
  );
  return { response, model, call: calls[0]! };
}

describe('Messages to Anthropic', () => {
  test('only the model changes, and only its headers go on', async () => {
    const { model, calls } = upstream.lane((response) =>
      json(response, MESSAGE, 200, {
        'request-id': 'req_9',
        'anthropic-ratelimit-unified-status': 'allowed',
        'anthropic-organization-id': 'ours',
      }),
    );
    const text = (name: string) =>
      `{ "model":"${name}", "max_tokens":1.0e1,"next_year":12345678901234567890,\n"messages":[{"role":"system","content":[]}] }`;
    const headers = {
      'x-api-key': MASTER_KEY,
      authorization: '',
      'anthropic-version': '2027-01-01',
      'anthropic-beta': 'a,b',
      'anthropic-next': 'x',
      'anthropic-workspace-id': 'other',
      cookie: 'c',
    };
    const reply = await gateway.send('/v1/messages', text(`beta/${model}`), { headers });
    expect([await reply.text(), calls[0]!.raw.toString(), calls[0]!.url]).toEqual([
      JSON.stringify(MESSAGE),
      text(model),
      '/beta/v1/messages',
    ]);
    expect(calls[0]!.headers).toMatchObject({
      'x-api-key': PROVIDER_KEY,
      'anthropic-version': '2027-01-01',
      'anthropic-beta': 'operators-choice-2026-01-01,a,b',
      'anthropic-next': 'x',
    });
    expect(JSON.stringify(calls[0]!.headers)).not.toMatch(/workspace|cookie|master/);
    expect(Object.fromEntries(reply.headers)).toMatchObject({
      'request-id': reply.headers.get('x-request-id'),
      'x-sluice-provider-request-id': 'req_9',
      'anthropic-ratelimit-unified-status': 'allowed',
    });
    expect(reply.headers.has('anthropic-organization-id')).toBe(false);
  });

  test('a stream is the same bytes, and its running totals are not summed', async () => {
    const stream = START + named({ type: 'ping' }) + TEXT + named({ type: 'next_year' }) + STOP;
    const { response } = await send('messages', 'claude', (res) => sse(res).end(stream), { stream: true });
    expect(await response.text()).toBe(stream);
    expect(await gateway.record(response)).toMatchObject({
      endpoint: 'messages',
      input_tokens: 15,
      cache_read_tokens: 5,
      output_tokens: 7,
      usage_estimated: false,
    });
  });

  test('a cut stream ends in an error event, with the input that was reported', async () => {
    const { response } = await send('messages', 'claude', (res) => sse(res).end(START + TEXT + TEXT), { stream: true });
    expect(await response.text()).toMatch(
      /event: error\ndata: \{"type":"error","error":\{"type":"api_error"[^\n]*\n\n$/,
    );
    expect(await gateway.record(response)).toMatchObject({ outcome: 'error', input_tokens: 15, usage_estimated: true });
  });

  test.each([
    [400, 'invalid_request_error', 'prompt is too long: 9 tokens > 8 maximum', 400],
    [429, 'rate_limit_error', 'Slow down', 429],
    [500, 'api_error', 'Broke', 502],
    [529, 'overloaded_error', 'Overloaded', 529],
  ])('a %i keeps its wording', async (code, type, message, expected) => {
    const { response } = await send(
      'messages',
      'claude',
      status(code, anthropicError(type, message), { 'x-should-retry': 'true' }),
    );
    expect([response.status, await response.json(), response.headers.get('x-should-retry')]).toEqual([
      expected,
      anthropicError(type, message),
      'true',
    ]);
  });

  test.each([
    [401, 'authentication_error', 'invalid x-api-key'],
    [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
  ])("a %i about the gateway's own account does not", async (code, type, message) => {
    const { response } = await send(
      'messages',
      'claude',
      status(code, anthropicError(type, message), { 'x-should-retry': 'true' }),
    );
    expect([response.status, response.headers.get('x-should-retry')]).toEqual([502, 'false']);
    expect(await response.json()).toMatchObject({
      type: 'error',
      error: { type: 'api_error', code: 'provider_auth_failed', message: expect.not.stringContaining(message) },
    });
  });

  test('an error amid a stream keeps its wording', async () => {
    const error = anthropicError('overloaded_error', 'Overloaded');
    const { response } = await send('messages', 'claude', (res) => sse(res).end(START + TEXT + named(error)), {
      stream: true,
    });
    expect(await response.text()).toBe(START + TEXT + named(error));
  });
});

describe('Messages to Claude on Vertex', () => {
  test('the model moves to the URL, and each refused beta goes with its field', async () => {
    const fields = {
      speed: 'fast',
      system: [{ type: 'text', text: 'S', cache_control: { type: 'ephemeral', scope: 'global' } }],
      next_year: 1,
    };
    const betas =
      'fast-mode-2026-02-01, prompt-caching-scope-2026-01-05,next-year-2027-01-01,advanced-tool-use-2025-11-20';
    const { response, model, call } = await send('messages', 'vertex', (res) => json(res, MESSAGE), fields, {
      'anthropic-beta': betas,
    });
    expect(call.url).toBe(
      `/vertex/v1/projects/acme/locations/us-east5/publishers/anthropic/models/${model}:rawPredict`,
    );
    expect(call.body).toEqual({
      anthropic_version: 'vertex-2023-10-16',
      max_tokens: 4096,
      messages: [{ role: 'user', content: 'Hi' }],
      system: [{ type: 'text', text: 'S', cache_control: { type: 'ephemeral' } }],
      next_year: 1,
    });
    expect(call.headers['anthropic-beta']).toBe('next-year-2027-01-01,tool-search-tool-2025-10-19');
    expect(response.headers.get('x-sluice-dropped')).toMatch(/fast-mode.*prompt-caching-scope.*speed/);
  });

  test('a web image rules it out', async () => {
    const messages = [
      { role: 'user', content: [{ type: 'image', source: { type: 'url', url: 'https://example.test/a.png' } }] },
    ];
    const { response, call } = await send('messages', 'vertex', (res) => json(res, MESSAGE), { messages });
    expect([response.status, call]).toEqual([400, undefined]);
  });
});

describe('Responses to OpenAI', () => {
  test.each([
    ['openai', '/openai/v1/responses'],
    ['azure', '/azure/openai/responses?api-version=2025-04-01-preview'],
  ])('a stream from %s is the same bytes', async (provider, path) => {
    const reply: Reply = (res) => sse(res, { 'x-codex-turn-state': 'next' }).end(CREATED + DELTA + COMPLETED);
    const { response, call } = await send(
      'responses',
      provider,
      reply,
      { stream: true, next_year: 1 },
      { 'x-codex-turn-state': 'last', 'openai-project': 'other' },
    );
    expect([await response.text(), response.headers.get('x-codex-turn-state')]).toEqual([
      CREATED + DELTA + COMPLETED,
      'next',
    ]);
    expect([call.url, call.body.next_year, call.headers['x-codex-turn-state'], call.headers['openai-project']]).toEqual(
      [path, 1, 'last', undefined],
    );
    expect(await gateway.record(response)).toMatchObject({ endpoint: 'responses', input_tokens: 10, output_tokens: 7 });
  });

  test('a cut stream fails in the form that the SDKs and Codex each read', async () => {
    const { response } = await send('responses', 'openai', (res) => sse(res).end(CREATED + DELTA), { stream: true });
    expect(payloads(await response.text()).slice(2)).toMatchObject([
      { type: 'error', sequence_number: 2, code: 'stream_incomplete', error: { code: 'stream_incomplete' } },
      {
        type: 'response.failed',
        sequence_number: 3,
        response: { id: 'resp_1', status: 'failed', error: { code: 'server_error' } },
      },
    ]);
  });

  test('a failure before any content gets a real status', async () => {
    const failed = named({
      type: 'response.failed',
      response: { error: { code: 'context_length_exceeded', message: 'Too long' } },
    });
    const { response } = await send('responses', 'openai', (res) => sse(res).end(CREATED + failed), { stream: true });
    expect([response.status, await response.json()]).toEqual([
      400,
      { error: { code: 'context_length_exceeded', message: 'Too long' } },
    ]);
  });

  test.each([{ status: 'failed' }, { output: undefined }, { status: 'in_progress' }])(
    'a 200 with %j is a failure',
    async (fields) => {
      expect((await send('responses', 'openai', (res) => json(res, { ...RESPONSE, ...fields }))).response.status).toBe(
        502,
      );
    },
  );

  test('a streamed background response is refused, since it could not be accounted for', async () => {
    const { response, call } = await send('responses', 'openai', (res) => json(res, RESPONSE), {
      background: true,
      stream: true,
    });
    expect([response.status, (await body(response)).error.param, call]).toEqual([400, 'background', undefined]);
  });
});

test.each([
  ['messages', 'claude', START + TEXT, STOP, 'event: ping', 'event: ping'],
  ['responses', 'openai', CREATED + DELTA, COMPLETED, ': keep-alive', 'event: keepalive'],
  ['responses', 'claude', START + TEXT, STOP, ': keep-alive', 'event: keepalive'],
] as const)(
  'a quiet %s stream from %s gets its own heartbeats',
  async (client, provider, first, last, before, after) => {
    const [content, end] = [gate(), gate()];
    const reply: Reply = async (res) => {
      await content.opened;
      sse(res).write(first);
      await end.opened;
      res.end(last);
    };
    const { response } = await send(client, provider, reply, { stream: true });
    let text = '';
    for await (const piece of response.body!.pipeThrough(new TextDecoderStream())) {
      text += piece;
      content.open();
      if (text.split('Hé')[1]?.includes(after)) end.open();
    }
    expect(text.startsWith(before)).toBe(true);
    expect(text).toMatch(/(?:message_stop|response\.completed).*\n\n$/);
  },
);

test.each([
  ['POST', '/v1/messages', { authorization: '' }, '{}', 401, 'authentication_error'],
  ['POST', '/v1/messages', {}, '{"model":"nope","messages":[]}', 404, 'not_found_error'],
  ['POST', '/v1/messages/count_tokens', {}, '{"model":"claude/x"}', 400, 'invalid_request_error'],
  ['POST', '/v1/v1/messages', {}, '{}', 404, 'not_found_error'],
  ['GET', '/v1/messages', {}, undefined, 405, 'invalid_request_error'],
  ['GET', '/v1/models/nope', { 'anthropic-version': '2023-06-01' }, undefined, 404, 'not_found_error'],
])("%s %s refuses in Anthropic's shape", async (method, path, headers, text, code, type) => {
  const reply = await gateway.send(path, text, { method, headers });
  expect([reply.status, await reply.json()]).toMatchObject([
    code,
    { type: 'error', error: { type }, request_id: reply.headers.get('x-request-id') },
  ]);
});

test("Anthropic's clients get a model list that they can read", async () => {
  upstream.onGet = (response, url) =>
    json(response, { data: url === '/claude/v1/models?limit=1000' ? [{ id: 'claude-x' }] : [] });
  const list = await body(
    gateway.send('/v1/models?limit=1000', undefined, { headers: { 'anthropic-version': '2023-06-01' } }),
  );
  expect(list).toMatchObject({
    has_more: false,
    data: [{ id: 'claude/claude-x', type: 'model', display_name: 'claude/claude-x' }],
  });
});
