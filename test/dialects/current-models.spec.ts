import { payloads, plainRequest, ROUTES } from '../support/clients';
import { Fleet, PRICE, target } from '../support/fleet';
import { body, HELLO } from '../support/gateway';

// The fake provider refuses each of these requests unless the gateway fits it: see fake-provider-models.spec.ts.

type Client = keyof typeof ROUTES;

let fleet: Fleet;

beforeAll(async () => {
  fleet = await Fleet.start(({ providers: { chat } }) => {
    const presets = ['deepseek', 'mistral', 'xai'];
    return {
      providers: {
        ...Object.fromEntries(presets.map((type) => [type, { ...chat, type }])),
        openai: { ...chat, type: 'openai', api: 'chat' },
        groq: { ...chat, type: 'groq', headers: { 'x-fake': 'tpm=1' } },
      },
      models: {
        ...Object.fromEntries(
          [...presets, 'openai'].map((provider) => [
            `${provider}/*`,
            { targets: [{ provider, model: '*', price: PRICE }] },
          ]),
        ),
        limited: { targets: [target('groq', 'chat')], fallbacks: ['anthropic'] },
        cached: { targets: [target('chat')], cache: true },
      },
    };
  });
});

/** Checks that a request is served at the first attempt, and returns the response and what the provider was sent. */
async function served(client: Client, model: string, fields: object = {}, headers = {}, path: string = ROUTES[client]) {
  const before = fleet.seen.length;
  const response = await fleet.gateway.send(path, plainRequest(client, model, 'Hello', fields), { headers });
  const text = await response.text();
  expect({ status: response.status, text, attempts: fleet.seen.length - before }).toMatchObject({
    status: 200,
    attempts: 1,
  });
  return { text, sent: fleet.last };
}

const OPUS = 'anthropic/claude-opus-5-5';
const OBJECT = { type: 'object', properties: { a: { type: 'string' } } };
const tools = (input_schema: object) => ({ tools: [{ name: 'save', input_schema }] });
const FUNCTIONS = { tools: [{ type: 'function', function: { name: 'save', parameters: OBJECT } }] };
const output = (a: object) => ({
  response_format: { type: 'json_schema', json_schema: { name: 'out', schema: { type: 'object', properties: { a } } } },
});
const loop = (id: string) => ({
  ...FUNCTIONS,
  messages: [
    ...HELLO,
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id, type: 'function', function: { name: 'save', arguments: '{}' } }],
    },
    { role: 'tool', tool_call_id: id, content: 'done' },
  ],
});
const OFF = { thinking: { type: 'disabled' } };
/** The fake provider ignores instructions, so this script has it call the output tool as a model would. */
const OBEYS = { messages: [{ role: 'user', content: '[fake: calls=1]' }] };
const UNICODE = { type: 'object', properties: { a: { type: 'string', pattern: '^\\p{L}+$' } } };

