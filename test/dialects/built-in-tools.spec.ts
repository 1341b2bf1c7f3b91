import { frame } from '../../apps/fake-provider/src/bedrock/frames';
import { payloads, plainRequest, ROUTES } from '../support/clients';
import { answerWhole, planFor, relay } from '../support/codec-rig';
import { Fleet, PRICE, target } from '../support/fleet';

type Client = keyof typeof ROUTES;

const COMPUTER = { type: 'computer_20250124', name: 'computer', display_width_px: 800, display_height_px: 600 };
const BASH = { type: 'bash_20250124', name: 'bash' };
const GUARDRAIL = { guardrailIdentifier: 'abc123', guardrailVersion: '2', trace: 'enabled' };
const CLIENTS = Object.keys(ROUTES) as Client[];

let fleet: Fleet;

beforeAll(async () => {
  fleet = await Fleet.start(({ providers: { bedrock } }) => ({
    providers: {
      pinned: {
        ...bedrock,
        headers: { 'x-amzn-bedrock-guardrailidentifier': 'other', 'x-amzn-bedrock-guardrailversion': '2' },
      },
    },
    models: {
      pinned: { targets: [target('pinned', 'bedrock')] },
      guarded: { targets: [target('bedrock', 'bedrock', { price: PRICE, safety: { guardrailConfig: GUARDRAIL } })] },
    },
  }));
});

async function ask(client: Client, model: string, fields: object, headers = {}, path: string = ROUTES[client]) {
  const request = plainRequest(client, model, 'Look. [fake: tool=computer]', { tools: [COMPUTER], ...fields });
  const response = await fleet.gateway.send(path, request, { headers });
  const text = await response.text();
  return {
    response,
    status: response.status,
    text,
    dropped: response.headers.get('x-sluice-dropped'),
    sent: fleet.last,
  };
}

describe.each([false, true])('with stream: %s', (stream) => {
  test.each(CLIENTS)("a %s client's built-in tool reaches Claude on every host", async (client) => {
    for (const kind of ['anthropic', 'vertex-claude', 'bedrock']) {
      const { status, text, sent } = await ask(client, kind, { stream });
      expect({ status, text }).toEqual({ status: 200, text: expect.stringContaining('"name":"computer"') });
      expect(sent.body.tools).toEqual([COMPUTER]);
    }
    expect(fleet.last.url).toMatch(stream ? /\/invoke-with-response-stream$/ : /\/invoke$/);
  });

  test.each(CLIENTS)("the operator's or a %s client's guardrail is sent in headers, and billed", async (client) => {
    for (const [model, fields] of [
      ['guarded', {}],
      ['bedrock', { guardrailConfig: GUARDRAIL }],
    ] as const) {
      const { response, status, text, sent, dropped } = await ask(client, model, { ...fields, stream });
      expect([status, dropped]).toEqual([200, null]);
      expect(sent.headers).toMatchObject({
        'x-amzn-bedrock-guardrailidentifier': 'abc123',
        'x-amzn-bedrock-guardrailversion': '2',
        'x-amzn-bedrock-trace': 'ENABLED',
      });
      expect(sent.raw + text).not.toMatch(/guardrail/i);
      expect(JSON.stringify(await fleet.gateway.record(response))).toContain('"guardrail":1');
    }
  });
});

test("a guardrail that a provider's own header would replace makes the target unsuited", async () => {
  const sent = await fleet.during(async () =>
    expect((await ask('messages', 'pinned', { guardrailConfig: GUARDRAIL })).status).toBe(400),
  );
  expect(sent).toEqual([]);
});

test("LiteLLM's nested form is accepted, and other models are refused the tool", async () => {
  const { type, name, ...parameters } = COMPUTER;
  const nested = { tools: [{ type, function: { name, parameters } }] };
  expect((await ask('chat', 'anthropic', nested)).sent.body.tools).toEqual([COMPUTER]);
  for (const client of CLIENTS) expect((await ask(client, 'gemini', {})).status).toBe(400);
});

