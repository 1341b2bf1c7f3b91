import { CLIENTS, ROUTES, SENTENCE, TOOLS, payloads, plainRequest, sdkClients } from '../support/clients';
import { Fleet, KINDS, target } from '../support/fleet';
import { MASTER_KEY, body, refusal } from '../support/gateway';
import { eventually } from '../support/wait';

let fleet: Fleet;
let clients: ReturnType<typeof sdkClients>;
const FIVE = ['chat', 'responses', 'anthropic', 'gemini', 'bedrock'];

beforeAll(async () => {
  fleet = await Fleet.start(
    (own) => ({
      providers: {
        ...Object.fromEntries(FIVE.map((kind) => [`broken-${kind}`, own.scripted(kind, 'error=0')])),
        ...Object.fromEntries(
          FIVE.map((kind) => [
            `locked-${kind}`,
            {
              type: KINDS[kind]!.type,
              api: (KINDS[kind] as any).api,
              base_url: own.providers[kind].base_url,
              api_key: 'a-wrong-key-0123456789',
            },
          ]),
        ),
        down: own.scripted('anthropic', 'status=500'),
        both: { ...own.providers.responses, api: undefined },
        routeless: { ...own.providers.anthropic, headers: { 'x-fake': 'status=405' } },
        dated: { ...own.providers.azure, api: undefined, api_version: '2024-10-21' },
      },
      models: {
        ...Object.fromEntries(
          FIVE.map((kind, i) => [
            `broken-${kind}`,
            { targets: [target(`broken-${kind}`, kind)], fallbacks: [FIVE[(i + 1) % 5]] },
          ]),
        ),
        ...Object.fromEntries(FIVE.map((kind) => [`locked-${kind}`, { targets: [target(`locked-${kind}`, kind)] }])),
        picky: { targets: [target('bedrock'), target('vertex-claude'), target('anthropic')], max_attempts: 1 },
        'picky-down': { targets: [target('bedrock'), target('down', 'anthropic')], max_attempts: 1 },
        down: { targets: [target('down', 'anthropic')], max_attempts: 1 },
        routeless: { targets: [target('routeless', 'anthropic')] },
        dated: { targets: [{ provider: 'dated' }] },
        'both/*': { targets: [{ provider: 'both', model: '*' }] },
        deployment: { targets: [{ provider: 'both', model: 'prod-1', rules: { like: 'gpt-5', efforts: ['low'] } }] },
      },
    }),
    { SLUICE_MAX_ATTEMPTS: '1' },
  );
  clients = sdkClients(fleet.gateway.url, MASTER_KEY);
});

const post = (client: (typeof CLIENTS)[number], model: string, prompt?: string, fields?: object) =>
  fleet.gateway.send(ROUTES[client], plainRequest(client, model, prompt, fields));

describe.each(CLIENTS)('a %s client', (client) => {
  test.each(FIVE)('falls back from %s to another dialect, and sees nothing of the first', async (kind) => {
    for (const stream of [false, true]) {
      const sent = await fleet.during(async () =>
        expect((await clients[client]({ model: `broken-${kind}`, prompt: 'Hi', stream })).text).toBe(SENTENCE),
      );
      expect(sent).toHaveLength(2);
    }
  });

  test.each(FIVE)("hears of %s's failures in its own dialect", async (kind) => {
    const shape = async (reply: Response) => {
      const { type, error } = await body(reply);
      expect([type, typeof error.message]).toEqual([client === 'messages' ? 'error' : undefined, 'string']);
      return reply.status;
    };
    expect(await shape(await post(client, kind, '[fake: status=400]'))).toBe(400);
    expect(await shape(await post(client, kind, '[fake: status=500]'))).toBe(502);
    expect(await shape(await post(client, `locked-${kind}`))).toBe(502);
    const limited = await post(client, `${kind}/limited-${client}`, '[fake: status=429 retry_after=30]');
    expect([await shape(limited), limited.headers.get('retry-after')]).toEqual([429, '30']);
  });

  test.each(FIVE)('that leaves cancels its call to %s, and is billed for what came', async (kind) => {
    const controller = new AbortController();
    const reply = await fleet.gateway.send(
      ROUTES[client],
      plainRequest(client, kind, '[fake: tokens=2000 pace=50]', { stream: true }),
      { signal: controller.signal },
    );
    expect(fleet.fakes[kind]!.stats.open).toBe(1);
    controller.abort();
    expect(await fleet.gateway.record(reply)).toMatchObject({ outcome: 'cancelled', usage_estimated: true });
    await eventually(() => expect(fleet.fakes[kind]!.stats.open).toBe(0));
  });
});

