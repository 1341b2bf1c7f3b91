import { FakeProvider } from '../../apps/fake-provider/src';

const fake = new FakeProvider();
let url: string;
beforeAll(async () => (url = await fake.listen(0)));
afterAll(() => fake.close());

const HELLO = [{ role: 'user', content: 'Hello' }];
const OBJECT = { type: 'object', properties: {}, additionalProperties: false };
const OPUS = 'claude-opus-5-5';

async function post(path: string, body: object, headers: Record<string, string> = {}) {
  const response = await fetch(url + path, { method: 'POST', body: JSON.stringify(body), headers });
  return { status: response.status, text: await response.text() };
}
type Send = (model: string, fields?: object, beta?: string) => ReturnType<typeof post>;

const betas = (beta?: string): Record<string, string> => (beta === undefined ? {} : { 'anthropic-beta': beta });
const chat: Send = (model, fields) => post('/v1/chat/completions', { model, messages: HELLO, ...fields });
const responses: Send = (model, fields) => post('/v1/responses', { model, input: 'Hello', ...fields });
const claude: Send = (model, fields, beta) =>
  post(
    '/v1/messages',
    { model, messages: HELLO, max_tokens: 4096, ...fields },
    { 'anthropic-version': '2023-06-01', ...betas(beta) },
  );
const converse: Send = (model, fields) =>
  post(`/model/${model}/converse`, { messages: [{ role: 'user', content: [{ text: 'Hello' }] }], ...fields });
const invoke: Send = (model, fields) =>
  post(`/model/${model}/invoke`, {
    anthropic_version: 'bedrock-2023-05-31',
    messages: HELLO,
    max_tokens: 99,
    ...fields,
  });
const gemini: Send = (model, fields) =>
  post(`/v1beta/models/${model}:generateContent`, {
    contents: [{ role: 'user', parts: [{ text: 'Hello' }] }],
    ...fields,
  });

const forced = { tools: [{ name: 'save', input_schema: OBJECT }], tool_choice: { type: 'any' } };
const functions = (parameters: object, length = 1) => ({
  tools: Array.from({ length }, (_, i) => ({ type: 'function', function: { name: `f${i}`, parameters } })),
});
const unicode = { type: 'object', properties: { a: { type: 'string', pattern: '^\\p{L}+$' } } };
const level = (thinkingLevel: string) => ({ generationConfig: { thinkingConfig: { thinkingLevel } } });
const loop = (id: string, more: object = {}) => ({
  messages: [
    ...HELLO,
    { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'f', arguments: '{}' } }], ...more },
    { role: 'tool', tool_call_id: id, content: 'done' },
  ],
});
const toolConfig = (more: object = {}) => ({
  toolConfig: { tools: [{ toolSpec: { name: 'f', inputSchema: { json: OBJECT }, ...more } }] },
});
const converseLoop = {
  ...toolConfig(),
  messages: [
    { role: 'user', content: [{ text: 'Hello' }] },
    { role: 'assistant', content: [{ toolUse: { toolUseId: 'call_1', name: 'f', input: {} } }] },
    { role: 'user', content: [{ toolResult: { toolUseId: 'call_1', content: [] } }] },
  ],
};
const converseSchema = {
  outputConfig: { textFormat: { structure: { jsonSchema: { schema: JSON.stringify(OBJECT) } } } },
};