test('InvokeModel gets only the betas, fields and tools that Bedrock accepts', async () => {
  const betas = 'claude-code-20250219,prompt-caching-scope-2026-01-05,advanced-tool-use-2025-11-20';
  const fields = { tools: [COMPUTER, { type: 'web_search_20250305', name: 'web_search' }], service_tier: 'auto' };
  const { status, sent, dropped } = await ask('messages', 'bedrock', fields, { 'anthropic-beta': betas });
  expect([status, sent.headers['anthropic-beta']]).toEqual([200, undefined]);
  expect(sent.body.anthropic_beta).toEqual([
    'claude-code-20250219',
    'tool-search-tool-2025-10-19',
    'computer-use-2025-01-24',
  ]);
  expect(dropped).toMatch(/tools.web_search_20250305.*prompt-caching-scope.*service_tier/);
  expect((await ask('messages', 'bedrock', { inference_geo: 'us' })).status).toBe(400);
});

test('Bedrock counts the tokens of an InvokeModel body', async () => {
  const { text, sent } = await ask('messages', 'bedrock', { max_tokens: undefined }, {}, '/v1/messages/count_tokens');
  expect(Buffer.from(sent.body.input.invokeModel.body, 'base64').toString()).toContain(COMPUTER.type);
  expect(JSON.parse(text).input_tokens).toBeGreaterThan(0);
});

test("Bedrock's refusal has the client's error format", async () => {
  const { status, text } = await ask('messages', 'bedrock', { tools: [{ ...BASH, name: 'shell' }] });
  expect([status, JSON.parse(text)]).toMatchObject([
    400,
    { type: 'error', error: { message: expect.stringContaining('bash') } },
  ]);
});

describe("InvokeModel's own fields and errors", () => {
  const usage = { topicPolicyUnits: 2 };
  const verdict = {
    'amazon-bedrock-guardrailAction': 'INTERVENED',
    'amazon-bedrock-trace': { guardrail: { input: { abc123: { invocationMetrics: { usage } } } } },
  };
  const plan = async (client: Client, stream: boolean) =>
    (await planFor(client, 'bedrock', plainRequest(client, 'm', 'Hello', { tools: [BASH], stream }))).plan;
  const chunk = (event: object) =>
    frame('event', 'chunk', JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') }));
  const OPENING = [
    { type: 'message_start', message: { usage: { input_tokens: 9, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Gesperrt, größer.' } },
    { type: 'content_block_stop', index: 0 },
  ].map(chunk);
  const FILTERED = { messages: '"stop_reason":"refusal"', chat: '"content_filter"', responses: '"content_filter"' };

  test.each(CLIENTS)('an intervention reaches a %s client as a content filter', async (client) => {
    const whole = answerWhole(await plan(client, false), { content: [{ type: 'text', text: 'Blocked.' }], ...verdict });
    expect(whole.text).toContain(FILTERED[client]);
    expect(whole.usage).toMatchObject({ input: 0, output: 0, estimated: false, tools: { guardrail_topic_policy: 2 } });
    const streamed = relay(await plan(client, true), [
      ...OPENING,
      chunk({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 4 } }),
      chunk({ type: 'message_stop', ...verdict }),
    ]);
    expect(streamed.text).toContain(FILTERED[client]);
    expect(JSON.stringify(payloads(streamed.text))).toContain('Gesperrt, größer.');
    expect(streamed.usage).toMatchObject({ input: 9, output: 4, tools: { guardrail_topic_policy: 2 } });
  });

  test.each(CLIENTS)('an exception or a cut stream is an error for a %s client', async (client) => {
    const exception = frame('exception', 'modelStreamErrorException', '{"message":"It broke."}');
    expect(relay(await plan(client, true), [...OPENING, exception]).error?.message).toBe('It broke.');
    expect(relay(await plan(client, true), OPENING).error?.code).toBe('stream_incomplete');
  });
});