test('a Messages client is told that its prompt is too long in the words that Claude Code knows', async () => {
  const { error } = await body(post('messages', 'chat', '[fake: status=400 code=context_length_exceeded]'));
  expect(error).toMatchObject({ type: 'invalid_request_error', message: expect.stringMatching(/^prompt is too long/) });
});

test('Codex is told how long to wait when a rate limit ends its stream', async () => {
  const events = payloads(
    await (await post('responses', 'anthropic', '[fake: error=2 code=rate_limit_error]', { stream: true })).text(),
  );
  expect(events.at(-1)).toMatchObject({
    type: 'response.failed',
    response: { id: events[0].response.id, error: { code: 'rate_limit_exceeded' } },
  });
  expect(events.map(({ sequence_number }) => sequence_number)).toEqual([...events.keys()]);
});

describe('a target that cannot take a request', () => {
  const webImage = {
    messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url: 'https://example.test/a.png' } }] }],
  };

  test('is passed over without spending an attempt', async () => {
    const reply = await post('chat', 'picky', '', webImage);
    expect((await body(reply)).choices[0].message.content).toBe('Saw: https://example.test/a.png');
    expect((await fleet.gateway.record(reply)).attempts).toMatchObject([{ provider: 'anthropic' }]);
  });

  test('gives a 400 if it is the only one, but not if another has merely failed', async () => {
    const sent = await fleet.during(async () =>
      expect(await refusal(post('chat', 'bedrock', '', webImage))).toMatchObject({
        status: 400,
        code: 'unsupported_request',
      }),
    );
    expect(sent).toEqual([]);
    expect((await post('chat', 'picky-down', '', webImage)).status).toBe(502);
  });

  test('names what it dropped', async () => {
    const reply = await post('responses', 'anthropic', 'Hi', {
      tools: [{ type: 'file_search' }],
      client_metadata: {},
      'é\n': 1,
    });
    expect([reply.status, reply.headers.get('x-sluice-dropped')]).toEqual([
      200,
      'tools.file_search, client_metadata, __',
    ]);
  });
});

test.each([
  ['chat', 'both/gpt-4o', '/v1/chat/completions'],
  ['responses', 'dated', '/openai/deployments/dated/chat/completions?api-version=2024-10-21'],
  ['responses', 'both/gpt-4o', '/v1/responses'],
  ['messages', 'both/gpt-4o', '/v1/chat/completions'],
  ['messages', 'both/gpt-5.5', '/v1/responses'],
  ['chat', 'both/gpt-5.5', '/v1/chat/completions'],
  ['chat', 'both/gpt-5.1-codex', '/v1/responses'],
  ['chat', 'gemini/models/gemini-2.5-pro', '/v1beta/models/gemini-2.5-pro:generateContent'],
  [
    'chat',
    'vertex-gemini',
    '/v1beta1/projects/acme/locations/global/publishers/google/models/gemini-2.5-flash:generateContent',
  ],
  [
    'chat',
    'bedrock/arn:aws:bedrock:us-east-1:1:inference-profile/a.b',
    '/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Ainference-profile%2Fa.b/converse',
  ],
] as const)('a %s request for %s goes to %s', async (client, model, path) => {
  expect([(await post(client, model)).status, fleet.last.url]).toEqual([200, path]);
});

test.each(['gemini/../x', 'gemini/a:b', 'gemini/a?b', 'vertex-claude/claude/../../x', 'bedrock/..', 'bedrock/a?b'])(
  'the name %s cannot steer a path',
  async (model) => {
    expect(await fleet.during(async () => expect((await post('chat', model)).status).toBe(404))).toEqual([]);
  },
);

test("a target's rules come from the model that it is like, and then from its own", async () => {
  await post('messages', 'deployment', 'Hi', { temperature: 0.5, output_config: { effort: 'high' } });
  expect(fleet.last.body).toEqual({
    model: 'prod-1',
    messages: expect.anything(),
    max_completion_tokens: 4096,
    reasoning_effort: 'low',
  });
});

test("Gemini's models are listed under a wildcard", async () => {
  expect((await body(fleet.gateway.send('/v1/models'))).data.map(({ id }: any) => id)).toContain('gemini/demo');
});