test.each<[string, string, string, Send, object]>([
  [OPUS, 'claude-opus-5', 'tool_choice: type', claude, forced],
  ['claude-fable-5-2', 'claude-sonnet-4-20250514', 'tool_choice: type', claude, forced],
  ['claude-sonnet-5-5', 'claude-sonnet-5', 'thinking.type.disabled', claude, { thinking: { type: 'disabled' } }],
  ['us.anthropic.claude-opus-4-8', 'us.anthropic.claude-opus-4-6', 'output_config.format', converse, converseSchema],
  ['us.anthropic.claude-fable-5', 'us.anthropic.claude-opus-4-6', 'strict', converse, toolConfig({ strict: true })],
  [
    'openai.gpt-5.6',
    'openai.gpt-oss-120b',
    'reasoning_effort',
    converse,
    { additionalModelRequestFields: { reasoning_effort: 'low' } },
  ],
  ['openai.gpt-oss-120b', 'amazon.nova-pro', 'stopSequences', converse, { inferenceConfig: { stopSequences: ['x'] } }],
  ['mistral.mistral-large-2407', 'amazon.nova-pro', 'length of 9', converse, converseLoop],
  ['mistral-large-latest', 'gpt-4o', 'length of 9', chat, loop('call_1')],
  ['gemini-3.8-flash', 'gemini-3-flash-preview', 'MINIMAL', gemini, level('minimal')],
  ['gemini-flash-latest', 'gemini-3.5-flash', 'MINIMAL', gemini, level('minimal')],
  ['gemini-3-pro-preview', 'gemini-3.1-pro-preview', 'MEDIUM', gemini, level('medium')],
  ['gpt-6.2', 'gpt-6-sol', "'none' is not supported", responses, { reasoning: { effort: 'none' } }],
  ['gpt-6-sol', 'gpt-5', "does not support 'minimal'", chat, { reasoning_effort: 'minimal' }],
  ['gpt-5', 'gpt-4o', 'max_completion_tokens', chat, { max_tokens: 99 }],
  ['gpt-5', 'gpt-5.1', 'temperature', chat, { temperature: 0.2 }],
  ['o3', 'gpt-4o', 'temperature', responses, { temperature: 0.2 }],
  ['gpt-5.6', 'gpt-4o', "'stop'", chat, { stop: ['x'] }],
  ['gpt-4o', 'demo', 'maximum length 128', chat, functions(OBJECT, 129)],
  ['gpt-4o', 'demo', "not a 'regex'", chat, functions(unicode)],
  ['gpt-5', 'demo', "not a 'regex'", responses, { tools: [{ type: 'function', name: 'f', parameters: unicode }] }],
  ['gpt-4o', 'demo', 'missing properties', chat, functions({ type: 'object' })],
  ['deepseek-flash', 'deepseek-chat', 'reasoning_content', chat, loop('call_1')],
  ['grok-4', 'grok-3', 'model: stop', chat, { stop: ['x'] }],
])('%s refuses what %s accepts: %s', async (refusing, accepting, message, send, fields) => {
  expect(await send(refusing, fields)).toEqual({ status: 400, text: expect.stringContaining(message) });
  expect(await send(accepting, fields)).toMatchObject({ status: 200 });
});

const output = (a: object, $defs?: object) => ({
  output_config: { format: { type: 'json_schema', schema: { ...OBJECT, properties: { a }, $defs } } },
});
const document = (format: string) => ({
  messages: [
    { role: 'user', content: [{ text: 'Read.' }, { document: { format, name: 'a', source: { bytes: 'YQ==' } } }] },
  ],
});
const computer = {
  tools: [{ type: 'computer_20250124', name: 'computer', display_width_px: 9, display_height_px: 9 }],
};
const tool = (type: string, name: string) => ({ tools: [{ type, name }] });
const [toA, toB] = [{ $ref: '#/$defs/a' }, { $ref: '#/$defs/b' }];

test.each<[string, Send, string, object, object]>([
  [
    'Circular',
    claude,
    OPUS,
    output(toA, { a: { items: toB }, b: { items: toA } }),
    output(toA, { a: { items: toB }, b: OBJECT }),
  ],
  ['Circular', claude, OPUS, output({ $ref: '#' }), output(OBJECT)],
  ["'not'", claude, OPUS, output({ not: {} }), output({})],
  ['minProperties', claude, OPUS, output({ ...OBJECT, minProperties: 1 }), output(OBJECT)],
  ['maxProperties', claude, OPUS, output({ ...OBJECT, maxProperties: 1 }), output(OBJECT)],
  ["'color'", claude, OPUS, output({ type: 'string', format: 'color' }), output({ type: 'string', format: 'uuid' })],
  [
    'str_replace_based_edit_tool',
    claude,
    OPUS,
    tool('text_editor_20250728', 'edit'),
    tool('memory_20250818', 'memory'),
  ],
  ['enum value set', converse, 'amazon.nova-pro', document('pptx'), document('xlsx')],
  ['maximum length 40', chat, 'gpt-4o', loop('a'.repeat(41)), loop('a'.repeat(40))],
  ['passed back', chat, 'deepseek-pro', loop('a'), loop('a', { reasoning_content: '' })],
  ['computer_20250124', invoke, OPUS, computer, { ...computer, anthropic_beta: ['computer-use-2025-01-24'] }],
  ['web_search_20250305', invoke, OPUS, tool('web_search_20250305', 'web_search'), tool('bash_20250124', 'bash')],
  ['model: Extra', invoke, OPUS, { model: OPUS }, {}],
  ['stream: Extra', invoke, OPUS, { stream: true }, {}],
  ['API version', invoke, OPUS, { anthropic_version: '2023-06-01' }, {}],
])('a request is refused with "%s" until it is fitted', async (message, send, model, unfitted, fitted) => {
  expect(await send(model, unfitted)).toEqual({ status: 400, text: expect.stringContaining(message) });
  expect(await send(model, fitted)).toMatchObject({ status: 200 });
});

