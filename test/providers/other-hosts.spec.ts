import { createServer, type IncomingHttpHeaders } from 'node:http';
import { Gateway } from '../support/gateway';
import { listen } from '../support/upstream';

const messages = [{ role: 'user', content: 'Hi' }];
const content = [{ type: 'output_text', text: 'Hello', annotations: [] }];
const RESPONSES: Record<string, object> = {
  completions: {
    choices: [{ index: 0, message: { role: 'assistant', content: 'Hello' }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 1000, completion_tokens: 10 },
  },
  messages: {
    type: 'message',
    role: 'assistant',
    content: [{ type: 'text', text: 'Hello' }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 0 },
  },
  responses: {
    id: 'resp_1',
    object: 'response',
    status: 'completed',
    output: [
      { type: 'search_results', queries: ['hi'], results: [{ id: 1, url: 'https://example.com', title: 'A page' }] },
      { type: 'message', role: 'assistant', content },
    ],
    usage: { input_tokens: 5, output_tokens: 5, cost: { total_cost: 0.25 } },
  },
  embeddings: { object: 'list', data: [{ index: 0, embedding: [0.5] }], usage: { total_tokens: 1_000_000 } },
  rerank: { data: [{ index: 1, relevance_score: 0.9, document: 'b' }], usage: { total_tokens: 1_000_000 } },
};

let gateway: Gateway;
let origin: string;
let sent: { path: string; headers: IncomingHttpHeaders; body: any };
let failure: [number, object] | undefined;

const server = createServer((req, res) => {
  let text = '';
  req.on('data', (chunk) => (text += chunk));
  req.on('end', () => {
    res.setHeader('content-type', 'application/json');
    if (req.method === 'GET') return void res.end('{"access_token":"entra-token","expires_on":"4102444800"}');
    sent = { path: req.url!, headers: req.headers, body: JSON.parse(text) };
    const [status, body] = failure ?? [200, RESPONSES[req.url!.split('/').at(-1)!]];
    res.writeHead(status).end(JSON.stringify(body));
  });
});

const PASTED: [type: string, given: string, called: string][] = [
  ['azure_ai', '', '/openai/v1/chat/completions'],
  ['azure_ai', '/api/projects/mine', '/openai/v1/chat/completions'],
  ['azure_ai', '/anthropic/v1/messages', '/openai/v1/chat/completions'],
  ['azure_ai', '/models/chat/completions?api-version=2024-05-01-preview', '/openai/v1/chat/completions'],
  ['databricks', '/', '/serving-endpoints/chat/completions'],
  ['databricks', '/serving-endpoints', '/serving-endpoints/chat/completions'],
  ['databricks', '/serving-endpoints/mine/invocations', '/serving-endpoints/chat/completions'],
  ['databricks', '/ai-gateway/mlflow/v1', '/ai-gateway/mlflow/v1/chat/completions'],
  ['perplexity', '/v1', '/v1/responses'],
  ['perplexity', '/chat/completions', '/v1/responses'],
];

beforeAll(async () => {
  origin = `http://127.0.0.1:${await listen(server)}`;
  const providers: Record<string, object> = { entra: { type: 'azure_ai', base_url: origin } };
  for (const type of ['azure_ai', 'databricks', 'perplexity', 'voyage'])
    providers[type] = { type, base_url: origin, api_key: 'the-key' };
  PASTED.forEach(
    ([type, path], i) => (providers[`pasted${i}`] = { type, base_url: origin + path, api_key: 'the-key' }),
  );
  const models = Object.fromEntries(
    Object.keys(providers).map((provider) => [`${provider}/*`, { targets: [{ provider, model: '*' }] }]),
  );
  const env = { AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential', IDENTITY_ENDPOINT: origin, IDENTITY_HEADER: 'h' };
  gateway = await Gateway.start({ config: { providers, models }, env });
});

afterEach(() => void (failure = undefined));
afterAll(() => void server.close());

const cost = (response: Response) => Number(response.headers.get('x-sluice-cost-usd'));

test.each(PASTED.map((row, i) => [...row, i] as const))(
  '%s at "%s" is called at %s',
  async (_type, _given, path, i) => {
    expect([(await gateway.chat(`pasted${i}/acme`)).status, sent.path]).toEqual([200, path]);
  },
);

test("Foundry's Claude is called through Messages, and its other models through Chat", async () => {
  const response = await gateway.chat('azure_ai/claude-sonnet-4-5');
  expect([response.status, cost(response)]).toEqual([200, 0.003]);
  expect(sent).toMatchObject({
    path: '/anthropic/v1/messages',
    headers: { 'x-api-key': 'the-key', 'anthropic-version': '2023-06-01' },
    body: { model: 'claude-sonnet-4-5', max_tokens: expect.any(Number) },
  });
  await gateway.send('/v1/responses', { model: 'azure_ai/Phi-4', input: 'Hi' });
  expect(sent).toMatchObject({ path: '/openai/v1/chat/completions', headers: { 'api-key': 'the-key' } });
});

test.each(['claude-sonnet-4-5', 'Phi-4'])('Foundry without a key calls %s with an Entra token', async (model) => {
  expect([(await gateway.chat(`entra/${model}`)).status, sent.headers.authorization]).toEqual([
    200,
    'Bearer entra-token',
  ]);
});

test('Databricks gets max_tokens, and has list prices', async () => {
  const model = 'databricks-llama-4-maverick';
  expect(cost(await gateway.chat(`databricks/${model}`, { max_completion_tokens: 9 }))).toBeGreaterThan(0);
  expect(sent).toMatchObject({ headers: { authorization: 'Bearer the-key' }, body: { model, max_tokens: 9 } });
});

test('a Chat request for Sonar reaches a preset, at the stated cost', async () => {
  const json_schema = { name: 'result', schema: { type: 'object' } };
  const response = await gateway.chat('perplexity/sonar-pro', {
    response_format: { type: 'json_schema', json_schema },
  });
  expect(await response.json()).toMatchObject({ choices: [{ message: { content: 'Hello' } }] });
  expect([cost(response), sent.path, sent.body.model]).toEqual([0.25, '/v1/responses', undefined]);
  expect(sent.body).toMatchObject({ preset: 'low', response_format: { json_schema } });
  expect(cost(await gateway.send('/v1/responses', { model: 'perplexity/perplexity/sonar', input: 'Hi' }))).toBe(0.25);
  expect([sent.body.model, sent.headers.authorization]).toEqual(['perplexity/sonar', 'Bearer the-key']);
});

test('Voyage embeds with its own field names', async () => {
  const fields = { input: 'a', dimensions: 256, encoding_format: 'float', user: 'u', input_type: 'query' };
  const response = await gateway.send('/v1/embeddings', { model: 'voyage/voyage-3.5', ...fields });
  expect([sent.path, sent.headers.authorization]).toEqual(['/v1/embeddings', 'Bearer the-key']);
  expect(sent.body).toEqual({ model: 'voyage-3.5', input: 'a', output_dimension: 256, input_type: 'query' });
  expect([cost(response), response.headers.get('x-sluice-dropped')]).toEqual([0.06, 'user']);
  expect(await response.json()).toMatchObject({ usage: { prompt_tokens: 1_000_000 } });
});

test("Voyage reranks a request in Cohere's format", async () => {
  const fields = { query: 'q', documents: ['a', { text: 'b' }], top_n: 1, max_tokens_per_doc: 9 };
  const response = await gateway.send('/v1/rerank', { model: 'voyage/rerank-2.5', ...fields });
  expect([sent.path, sent.body]).toEqual([
    '/v1/rerank',
    { model: 'rerank-2.5', query: 'q', documents: ['a', 'b'], top_k: 1 },
  ]);
  expect([cost(response), response.headers.get('x-sluice-dropped')]).toEqual([0.05, 'max_tokens_per_doc']);
  expect(await response.json()).toMatchObject({ results: [{ index: 1, document: { text: 'b' } }] });
});

test('Voyage is not asked to generate text', async () => {
  expect((await gateway.chat('voyage/voyage-3.5')).status).toBe(400);
});

test.each<[string, number, object, number]>([
  ['azure_ai/a', 400, { error: { code: 'unknown_model', message: 'Unknown model: a' } }, 404],
  ['databricks/b', 400, { error_code: 'REQUEST_LIMIT_EXCEEDED', message: 'REQUEST_LIMIT_EXCEEDED: Too many.' }, 429],
  ['voyage/c', 400, { detail: 'Model c is not supported.' }, 404],
])('an error from %s is classified', async (model, status, body, expected) => {
  failure = [status, body];
  const response = await gateway.send('/v1/embeddings', { model, input: 'a' });
  expect(response.status).toBe(expected);
});

test("LiteLLM's prefixes reach the same hosts, and its model routes have their limits", async () => {
  const names = ['azure_ai/claude-haiku-4-5', 'databricks/databricks-gpt-oss-120b', 'voyage/voyage-3.5'];
  const model_list = names.map((model, i) => ({
    model_name: `m${i}`,
    litellm_params: { model, api_base: origin, api_key: 'the-key' },
  }));
  const litellm = await Gateway.start({ config: { model_list } });
  const paths = [];
  for (const [i, route] of ['chat/completions', 'chat/completions', 'embeddings'].entries()) {
    const { status } = await litellm.send(`/v1/${route}`, {
      model: `m${i}`,
      ...(i < 2 ? { messages } : { input: 'a' }),
    });
    paths.push(`${status} ${sent.path}`);
  }
  expect(paths).toEqual([
    '200 /anthropic/v1/messages',
    '200 /serving-endpoints/chat/completions',
    '200 /v1/embeddings',
  ]);
  const first = async (path: string) => ((await (await litellm.send(path)).json()) as any).data[0];
  const limits = { max_input_tokens: 200_000, max_output_tokens: 64_000, supports_vision: true };
  expect([(await first('/model/info')).model_info, await first('/model_group/info')]).toMatchObject([limits, limits]);
});
