import { bearer, Deployment, EMBEDDED } from '../support/deployment';
import { HELLO, body } from '../support/gateway';
import { Upstream, answer, inTurn, status, type Reply } from '../support/upstream';
import { json } from '../support/wire';
import { eventually } from '../support/wait';

let upstream: Upstream;
let d: Deployment;

beforeAll(async () => {
  upstream = await Upstream.start();
  const { providers, models } = upstream.config;
  const at = (type: string, name: string, more = {}) => upstream.provider(name, { type, ...more });
  const on = (provider: string, more = {}) => ({ targets: [{ provider, model: '*', ...more }] });
  d = await Deployment.start(EMBEDDED, {
    config: {
      providers: {
        ...providers,
        claude: at('anthropic', 'claude'),
        google: at('gemini', 'google'),
        aws: at('bedrock', 'aws', { region: 'us-east-1' }),
        r: upstream.provider('r', { api: 'responses' }),
        s: upstream.provider('s', { api: 'responses' }),
      },
      models: {
        ...models,
        ...Object.fromEntries(['claude', 'google', 'aws', 's'].map((name) => [`${name}/*`, on(name)])),
        'r/*': { ...on('r'), fallbacks: ['s/*'] },
        'thinker/*': on('a', { rules: { reasoning: 'effort' } }),
        'quota/*': on('a', { quota: { max_concurrent: 1 } }),
        'no-sampling/*': on('a', {
          rules: { reasoning: 'effort', efforts: ['none'], sampling: 'none', dropped_fields: ['top_p'] },
        }),
        'chat-claude/*': on('a', {
          rules: { reasoning: 'effort', efforts: ['none'], sampling: 'none', family: 'claude' },
        }),
      },
    },
    env: { SLUICE_MAX_ATTEMPTS: '1', SLUICE_BREAKER_FAILURES: '1', SLUICE_QUEUE_TIMEOUT: '100ms' },
  });
});

const PATHS = { chat: '/v1/chat/completions', responses: '/v1/responses', messages: '/v1/messages' };
type Client = keyof typeof PATHS;

const usage = { input_tokens: 10, output_tokens: 5 };
const thought = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'gAAAAAsecret' };
const responded = {
  ...{ id: 'resp_1', object: 'response', status: 'completed', usage },
  output: [
    thought,
    { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text: 'Hi' }] },
  ],
};
const RESPONSES: Record<string, object> = {
  r: responded,
  s: responded,
  claude: {
    type: 'message',
    role: 'assistant',
    content: [{ type: 'text', text: '{"greeting":"Hi"}' }],
    stop_reason: 'end_turn',
    usage,
  },
  google: {
    candidates: [
      {
        content: {
          parts: [
            { text: 'Hm', thought: true },
            { functionCall: { name: 'f', args: {} }, thoughtSignature: 'U0lHTkVE' },
          ],
        },
        finishReason: 'STOP',
      },
    ],
  },
  aws: {
    output: {
      message: {
        content: [{ reasoningContent: { reasoningText: { text: 'Hm', signature: 'U0lHTkVE' } } }, { text: 'Hi' }],
      },
    },
    stopReason: 'end_turn',
  },
};
const accept: Reply = (response, call) =>
  RESPONSES[call.provider] ? json(response, RESPONSES[call.provider]) : answer(response, call);
const refuse = (message: string, code = 400) => status(code, { error: { message, type: 'invalid_request_error' } });
const refusing =
  (pattern: RegExp, refusal: Reply): Reply =>
  (response, call) =>
    (pattern.test([call.raw, call.headers['anthropic-beta']].join(' ')) ? refusal : accept)(response, call);

async function ask(client: Client, model: string, fields: object = {}, init?: RequestInit) {
  const base = {
    chat: { messages: HELLO },
    responses: { input: HELLO },
    messages: { messages: HELLO, max_tokens: 4000 },
  };
  const reply = await d.last.send(PATHS[client], { model, ...base[client], ...fields }, init);
  return { reply, status: reply.status, text: await reply.text() };
}