describe('counting tokens', () => {
  const count = (model: string, content: unknown = 'Hello there') =>
    fleet.gateway.send('/v1/messages/count_tokens', {
      model,
      system: 'Be brief.',
      messages: [{ role: 'user', content }],
    });

  test.each(Object.keys(KINDS).filter((kind) => kind !== 'chat'))('is left to %s, and costs nothing', async (kind) => {
    const tools = Object.entries(TOOLS).map(([name, input_schema]) => ({ name, input_schema })) as any;
    const { data, response } = await clients.anthropic.messages
      .countTokens({ model: kind, tools, messages: [{ role: 'user', content: 'Hello there' }] })
      .withResponse();
    expect([data.input_tokens, response.headers.get('x-sluice-token-count')]).toEqual([6, null]);
    expect(fleet.last).toMatchObject({ kind, url: expect.stringMatching(/count.?tokens|input_tokens/i) });
    const record = await fleet.gateway.record(response);
    expect([record.endpoint, record.input_tokens, record.cost_usd]).toEqual(['count_tokens', undefined, undefined]);
  });

  test.each(['chat', 'routeless'])('is estimated for %s, and says so', async (model) => {
    const reply = await count(model);
    expect([await reply.json(), reply.headers.get('x-sluice-token-count')]).toEqual([{ input_tokens: 8 }, 'estimated']);
  });

  test('takes any text, and counts an image at a flat rate', async () => {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(1_000_000) } };
    const contents = [[image], '<|endoftext|>', 'a'.repeat(3_000_000), [null, 7, [[]], { input: {} }]];
    const counts = await Promise.all(
      contents.map(async (content) => (await body(count('chat', content))).input_tokens),
    );
    expect(counts).toEqual([1006, 13, expect.closeTo(375_000, -2), 7]);
  });

  test('is not estimated when a provider that has a counter fails', async () => {
    expect((await count('down')).status).toBe(502);
  });
});

describe('embeddings', () => {
  const texts = (count: number) => Array.from({ length: count }, (_, i) => `Text number ${i}`);

  test.each([
    ['gemini/gemini-embedding-001', 230, 3, true],
    ['vertex-gemini/text-embedding-005', 260, 2, false],
    ['vertex-gemini/gemini-embedding-001', 20, 20, false],
    ['vertex-gemini/gemini-embedding-2', 3, 3, false],
    ['bedrock/amazon.titan-embed-text-v2:0', 20, 20, false],
    ['bedrock/cohere.embed-v4:0', 100, 2, true],
  ])('%s takes %i inputs in %i calls, and gives them in order', async (model, inputs, calls, estimated) => {
    const request = { input: texts(inputs), dimensions: 256 };
    const expected = await clients.openai.embeddings.create({ ...request, model: 'chat/any' });
    const sent = await fleet.during(async () => {
      const { data, response } = await clients.openai.embeddings.create({ ...request, model }).withResponse();
      expect(data.data).toEqual(expected.data);
      expect(await fleet.gateway.record(response)).toMatchObject({
        input_tokens: data.usage.prompt_tokens,
        usage_estimated: estimated,
      });
      if (!estimated) expect(data.usage).toEqual(expected.usage);
    });
    expect(sent).toHaveLength(calls);
  });

  test("long texts are split by Vertex's token limit, and floats stay floats", async () => {
    const request = {
      model: 'vertex-gemini/text-embedding-005',
      input: Array(5).fill('a'.repeat(8000)),
      dimensions: 2,
      task_type: 'CLUSTERING',
    };
    const sent = await fleet.during(async () =>
      expect((await body(fleet.gateway.send('/v1/embeddings', request))).data[4].embedding).toEqual([
        expect.any(Number),
        expect.any(Number),
      ]),
    );
    expect(sent.map((call) => call.body.instances.length).sort()).toEqual([1, 2, 2]);
    expect(sent[0]!.body).toMatchObject({
      instances: { 0: { task_type: 'CLUSTERING' } },
      parameters: { autoTruncate: false },
    });
  });

  test('one failed call fails them all, and the others are still counted', async () => {
    const reply = await fleet.gateway.send('/v1/embeddings', {
      model: 'bedrock/amazon.titan-embed-text-v1',
      input: ['abcd', 'efgh', '[fake: latency=500 status=500]', '[fake: latency=60000]'],
    });
    expect(reply.status).toBe(502);
    expect(await fleet.gateway.record(reply)).toMatchObject({ usage_estimated: true, attempts: [{ status: 500 }] });
    expect((await fleet.gateway.record(reply)).input_tokens).toBeGreaterThan(2);
    await eventually(() => expect(fleet.fakes.bedrock!.stats.open).toBe(0));
  });

  test.each([
    ['anthropic', ['a'], /takes embeddings/],
    ['gemini/e', [[1, 2]], /as tokens/],
    ['gemini/e', texts(2049), /more than 2048/],
  ])('%s refuses what it cannot embed', async (model, input, message) => {
    expect(await refusal(fleet.gateway.send('/v1/embeddings', { model, input }))).toMatchObject({
      status: 400,
      message: expect.stringMatching(message),
    });
  });
});

test('nothing is left held', () => fleet.gateway.expectIdle());