test('thinking is bound to its prefix, unless the beta relaxes that', async () => {
  const thinking = { type: 'adaptive' };
  const { content } = JSON.parse((await claude(OPUS, { thinking, system: 'One.' })).text);
  const messages = [...HELLO, { role: 'assistant', content }, ...HELLO];
  const relaxed = { messages, thinking: { ...thinking, block_binding: { prefix_mismatch_behavior: 'drop_block' } } };
  expect(await claude(OPUS, { thinking, messages, system: 'One.' })).toMatchObject({ status: 200 });
  for (const change of [{ system: 'Two.' }, { system: 'One.', tools: forced.tools }]) {
    expect((await claude(OPUS, { thinking, messages, ...change })).text).toContain('bound to a different conversation');
  }
  expect((await claude(OPUS, relaxed)).text).toContain('block_binding: Extra inputs');
  expect(await claude(OPUS, relaxed, 'thinking-binding-controls-2026-08-01')).toMatchObject({ status: 200 });
});

test('Claude in Converse stops at 4,096 tokens if there is no cap', async () => {
  const { text } = await converse('us.anthropic.claude-sonnet-5', { system: [{ text: '[fake: tokens=5000]' }] });
  expect(JSON.parse(text)).toMatchObject({ stopReason: 'max_tokens', usage: { outputTokens: 4096 } });
});

test.each([
  ['redact-thinking-2026-02-12', [400, 400]],
  ['web-search-2025-03-05', [200, 400]],
  ['effort-2025-11-24', [200, 200]],
])('Vertex responds to the beta %s with %j for messages and counts', async (beta, statuses) => {
  const models = '/v1/publishers/anthropic/models';
  const body = { anthropic_version: 'vertex-2023-10-16', messages: HELLO };
  const generated = await post(`${models}/${OPUS}:rawPredict`, { ...body, max_tokens: 9 }, betas(beta));
  const counted = await post(`${models}/count-tokens:rawPredict`, { ...body, model: OPUS }, betas(beta));
  expect([generated.status, counted.status]).toEqual(statuses);
});

const scripted = (script: string, fields: object = {}) =>
  chat('demo', { messages: [{ role: 'user', content: `[fake: ${script}]` }], ...fields });

test("a request over the limit of tokens per minute gets Groq's 413", async () => {
  const { status, text } = await scripted('tpm=100', { max_tokens: 100 });
  expect([status, JSON.parse(text).error]).toMatchObject([413, { type: 'tokens', code: 'rate_limit_exceeded' }]);
  expect(await scripted('tpm=100', { max_tokens: 50 })).toMatchObject({ status: 200 });
});

test('a stream can lack its finish reason, and a response can be empty', async () => {
  const { text } = await scripted('finish=0', { stream: true, stream_options: { include_usage: true } });
  expect(text).toMatch(/"total_tokens"[^]*\[DONE\]/);
  expect(text).not.toContain('"finish_reason":"');
  expect(JSON.parse((await scripted('tokens=0')).text).choices[0].message.content).toBe('');
});

test('the next script takes over after one round of tool calls', async () => {
  const messages: object[] = [
    { role: 'user', content: `[fake: tool=f0 next=${Buffer.from('tool=f1').toString('base64url')}]` },
  ];
  const steps = [];
  for (let round = 0; round < 3; round++) {
    const { message } = JSON.parse((await chat('demo', { messages, ...functions(OBJECT, 2) })).text).choices[0];
    steps.push(message.content ?? message.tool_calls[0].function.name);
    messages.push(message, { role: 'tool', tool_call_id: message.tool_calls?.[0].id, content: `${round}` });
  }
  expect(steps).toEqual(['f0', 'f1', 'Results: 1']);
});