const OBJECT = { type: 'object', properties: {} };
const FORCED = {
  chat: { tools: [{ type: 'function', function: { name: 'f', parameters: OBJECT } }], tool_choice: 'required' },
  responses: {
    input: 'Hi',
    tools: [{ type: 'function', name: 'f', parameters: OBJECT }],
    tool_choice: { type: 'function', name: 'f' },
  },
  messages: { tools: [{ name: 'f', input_schema: OBJECT }], tool_choice: { type: 'any' } },
};
const LATER = [...HELLO, { role: 'system', content: 'Agents: none.' }];
const LOOP = [
  ...HELLO,
  {
    role: 'assistant',
    tool_calls: [{ id: 'call_long_id', type: 'function', function: { name: 'f', arguments: '{}' } }],
  },
  { role: 'tool', tool_call_id: 'call_long_id', content: 'ok' },
];
const BLOCKS = [
  ...HELLO,
  { role: 'assistant', content: [{ type: 'tool_use', id: 'call_long_id', name: 'f', input: {} }] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_long_id', content: 'ok' }] },
];
const LEVELS = refuse(
  "Unsupported value: 'low' is not supported with this model. Supported values are: 'medium' and 'high'.",
);
const NO_FORCING = refuse('tool_choice: type "tool" and "any" are not supported for this model.');
const NINE = refuse('Tool call id was call_long_id but must be a-z, A-Z, 0-9, with a length of 9.');
const LIMIT = refuse('max_tokens is too large: 4000. This model supports at most 2048 completion tokens.');
const FIRST = 'system message must be at the beginning';
const unsupported = (field: string) => refuse(`Unsupported parameter: '${field}' is not supported with this model.`);
const forbidden = (...fields: string[]) =>
  status(422, {
    detail: fields.map((name) => ({
      type: 'extra_forbidden',
      loc: ['body', name],
      msg: 'Extra inputs are not permitted',
    })),
  });

test.each<[string, Client, string, object, RegExp, Reply, RegExp]>([
  ['an effort in Chat', 'chat', '', { reasoning_effort: 'low' }, /"low"/, LEVELS, /"medium"/],
  ['an effort in Responses', 'responses', 's/', { reasoning: { effort: 'low' } }, /"low"/, LEVELS, /"medium"/],
  ['an effort in Messages', 'messages', 'claude/', { output_config: { effort: 'low' } }, /"low"/, LEVELS, /"medium"/],
  ['a translated effort', 'responses', 'thinker/', { reasoning: { effort: 'low' } }, /"low"/, LEVELS, /"medium"/],
  ['any effort', 'chat', '', { reasoning_effort: 'low' }, /"low"/, unsupported('reasoning_effort'), /Hello/],
  [
    'a thinking budget',
    'messages',
    'claude/',
    { thinking: { type: 'enabled', budget_tokens: 2000 } },
    /"enabled"/,
    refuse('"thinking.type.enabled" is not supported for this model.'),
    /"adaptive"/,
  ],
  [
    'adaptive thinking',
    'messages',
    'claude/',
    { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
    /adaptive|effort/,
    refuse('adaptive thinking is not supported on this model'),
    /budget_tokens/,
  ],
  [
    'a forced output tool',
    'chat',
    'claude/',
    { response_format: { type: 'json_object' } },
    /"type":"(any|tool)"/,
    NO_FORCING,
    /Hello/,
  ],
  ['a forced tool in Chat', 'chat', '', FORCED.chat, /required/, NO_FORCING, /must respond by calling at least/],
  [
    'a forced tool in Responses',
    'responses',
    's/',
    FORCED.responses,
    /"tool_choice":\{/,
    NO_FORCING,
    /"Hi".*calling the tool f/,
  ],
  ['a forced tool in Messages', 'messages', 'claude/', FORCED.messages, /"any"/, NO_FORCING, /must respond by calling/],
  ['stop sequences', 'chat', '', { stop: ['END'] }, /END/, unsupported('stop'), /Hello/],
  ['translated stop sequences', 'messages', '', { stop_sequences: ['END'] }, /END/, unsupported('stop'), /Hello/],
  ['call ids', 'chat', '', { messages: LOOP }, /call_long/, NINE, /"tool_call_id":"\w{9}"/],
  ['translated call ids', 'messages', '', { messages: BLOCKS }, /call_long/, NINE, /"tool_call_id":"\w{9}"/],
  [
    'an optional field',
    'chat',
    '',
    { prompt_cache_key: 'k' },
    /prompt_cache/,
    unsupported('prompt_cache_key'),
    /Hello/,
  ],
  ['an output limit', 'chat', '', { max_tokens: 4000 }, /4000/, LIMIT, /2048/],
  ['a translated output limit', 'messages', '', {}, /4000/, LIMIT, /2048/],
  [
    "Bedrock's temperature field",
    'chat',
    'aws/',
    { temperature: 0.7 },
    /temperature/,
    status(400, { message: "This model doesn't support the temperature field. Remove temperature and try again." }),
    /Hello/,
  ],
  [
    "Bedrock's topP field",
    'chat',
    'aws/',
    { top_p: 0.7 },
    /topP/,
    status(400, { message: "This model doesn't support the topP field. Remove topP and try again." }),
    /Hello/,
  ],
  [
    'a later system message, with a 500',
    'messages',
    'claude/',
    { system: 'Edit.', messages: LATER },
    /"role":"system"/,
    refuse(FIRST, 500),
    /system-reminder>\\nAgents/,
  ],
  [
    'a later system message in Chat',
    'chat',
    '',
    { messages: [LATER[1], ...LATER] },
    /Hello.*"system"/,
    refuse(`${FIRST}.`),
    /"system".*Hello.*system-reminder/,
  ],
  [
    'a later system message in Responses',
    'responses',
    's/',
    { input: LATER },
    /"system"/,
    refuse(FIRST),
    /system-reminder/,
  ],
])('a refusal of %s is repaired and remembered', async (_name, client, prefix, fields, refused, refusal, repaired) => {
  const { model, calls } = upstream.lane(refusing(refused, refusal));
  const first = await ask(client, prefix + model, fields);
  expect(first).toMatchObject({ status: 200 });
  expect(first.reply.headers.get('x-sluice-dropped')).toBeTruthy();
  expect((await ask(client, prefix + model, fields)).status).toBe(200);
  expect(calls).toHaveLength(3);
  expect(calls[2]!.raw.toString()).toMatch(repaired);
});

test("Mistral's 422 for several fields is repaired", async () => {
  const { model, calls } = upstream.lane((response, call) => {
    const extra = ['store', 'max_completion_tokens'].filter((name) => name in call.body);
    return (extra.length > 0 ? forbidden(...extra) : answer)(response, call);
  });
  expect((await ask('chat', model, { store: false, max_completion_tokens: 9 })).status).toBe(200);
  expect(calls.at(-1)!.body).toEqual({ model, messages: HELLO, max_tokens: 9 });
});

test('"store": false is never left out of a Responses request', async () => {
  const { model, calls } = upstream.lane(forbidden('store'));
  expect([(await ask('responses', `s/${model}`, { store: false })).status, calls.length]).toEqual([422, 1]);
});

describe("a cap that overflows vLLM's window", () => {
  const overflow = (prompt: number) =>
    refuse(
      `'max_tokens' or 'max_completion_tokens' is too large: 32000. This model's maximum context length is 32768 tokens and your request has ${prompt} input tokens (32000 > 32768 - ${prompt}).`,
    );

  test.each<Client>(['chat', 'messages'])('is lowered for that %s request only', async (client) => {
    const { model, calls } = upstream.lane(inTurn(overflow(17_459), answer));
    for (let i = 0; i < 2; i++) expect((await ask(client, model, { max_tokens: 32_000 })).status).toBe(200);
    expect(calls.map((call) => call.body.max_tokens)).toEqual([32_000, 15_309, 32_000]);
  });

  test('is an overflow if the prompt leaves no useful room', async () => {
    const { model, calls } = upstream.lane(overflow(32_700));
    expect([(await ask('chat', model, { max_tokens: 32_000 })).status, calls.length]).toEqual([400, 1]);
  });
});

test.each([false, true])('a one-token probe stops at its cap (stream: %s)', async (stream) => {
  const { model, calls } = upstream.lane(
    refuse(
      'Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens.',
    ),
  );
  const { reply, text } = await ask('messages', model, { max_tokens: 1, stream });
  expect([reply.status, text, calls.length]).toEqual([200, expect.stringContaining('"stop_reason":"max_tokens"'), 1]);
  expect((await d.last.record(reply)).attempts).toMatchObject([{ outcome: 'ok', status: 400 }]);
  expect((await ask('chat', model, { max_tokens: 1, stream })).status).toBe(400);
});

describe('earlier reasoning', () => {
  test.each<[Client, string, string, RegExp]>([
    ['messages', 'google/', 'Corrupted thought signature.', /U0lHTkVE/],
    ['messages', 'aws/', 'messages.1.content.0: Invalid `signature` in `thinking` block', /U0lHTkVE/],
    ['messages', 's/', 'The encrypted content gAAA...cret could not be verified.', /gAAAAAsecret/],
  ])(
    'is left out once when a translated %s request to %s has a stale signature',
    async (client, prefix, message, signed) => {
      const { model, calls } = upstream.lane(refusing(signed, refuse(message)));
      const thinking = { type: 'enabled', budget_tokens: 2000 };
      const { content } = JSON.parse((await ask(client, prefix + model, { thinking })).text);
      const { type, id } = content.at(-1);
      const next = type === 'tool_use' ? [{ type: 'tool_result', tool_use_id: id, content: 'ok' }] : 'Go on';
      const messages = [...HELLO, { role: 'assistant', content }, { role: 'user', content: next }];
      for (let i = 0; i < 2; i++) expect((await ask(client, prefix + model, { thinking, messages })).status).toBe(200);
      expect(calls.map(({ raw }) => signed.test(raw.toString()))).toEqual([false, true, false, true, false]);
    },
  );

  test('is left out of a Messages request whose signature is refused', async () => {
    const { model, calls } = upstream.lane(refusing(/U0lHTkVE/, refuse('Invalid `signature` in `thinking` block')));
    const content = [
      { type: 'thinking', thinking: 'Hm', signature: 'U0lHTkVE' },
      { type: 'text', text: 'Hi' },
    ];
    const messages = [...HELLO, { role: 'assistant', content }, ...HELLO];
    expect([(await ask('messages', `claude/${model}`, { messages })).status, calls.length]).toEqual([200, 2]);
  });

  const input = [...HELLO, ...responded.output, ...HELLO];

  test('is left out, with the item ids, when Responses cannot verify it', async () => {
    const { model, calls } = upstream.lane(
      refusing(/gAAAAA/, refuse('The encrypted content gAAA could not be verified.')),
    );
    const init = bearer((await d.key()).key);
    expect((await ask('responses', `s/${model}`, { input }, init)).status).toBe(200);
    expect(calls.map(({ raw }) => /rs_1|msg_1/.test(raw.toString()))).toEqual([true, false]);
  });

  test('does not rule out a fallback at another Responses provider', async () => {
    const { model, calls, order } = upstream.lane({ r: inTurn(accept, status(500)), s: accept });
    await ask('responses', `r/${model}`);
    const { reply } = await ask('responses', `r/${model}`, { input });
    expect([reply.status, reply.headers.get('x-sluice-dropped'), order()]).toEqual([200, 'earlier_reasoning', 'rrs']);
    expect(calls.map(({ raw }) => /rs_1|msg_1/.test(raw.toString()))).toEqual([false, true, false]);
  });

  test('rules out that fallback if the conversation was compacted', async () => {
    const { model, order } = upstream.lane({ r: status(500), s: accept });
    const compacted = [{ type: 'compaction', encrypted_content: 'gAAAAAsummary' }, ...HELLO];
    expect([(await ask('responses', `r/${model}`, { input: compacted })).status, order()]).toEqual([502, 'r']);
  });
});

test('a refused beta is remembered only for the tenant that sent it', async () => {
  const beta = 'new-thing-2026-01-01';
  const { model, calls } = upstream.lane(
    refusing(/new-thing/, refuse(`Unexpected value(s) \`${beta}\` for the \`anthropic-beta\` header.`)),
  );
  const [one, other] = [(await d.key()).key, (await d.key()).key];
  for (const key of [one, one, other]) {
    const headers = { ...bearer(key).headers, 'anthropic-beta': beta };
    expect((await ask('messages', `claude/${model}`, {}, { headers })).status).toBe(200);
  }
  expect(calls.map(({ headers }) => headers['anthropic-beta'])).toEqual([beta, undefined, undefined, beta, undefined]);
});

test("one tenant's invalid value changes nothing for another", async () => {
  const { model, calls } = upstream.lane(refusing(/:5\b/, unsupported('temperature')));
  expect((await ask('chat', model, { temperature: 5 }, bearer((await d.key()).key))).status).toBe(400);
  await ask('chat', model, { temperature: 0.5 });
  expect(calls.map((call) => call.body.temperature)).toEqual([5, 0.5]);
});

test("a budget's cap survives a repair, and only the accepted attempt is charged", async () => {
  const { model, calls } = upstream.lane(refusing(/"max_tokens"/, unsupported('max_tokens')));
  const { key } = await d.key({ budget: { usd: 1, period: 'total' } });
  const { reply } = await ask('chat', model, {}, bearer(key));
  const cap = Number(reply.headers.get('x-sluice-token-cap'));
  expect([calls[0]!.body.max_tokens, calls[1]!.body.max_completion_tokens]).toEqual([cap, cap]);
  expect(await d.row(reply)).toMatchObject({ cost_usd: 0.02, attempts: [{ status: 400 }, { status: 200 }] });
});

test("a repaired request releases its place in the target's quota after each attempt", async () => {
  const { model, calls } = upstream.lane(refusing(/temperature/, unsupported('temperature')));
  expect((await ask('chat', `quota/${model}`, { temperature: 0.5 })).status).toBe(200);
  expect([(await ask('chat', `quota/${model}`)).status, calls.length]).toEqual([200, 3]);
});

test('a reload keeps what was learned', async () => {
  const { model, calls } = upstream.lane(refusing(/temperature/, unsupported('temperature')));
  await ask('chat', model, { temperature: 0.5 });
  d.last.child.kill('SIGHUP');
  await eventually(async () =>
    expect(await d.last.metric('sluice_config_reloads_total', { outcome: 'ok' })).toBeGreaterThan(0),
  );
  await ask('chat', model, { temperature: 0.5 });
  expect(calls).toHaveLength(3);
  expect((await body(d.last.send(`/admin/v1/learned-rules?model=${model}`))).data).toHaveLength(1);
});

test.each<Client>(['chat', 'messages'])(
  "a guardrail's refusal of a %s request is not repaired or routed around",
  async (client) => {
    const { model, order } = upstream.lane({
      a: refuse("Blocked by a guardrail. Unsupported parameter: 'temperature'"),
    });
    expect([(await ask(client, `spare/${model}`, { temperature: 0.5 })).status, order()]).toEqual([400, 'a']);
  },
);

test('the headers describe the first refusal if all targets refuse', async () => {
  const refusal = (id: string) => status(400, { error: { message: `Rule ${id}.` } }, { 'x-request-id': id });
  const { model } = upstream.lane({ a: refusal('one'), b: refusal('two') });
  const { reply, text } = await ask('messages', `spare/${model}`);
  const headers = ['provider', 'provider-request-id', 'attempts'].map((name) => reply.headers.get(`x-sluice-${name}`));
  expect([text, ...headers]).toEqual([expect.stringContaining('Rule one'), 'a', 'one', '2']);
});

test('the effort "none" allows sampling, except for Claude and for a field that the model always refuses', async () => {
  const { model, calls } = upstream.lane();
  for (const prefix of ['no-sampling/', 'chat-claude/'])
    await ask('chat', prefix + model, { reasoning_effort: 'none', temperature: 0.5, top_p: 0.5 });
  expect(calls.map((call) => [call.body.temperature, call.body.top_p])).toEqual([
    [0.5, undefined],
    [undefined, undefined],
  ]);
});
