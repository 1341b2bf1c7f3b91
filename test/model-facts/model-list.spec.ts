import { createServer } from 'node:http';
import Anthropic from '@anthropic-ai/sdk';
import { Gateway, MASTER_KEY } from '../support/gateway';
import { listen } from '../support/upstream';

const server = createServer((_req, res) => res.end('{"data":[{"id":"claude-haiku-4-5"},{"id":"acme"}]}'));
let gateway: Gateway;

beforeAll(async () => {
  const p = { type: 'anthropic', api_key: 'key', base_url: `http://127.0.0.1:${await listen(server)}` };
  const of = (...models: string[]) => ({ targets: models.map((model) => ({ provider: 'p', model })) });
  const small = { provider: 'p', model: 'acme', rules: { context_window: 9000, max_output_tokens: 900 } };
  const models = {
    'p/*': of('*'),
    mixed: { targets: [...of('claude-haiku-4-5').targets, small] },
    partly: of('claude-haiku-4-5', 'acme'),
    'gpt-5.5': of('claude-haiku-4-5'),
  };
  gateway = await Gateway.start({ config: { providers: { p }, models } });
});

afterAll(() => void server.close());

const get = async (path: string): Promise<any> => (await gateway.send(path)).json();

test('a model has the limits and features that all of its targets have', async () => {
  const { data } = await get('/v1/models');
  expect(
    Object.fromEntries(
      data.map((m: any) => [m.id, [m.context_window, m.max_output_tokens, m.features?.input_modalities]]),
    ),
  ).toEqual({
    'p/claude-haiku-4-5': [200_000, 64_000, ['text', 'image', 'pdf']],
    'gpt-5.5': [200_000, 64_000, ['text', 'image', 'pdf']],
    mixed: [9000, 900, ['text']],
    'p/acme': [undefined, undefined, undefined],
    partly: [undefined, undefined, undefined],
  });
  expect(data).toContainEqual(await get('/v1/models/p/claude-haiku-4-5'));
});

test("Anthropic's SDK reads its own fields", async () => {
  const { models } = new Anthropic({ baseURL: gateway.url, apiKey: MASTER_KEY });
  expect(await models.retrieve('p/claude-haiku-4-5')).toMatchObject({
    max_input_tokens: 200_000,
    max_tokens: 64_000,
    capabilities: { pdf_input: { supported: true }, thinking: { types: { enabled: { supported: true } } } },
  });
  expect(await models.retrieve('p/acme')).toMatchObject({
    max_input_tokens: null,
    max_tokens: null,
    capabilities: null,
  });
});

test("Codex's catalog leaves out unknown models and Codex's own", async () => {
  const { models } = await get('/models?client_version=0.177.3');
  expect(Object.fromEntries(models.map((m: any) => [m.slug, m.context_window]))).toEqual({
    'p/claude-haiku-4-5': 136_000,
    mixed: 8100,
  });
});