test.each<[string, string, Client, object, RegExp]>([
  [
    'JSON mode',
    OPUS,
    'chat',
    { ...OBEYS, response_format: { type: 'json_object' } },
    /"tool_choice":\{"type":"(any|tool)/,
  ],
  ['no reasoning', 'anthropic/claude-sonnet-5-5', 'chat', { reasoning_effort: 'none' }, /disabled/],
  ['disabled thinking', OPUS, 'messages', OFF, /disabled/],
  ['minProperties', OPUS, 'chat', output({ ...OBJECT, minProperties: 1 }), /"minProperties":/],
  ['a negated schema', OPUS, 'chat', output({ type: 'string', not: { const: 'x' } }), /"not":/],
  ['an unknown format', OPUS, 'chat', output({ type: 'string', format: 'color' }), /"format":"color"/],
  ['a recursive schema', OPUS, 'chat', { ...OBEYS, ...output({ $ref: '#' }) }, /"format":.*"\$ref":"#"/],
  ['an output schema', 'bedrock/us.anthropic.claude-opus-4-8', 'chat', output({ type: 'string' }), /textFormat/],
  [
    'a strict tool',
    'bedrock/us.anthropic.claude-opus-4-7',
    'chat',
    { tools: [{ type: 'function', function: { name: 'save', parameters: OBJECT, strict: true } }] },
    /toolSpec.*"strict"/,
  ],
  ['a token cap', 'openai/gpt-5', 'chat', { max_tokens: 99 }, /"max_tokens"/],
  ['a temperature', 'openai/gpt-5', 'messages', { temperature: 0.2 }, /temperature/],
  ['a temperature', 'responses/gpt-5', 'messages', { temperature: 0.2 }, /temperature/],
  ['a Unicode class', 'responses/gpt-5', 'messages', tools(UNICODE), /"pattern":/],
  ['a Unicode class', 'openai/gpt-4o', 'messages', tools(UNICODE), /"pattern":/],
  ['a long call id', 'openai/gpt-4o', 'chat', loop('a'.repeat(41)), /a{41}/],
])('%s is served by %s', async (_name, model, client, fields, refused) => {
  expect((await served(client, model, fields)).sent.raw).not.toMatch(refused);
});

const spreadsheet = {
  filename: 'a.xlsx',
  file_data: 'data:application/vnd.openxmlformats-officedocument.spreadsheetml.sheet;base64,UEsDBA==',
};

test.each<[string, string, Client, object, RegExp]>([
  ['an effort', 'bedrock/us.openai.gpt-5.6-sol', 'chat', { reasoning_effort: 'low' }, /"reasoning":\{"effort":"low"/],
  [
    'a foreign call id',
    'bedrock/mistral.mistral-large-2407-v1:0',
    'chat',
    loop('call_1'),
    /"toolUseId":"[a-zA-Z\d]{9}"/,
  ],
  ['a foreign call id', 'mistral/mistral-large-latest', 'chat', loop('call_1'), /"tool_call_id":"[a-zA-Z\d]{9}"/],
  [
    'a spreadsheet',
    'bedrock',
    'chat',
    {
      messages: [
        {
          role: 'user',
          content: [
            { type: 'text', text: 'Read.' },
            { type: 'file', file: spreadsheet },
          ],
        },
      ],
    },
    /"format":"xlsx"/,
  ],
  [
    'the editor tool',
    'bedrock',
    'messages',
    { tools: [{ type: 'text_editor_20250728', name: 'str_replace_based_edit_tool' }] },
    /text_editor_20250728/,
  ],
  ['disabled thinking', 'gemini/gemini-3.8-flash', 'messages', OFF, /"thinkingLevel":"low"/i],
  [
    'a medium effort',
    'gemini/gemini-3.1-pro-preview',
    'chat',
    { reasoning_effort: 'medium' },
    /"thinkingLevel":"medium"/i,
  ],
  ['disabled thinking', 'responses/gpt-6.2', 'messages', OFF, /"effort":"low"/],
  ['disabled thinking', 'responses/gpt-6-sol', 'messages', OFF, /"effort":"none"/],
  [
    'the highest effort',
    'responses/gpt-6.2',
    'messages',
    { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } },
    /"effort":"max"/,
  ],
  ['a schema with no properties', 'openai/gpt-4o', 'messages', tools({ type: 'object' }), /"properties":\{\}/],
  [
    'a tool loop with no reasoning',
    'deepseek/deepseek-flash',
    'responses',
    {
      input: [
        ...HELLO,
        { type: 'function_call', call_id: 'c1', name: 'save', arguments: '{}' },
        { type: 'function_call_output', call_id: 'c1', output: 'done' },
      ],
    },
    /"reasoning_content"/,
  ],
])('%s is fitted to %s', async (_name, model, client, fields, fitted) => {
  expect((await served(client, model, fields)).sent.raw).toMatch(fitted);
});

test.each(['openai/gpt-5', 'responses/gpt-5.6', 'xai/grok-4', 'bedrock/openai.gpt-oss-120b-1:0'])(
  'the gateway applies a stop sequence for %s',
  async (model) => {
    const { text, sent } = await served('messages', model, { stop_sequences: [' the fake'] });
    const { content, stop_reason } = JSON.parse(text);
    expect([content.at(-1).text, stop_reason]).toEqual(['Hello from', 'stop_sequence']);
    expect(sent.raw).not.toContain('the fake');
  },
);

test("a client's forced tool becomes an instruction for a model that refuses to be forced", async () => {
  const { sent } = await served('chat', 'anthropic/claude-fable-5-2', { ...FUNCTIONS, tool_choice: 'required' });
  expect(sent.body.tool_choice).toEqual({ type: 'auto' });
  expect(sent.body.messages.at(-1).content.at(-1).text).toContain('You must respond by calling');
});

test.each(['opus-4-7', 'opus-4-8', 'fable-5', 'fable-5-1', 'fable-5-2'])(
  'Claude %s on Bedrock is sent no strict tool',
  async (name) => {
    const strict = { tools: [{ ...tools(OBJECT).tools[0], strict: true }] };
    const { sent } = await served('messages', `bedrock/us.anthropic.claude-${name}`, strict);
    expect(sent.body.toolConfig.tools).toEqual([{ toolSpec: { name: 'save', inputSchema: { json: OBJECT } } }]);
  },
);

test("Nova gets a schema's definitions inline", async () => {
  const schema = { type: 'object', properties: { a: { $ref: '#/$defs/a' } }, $defs: { a: { type: 'string' } } };
  const { sent } = await served('messages', 'bedrock/us.amazon.nova-pro-v1:0', tools(schema));
  expect(sent.body.toolConfig.tools[0].toolSpec.inputSchema.json).toEqual(OBJECT);
});

test('deferred tools do not count towards the 128 that Chat takes', async () => {
  const deferred = Array.from({ length: 140 }, (_, i) => ({
    name: `lookup_${i}`,
    input_schema: OBJECT,
    defer_loading: true,
  }));
  const { sent } = await served('messages', 'openai/gpt-4o', { tools: [...tools(OBJECT).tools, ...deferred] });
  expect(sent.body.tools).toHaveLength(1);
});

test('thinking is replayed to Claude after the instructions change', async () => {
  const fields = { reasoning: { effort: 'high' }, store: false, include: ['reasoning.encrypted_content'] };
  const first = JSON.parse((await served('responses', OPUS, { ...fields, instructions: 'One.' })).text);
  const input = [...HELLO, ...first.output, ...HELLO];
  const { sent } = await served('responses', OPUS, { ...fields, instructions: 'Two.', input });
  expect(sent.body.thinking.block_binding).toEqual({ prefix_mismatch_behavior: 'drop_block' });
  expect(sent.headers['anthropic-beta']).toContain('thinking-binding-controls-2026-08-01');
});

test('Claude on Bedrock is not cut at 4,096 tokens', async () => {
  const { text } = await served('responses', 'bedrock/us.anthropic.claude-sonnet-5', { input: '[fake: tokens=5000]' });
  expect(JSON.parse(text)).toMatchObject({ status: 'completed', usage: { output_tokens: 5000 } });
});

test.each([
  ['/v1/messages', 'redact-thinking-2026-02-12', {}],
  ['/v1/messages/count_tokens', 'advanced-tool-use-2025-11-20', { max_tokens: undefined }],
  ['/v1/messages/count_tokens', 'web-search-2025-03-05', { max_tokens: undefined }],
])('%s at Vertex is not sent the beta %s', async (path, beta, fields) => {
  const { sent } = await served('messages', 'vertex-claude', fields, { 'anthropic-beta': beta }, path);
  expect(sent.headers['anthropic-beta'] ?? '').not.toContain(beta);
});

test("Groq's 413 for tokens per minute falls back", async () => {
  const sent = await fleet.during(async () => expect((await fleet.gateway.chat('limited')).status).toBe(200));
  expect([sent[0]!.kind, sent.at(-1)!.kind]).toEqual(['chat', 'anthropic']);
});

test.each([
  ['responses', 'response.completed'],
  ['messages', 'message_stop'],
] as const)('a stream with no finish reason is complete for a %s client', async (client, last) => {
  const { text } = await served(client, 'chat', plainRequest(client, 'chat', '[fake: finish=0]', { stream: true }));
  expect(payloads(text).at(-1).type).toBe(last);
});

test('an empty response is not cached', async () => {
  const ask = () => body(fleet.gateway.chat('cached', { messages: [{ role: 'user', content: '[fake: tokens=0]' }] }));
  expect(await fleet.during(() => ask().then(ask))).toHaveLength(2);
});

test.each([false, true])('prose in JSON mode is a 502 that is billed, with stream: %s', async (stream) => {
  const response = await fleet.gateway.chat(OPUS, { stream, response_format: { type: 'json_object' } });
  expect([response.status, (await body(response)).error.code]).toEqual([502, 'invalid_provider_answer']);
  expect((await fleet.gateway.record(response)).output_tokens).toBeGreaterThanOrEqual(16);
});
