import { plainRequest } from '../support/clients';
import { Gateway, body, runToEnd } from '../support/gateway';
import { PROVIDER_KEY, Upstream, answer, status } from '../support/upstream';
import { END, ROLE, completion, event, json, say, sse } from '../support/wire';

let upstream: Upstream;
let gateway: Gateway;
let config: object;

beforeAll(async () => {
  upstream = await Upstream.start();
  const at = (name: string, type: string) => ({
    type,
    base_url: `${upstream.origin}/${name}/v1`,
    api_key: PROVIDER_KEY,
  });
  const priced = (provider: string, input: number, output: number) => ({
    provider,
    model: '*',
    price: { input, output },
  });
  const long_context = { above: 1000, input: 20, output: 40 };
  config = {
    providers: {
      openai: at('openai', 'openai'),
      claude: at('claude', 'anthropic'),
      ...Object.fromEntries([...'abcd'].map((name) => [name, upstream.provider(name)])),
    },
    models: {
      'listed/*': { targets: [{ provider: 'openai', model: '*', priced_as: 'gpt-5' }] },
      'gpt-4o-2024-08-06': { targets: [{ provider: 'openai' }] },
      'claude/*': {
        targets: [
          {
            provider: 'claude',
            model: '*',
            price: { input: 1, output: 2, cache_write: 3, cache_write_hour: 5, long_context },
          },
        ],
      },
      'cheap/*': {
        strategy: 'lowest-cost',
        targets: [{ provider: 'd', model: '*' }, priced('a', 1, 50), priced('b', 10, 1), priced('c', 20, 20)],
        max_attempts: 4,
      },
    },
  };
  gateway = await Gateway.start({ config });
});

const costOf = async (reply: Response) => (await reply.text(), (await gateway.record(reply)).cost_usd);

test("a model with no configured price has its vendor's", async () => {
  // Ten tokens at $2.50 a million, and five at $10.
  expect((await gateway.chat('gpt-4o-2024-08-06')).headers.get('x-sluice-cost-usd')).toBe('0.000075');
});

test('the service tier that the provider used sets the price, however the response comes', async () => {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const cost = async (client: 'chat' | 'messages' | 'responses', service_tier: string, stream: boolean) => {
    const chunk = event({ choices: [], service_tier, usage: completion('').usage });
    const { model } = upstream.lane((response) => {
      if (client === 'responses') json(response, { service_tier, output: [], usage });
      else if (stream) sse(response).end(ROLE + say('Hi') + END.replace(/data: [^\n]*usage.*\n\n/, chunk));
      else json(response, { ...completion('Hi'), service_tier });
    });
    return costOf(
      await gateway.send(
        client === 'chat' ? '/v1/chat/completions' : `/v1/${client}`,
        plainRequest(client, `listed/${model}`, 'Hi', { stream }),
      ),
    );
  };
  const usual = await cost('chat', 'default', false);
  const flexible = [
    cost('chat', 'flex', false),
    cost('chat', 'flex', true),
    cost('messages', 'flex', true),
    cost('responses', 'flex', false),
  ];
  expect(await Promise.all(flexible)).toEqual(Array(4).fill(usual / 2));
  expect(usual).toBeGreaterThan(0);
});

test.each([
  [{ input_tokens: 1000, output_tokens: 10 }, 0.00102],
  [{ input_tokens: 1000, cache_read_input_tokens: 1, output_tokens: 10 }, 0.02042],
  [
    {
      input_tokens: 0,
      cache_creation_input_tokens: 30,
      cache_creation: { ephemeral_1h_input_tokens: 10 },
      output_tokens: 0,
    },
    0.00011,
  ],
])('%j costs %d', async (usage, expected) => {
  const { model } = upstream.lane((response) => json(response, { content: [], stop_reason: 'end_turn', usage }));
  expect(await costOf(await gateway.chat(`claude/${model}`))).toBe(expected);
});

describe('lowest-cost', () => {
  const served = async (content: string, headers = {}) =>
    (
      await body(
        gateway.chat(`cheap/${upstream.lane(answer).model}`, { messages: [{ role: 'user', content }] }, { headers }),
      )
    ).choices[0].message.content;

  test('weighs the size of the prompt, whatever the conversation', async () => {
    expect([await served('Short'), await served('x'.repeat(100_000))]).toEqual(['b', 'a']);
    for (const key of 'uvwxyz') expect(await served('Short', { 'session-id': key })).toBe('b');
  });

  test('goes on to more expensive targets when cheaper ones fail, and to one with no price last', async () => {
    const lane = upstream.lane({ a: status(500), b: status(500), c: status(500) });
    expect([(await gateway.chat(`cheap/${lane.model}`)).status, lane.order()]).toEqual([200, 'bcad']);
  });
});

test('sluice check shows where each price comes from', async () => {
  const { stdout } = await runToEnd({ args: ['check'], config });
  expect(stdout).toMatch(/openai: gpt-4o-2024-08-06 .*list price \$2\.5 in, \$10 out per million/);
  expect(stdout).toMatch(/-> a: \* .*; \$1 in, \$50 out per million/);
  expect(stdout).toMatch(/-> d: \* .*no price/);
});

test('a budget reserves for the priority tier when a request asks for it', async () => {
  const { key } = await body(gateway.send('/admin/v1/keys', { name: 'k', budget: { usd: 0.015, period: 'total' } }));
  const statusAt = async (service_tier: string) => {
    const headers = { authorization: `Bearer ${key}` };
    return (await gateway.chat(`listed/${upstream.lane().model}`, { max_tokens: 1000, service_tier }, { headers }))
      .status;
  };
  expect([await statusAt('priority'), await statusAt('flex'), await statusAt('made-up')]).toEqual([429, 200, 200]);
});
