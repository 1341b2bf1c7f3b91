import { ROUTES, plainRequest } from '../support/clients';
import { Gateway, body } from '../support/gateway';
import { PROVIDER_KEY, Upstream, type Reply } from '../support/upstream';
import { RECORDINGS, type Recording } from './load';

const TYPES = {
  responses: { type: 'openai', api: 'responses' },
  anthropic: { type: 'anthropic' },
  gemini: { type: 'gemini' },
  bedrock: { type: 'bedrock' },
  vertex: { type: 'vertex', project: 'acme' },
};

let upstream: Upstream;
let gateway: Gateway;

beforeAll(async () => {
  upstream = await Upstream.start();
  const providers = Object.entries(TYPES).map(([name, type]) => [
    name,
    { ...type, base_url: `${upstream.origin}/${name}`, api_key: PROVIDER_KEY },
  ]);
  const models = Object.keys(TYPES).map((provider) => [`${provider}/*`, { targets: [{ provider, model: '*' }] }]);
  gateway = await Gateway.start({
    config: { providers: Object.fromEntries(providers), models: Object.fromEntries(models) },
    env: { SLUICE_MAX_ATTEMPTS: '1' },
  });
});

const replay =
  ({ status, headers, bytes }: Recording): Reply =>
  (response) =>
    response.writeHead(status, headers).end(bytes);

test.each([
  ['responses', ['502 misconfigured', '400 context_overflow', '404 not_found', '400 request', '400 request']],
  ['anthropic', ['502 misconfigured', '400 context_overflow', '404 not_found', '400 request']],
  ['gemini', ['502 misconfigured', '429 rate_limit 48', '404 not_found', '400 context_overflow']],
  ['bedrock', ['502 misconfigured', '400 context_overflow', '404 not_found']],
])("each of %s's recorded errors is classified correctly", async (name, expected) => {
  const outcomes = [];
  for (const recording of RECORDINGS.filter(({ provider, status }) => provider === name && status !== 200)) {
    const reply = await gateway.send(
      ROUTES.chat,
      plainRequest('chat', `${name}/${upstream.lane(replay(recording)).model}`),
    );
    const { attempts } = await gateway.record(reply);
    outcomes.push([reply.status, attempts[0].outcome, reply.headers.get('retry-after')].filter(Boolean).join(' '));
  }
  expect(outcomes).toEqual(expected);
});

test.each([
  ['gemini/embeddings.json 0', 'gemini', (answer: any) => [answer.embeddings[0].values, 1]],
  [
    'gemini/embeddings.json 1',
    'vertex',
    ({ predictions: [{ embeddings }] }: any) => [embeddings.values, embeddings.statistics.token_count],
  ],
  ['bedrock/embeddings.json 0', 'bedrock', (answer: any) => [answer.embedding, answer.inputTextTokenCount]],
])('the vector in %s reaches the client', async (label, provider, read) => {
  const recording = RECORDINGS.find((found) => found.label === label)!;
  const { data, usage } = await body(
    gateway.send('/v1/embeddings', { model: `${provider}/${upstream.lane(replay(recording)).model}`, input: 'Text' }),
  );
  expect([data[0].embedding, usage.prompt_tokens]).toEqual(read(JSON.parse(recording.bytes.toString())));
});
