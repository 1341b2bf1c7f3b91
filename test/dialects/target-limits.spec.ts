import { plainRequest, ROUTES } from '../support/clients';
import { Fleet, PRICE, target } from '../support/fleet';

type Client = keyof typeof ROUTES;

const SEARCH = { type: 'web_search_20250305', name: 'web_search' };
const READ = { name: 'read', input_schema: { type: 'object', properties: {} } };

let fleet: Fleet;

beforeAll(async () => {
  const on = (provider: string, model: string, more?: object) => ({
    targets: [{ provider, model, price: PRICE, ...more }],
  });
  fleet = await Fleet.start(({ providers }) => ({
    guardrails: { secret: { type: 'pattern', patterns: ['swordfish'], replacement: '[SECRET]', apply: 'output' } },
    providers: {
      both: { ...providers.responses, api: undefined },
      proxy: { ...providers.responses, api: undefined, type: 'openai-compatible' },
    },
    models: {
      ...Object.fromEntries(
        ['anthropic', 'responses', 'gemini'].map((kind) => [
          `guarded-${kind}`,
          { targets: [target(kind)], guardrails: ['secret'] },
        ]),
      ),
      glm: on('anthropic', 'glm-4.7'),
      searching: on('anthropic', 'glm-4.7', { rules: { web_search: true } }),
      rescued: { ...on('anthropic', 'glm-4.7'), fallbacks: ['anthropic'] },
      opus: on('anthropic', 'claude-opus-5-5'),
      both: on('both', 'gpt-4.1'),
      'gpt-5': on('proxy', 'gpt-5'),
      'grok-4': on('proxy', 'grok-4'),
    },
  }));
});

async function ask(model: string, fields: object, client: Client = 'messages', prompt = 'Tides?') {
  const response = await fleet.gateway.send(ROUTES[client], plainRequest(client, model, prompt, fields));
  const text = await response.text();
  return { response, status: response.status, text, sent: fleet.last?.body };
}

describe('a Messages server that is not known to search', () => {
  test.each([
    ['the only tool', { tools: [SEARCH] }],
    ['forced', { tools: [SEARCH, READ], tool_choice: { type: 'tool', name: 'web_search' } }],
  ])('does not get a search that is %s', async (_, fields) => {
    const { status, text } = await ask('glm', fields);
    expect([status, text]).toEqual([400, expect.stringContaining('web search')]);
    expect((await ask('rescued', fields)).text).toContain('web_search_tool_result');
    expect((await ask('searching', fields)).status).toBe(200);
  });

  test('gets an optional search unchanged', async () => {
    expect((await ask('glm', { tools: [SEARCH, READ] })).sent).toMatchObject({ tools: [SEARCH, READ] });
  });
});

test('a Claude model that refuses forced tools is asked by instruction, with no wasted call', async () => {
  const { response, status, sent } = await ask('opus', { tools: [READ], tool_choice: { type: 'any' } });
  expect([status, response.headers.get('x-sluice-attempts')]).toEqual([200, '1']);
  expect(response.headers.get('x-sluice-dropped')).toBe('tool_choice');
  expect(sent).toMatchObject({ tool_choice: { type: 'auto' } });
});

test('more tools than Chat takes are translated into Responses', async () => {
  const tools = Array.from({ length: 140 }, (_, i) => ({ ...READ, name: `read_${i}` }));
  const { status, sent } = await ask('both', { tools });
  expect(status).toBe(200);
  expect(sent).toMatchObject({ input: expect.anything() as unknown, tools: tools.map(({ name }) => ({ name })) });
});

test.each(['gpt-5', 'grok-4'])('the gateway applies stop sequences for %s behind a proxy', async (model) => {
  const { status, sent } = await ask(model, { stop_sequences: ['</verdict>'] });
  expect(status).toBe(200);
  expect(sent).not.toHaveProperty('stop');
});

test('a schema whose nested references multiply its size is refused', async () => {
  let schema: object = { type: 'string', description: 'x'.repeat(100_000) };
  for (let i = 0; i < 40; i++) schema = { type: 'object', properties: { a: schema } };
  const anyOf = Array.from({ length: 40 }, (_, i) => ({ $ref: `#${'/properties/a'.repeat(i)}` }));
  const { status, text } = await ask('both', { tools: [{ name: 'read', input_schema: { ...schema, anyOf } }] });
  expect([status, text]).toEqual([400, expect.stringContaining('16 times')]);
});

describe.each([false, true])('with stream: %s', (stream) => {
  test.each<[Client, object]>([
    ['messages', SEARCH],
    ['responses', { type: 'web_search' }],
  ])("an output guardrail redacts a search's query for a %s client", async (client, tool) => {
    for (const kind of ['anthropic', 'responses', 'gemini']) {
      const { text } = await ask(`guarded-${kind}`, { tools: [tool], stream }, client, 'Is swordfish in season?');
      expect(text).toContain('[SECRET]');
      expect(text).not.toContain('swordfish');
    }
  });
});
