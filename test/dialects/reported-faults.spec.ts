import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { plainRequest, ROUTES } from '../support/clients';
import { AWS_KEYS, PRICE } from '../support/fleet';
import { Gateway, HELLO } from '../support/gateway';
import { listen } from '../support/upstream';
import { completion, failure, json } from '../support/wire';

// Each case comes from a public bug report against another gateway or agent. The provider refuses what the report says.

type Client = keyof typeof ROUTES;
type Refuses = (body: any, raw: string) => unknown;

const usage = { input_tokens: 1, output_tokens: 1, inputTokens: 1, outputTokens: 1 };
const said = { role: 'assistant', content: [{ type: 'text', text: 'Hi' }] };
const RESPONSES: [RegExp, object][] = [
  [/completions/, completion('Hi')],
  [/responses/, { id: 'resp_1', object: 'response', status: 'completed', output: [], usage }],
  [/messages/, { id: 'msg_1', type: 'message', ...said, stop_reason: 'end_turn', usage }],
  [/converse/, { output: { message: said }, stopReason: 'end_turn', usage }],
  [/generateContent/, { candidates: [{ content: { parts: [{ text: 'Hi' }] }, finishReason: 'STOP' }] }],
];

let gateway: Gateway;
let refuses: Refuses;
let seen: string[];

beforeAll(async () => {
  const server = createServer((request, response) => {
    void readText(request).then((raw) => {
      seen.push(raw);
      if (refuses(JSON.parse(raw), raw)) json(response, failure('The request is refused.'), 400);
      else json(response, RESPONSES.find(([path]) => path.test(request.url!))![1]);
    });
  });
  const base_url = `http://127.0.0.1:${await listen(server)}`;
  const keyed = (type: string, more = {}) => ({ type, base_url, api_key: 'key-for-tests-0123456789', ...more });
  const providers = {
    ...Object.fromEntries(['anthropic', 'gemini', 'deepseek'].map((type) => [type, keyed(type)])),
    xai: keyed('xai', { api: 'chat' }),
    chat: keyed('openai', { api: 'chat' }),
    responses: keyed('openai', { api: 'responses' }),
    other: keyed('openai-compatible'),
    'other-responses': keyed('openai-compatible', { api: 'responses' }),
    vertex: { type: 'vertex', base_url, project: 'acme', headers: { authorization: 'Bearer for-tests-0123456789' } },
    bedrock: {
      type: 'bedrock',
      base_url,
      region: 'us-east-1',
      access_key_id: AWS_KEYS.accessKeyId,
      secret_access_key: AWS_KEYS.secretAccessKey,
    },
  };
  const models = Object.keys(providers).map((provider) => [
    `${provider}/*`,
    { targets: [{ provider, model: '*', price: PRICE }] },
  ]);
  gateway = await Gateway.start({ config: { providers, models: Object.fromEntries(models) } });
});

function send(client: Client, model: string, fields: object, refusal: Refuses) {
  [refuses, seen] = [refusal, []];
  return gateway.send(ROUTES[client], plainRequest(client, model, 'Hello', fields));
}

/** Checks that a request is served at the first attempt, and returns what the provider was sent. */
async function served(client: Client, model: string, fields: object, refusal: Refuses) {
  const response = await send(client, model, fields, refusal);
  const outcome = { status: response.status, attempts: seen.length, text: await response.text() };
  expect(outcome).toMatchObject({ status: 200, attempts: 1 });
  return { raw: seen[0]!, body: JSON.parse(seen[0]!), dropped: response.headers.get('x-sluice-dropped') };
}

const has =
  (refused: RegExp): Refuses =>
  (_body, raw) =>
    refused.test(raw);

function tool(client: Client, schema: object = { type: 'object', properties: {} }) {
  const tools = {
    chat: { type: 'function', function: { name: 'read', parameters: schema } },
    responses: { type: 'function', name: 'read', parameters: schema },
    messages: { name: 'read', input_schema: schema },
  };
  return { tools: [tools[client]] };
}

function schemaIn({ tools, toolConfig }: any) {
  const [first] = tools ?? toolConfig.tools;
  return first.input_schema ?? first.toolSpec?.inputSchema.json ?? (first.function ?? first).parameters;
}

const CLAUDE = 'anthropic/claude-opus-4-8';
const BEDROCK_CLAUDE = 'bedrock/us.anthropic.claude-opus-4-8';
const STRING = { type: 'string' };
const USE = { type: 'tool_use', id: 't1', name: 'read', input: { path: 'a' } };
const RESULT = { type: 'tool_result', tool_use_id: 't1', content: 'ok' };
const CHAT_CALL = { id: 't1', type: 'function', function: { name: 'read', arguments: '{"path":"a"}' } };
const CALL = { type: 'function_call', call_id: 't1', name: 'read', arguments: '{}' };
const OUTPUT = { type: 'function_call_output', call_id: 't1', output: 'ok' };
const image = (data: string) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } });
const PNG = image('iVBORw0KGgo=');
const afterUse = (...content: object[]) => ({
  messages: [...HELLO, { role: 'assistant', content: [USE] }, { role: 'user', content }],
});

describe('router-for-me/CLIProxyAPI#5607: Gemini on Vertex takes nothing else in a turn of results', () => {
  test.each([
    ['text', [RESULT, { type: 'text', text: 'Go on.' }], 'text'],
    ['an image in the result', [{ ...RESULT, content: [PNG] }], 'inlineData'],
  ])('%s', async (_name, content, kind) => {
    const isMixed = ({ parts }: any) => new Set(parts.map((part: any) => 'functionResponse' in part)).size > 1;
    const fields = { ...tool('messages'), ...afterUse(...content) };
    const { body } = await served('messages', 'vertex/gemini-3.8-flash', fields, (sent) => sent.contents.some(isMixed));
    expect(body.contents.at(-1)).toEqual({ role: 'user', parts: [{ [kind]: expect.anything() }] });
  });
});

describe('anomalyco/opencode#45359: newer Gemini takes no final model turn', () => {
  const fields = { messages: [...HELLO, { role: 'assistant', content: 'Step limit reached. Summarize.' }] };

  test.each(['gemini/gemini-3.7-flash', 'gemini/gemini-3.5-flash-lite', 'vertex/gemini-4-neon'])(
    '%s',
    async (model) => {
      const { raw, dropped } = await served('chat', model, fields, (sent) => sent.contents.at(-1).role === 'model');
      expect([raw, dropped]).toEqual([expect.stringContaining('Step limit'), 'prefill']);
    },
  );

  test.each(['gemini/gemini-3.5-flash', 'gemini/gemini-2.5-flash'])('%s keeps the prefill', async (model) => {
    expect((await served('chat', model, fields, () => false)).body.contents.at(-1).role).toBe('model');
  });
});

describe("MetaFARS/codex-relay#60: a subagent's task is in an encrypted_content part", () => {
  const task = (encrypted_content: string) => ({
    input: [
      {
        type: 'agent_message',
        author: '/root',
        recipient: '/root/list_files',
        content: [
          { type: 'input_text', text: 'Message Type: NEW_TASK\nTask name: /root/list_files\nPayload:\n' },
          { type: 'encrypted_content', encrypted_content },
        ],
      },
    ],
  });

  test.each(['other/m', 'other-responses/m', 'responses/gpt-5.6'])('plain text reaches %s', async (model) => {
    const { raw } = await served('responses', model, task('List the files.'), has(/encrypted_content/));
    expect(raw).toContain('List the files.');
  });

  test.each(['other/m', 'other-responses/m'])('%s is not given a task that it cannot read', async (model) => {
    expect([(await send('responses', model, task('gAAAAAbc'), () => false)).status, seen]).toEqual([400, []]);
  });

  test('ciphertext reaches OpenAI', async () => {
    const { body } = await served('responses', 'responses/gpt-5.6', task('gAAAAAbc'), () => false);
    expect(body.input).toEqual(task('gAAAAAbc').input);
  });
});

describe("lidge-jun/opencodex#122: a tool's schema has nested unions at its root", () => {
  const branch = (name: string) => ({
    type: 'object',
    properties: { mode: STRING, [name]: STRING },
    required: ['mode', name],
  });
  const schema = {
    oneOf: [branch('id'), { $ref: '#/$defs/more' }, { type: 'null' }],
    $defs: { more: { oneOf: [branch('name'), branch('cron'), { $ref: '#/$defs/more' }] } },
  };

  test.each<[Client, string]>([
    ['responses', 'xai/grok-4.5'],
    ['responses', CLAUDE],
    ['chat', 'xai/grok-4.5'],
    ['chat', 'deepseek/deepseek-flash'],
    ['responses', 'responses/gpt-5.6'],
    ['messages', CLAUDE],
  ])('%s to %s', async (client, model) => {
    const isRefused: Refuses = (sent) => schemaIn(sent).type !== 'object' || schemaIn(sent).oneOf;
    const { properties, required } = schemaIn((await served(client, model, tool(client, schema), isRefused)).body);
    expect([Object.keys(properties).sort(), required]).toEqual([['cron', 'id', 'mode', 'name'], ['mode']]);
  });

  test('an unknown server gets the schema as it is', async () => {
    expect(schemaIn((await served('chat', 'other/m', tool('chat', schema), () => false)).body)).toEqual(schema);
  });
});

describe('router-for-me/CLIProxyAPI#5316: Kimi takes no type beside $ref or anyOf', () => {
  const schema = {
    type: 'object',
    properties: {
      id: { $ref: '#/$defs/b' },
      same: { $ref: '#/properties/id' },
      either: { type: 'string', anyOf: [{ minLength: 2 }, { enum: ['a'] }] },
      tree: { $ref: '#/$defs/tree' },
    },
    $defs: {
      a: STRING,
      b: { $ref: '#/$defs/a', type: 'string', minLength: 1 },
      tree: { type: 'object', properties: { child: { $ref: '#/$defs/tree', type: 'object' } } },
    },
  };
  const isRefused = (node: any): boolean =>
    typeof node === 'object' &&
    ((node.type && (node.$ref || node.anyOf)) ||
      (node.$ref && !node.$ref.startsWith('#/$defs/')) ||
      Object.values(node).some(isRefused));

  test.each<Client>(['responses', 'chat'])('from %s', async (client) => {
    const { body } = await served(client, 'other/kimi-k3', tool(client, schema), (sent) => isRefused(schemaIn(sent)));
    const { properties, $defs } = schemaIn(body);
    expect($defs.b).toEqual({ type: 'string', minLength: 1 });
    expect($defs[properties.same.$ref.slice('#/$defs/'.length)]).toEqual({ $ref: '#/$defs/b' });
    expect(properties.either.anyOf).toEqual([
      { type: 'string', minLength: 2 },
      { type: 'string', enum: ['a'] },
    ]);
  });
});

describe('tombii/better-ccflare#357: OpenAI takes no lookaround in a pattern', () => {
  const kept = { type: 'string', pattern: '^(?:a|(?<b>b))\\(?=$' };
  const to = { type: 'array', items: { type: 'string', pattern: '^(?!\\.).+@.+$' } };
  const schema = { type: 'object', properties: { to, pattern: kept } };
  const refusal = has(/"pattern":"\^\(\?!/);

  test.each<[Client, string]>([
    ['messages', 'responses/gpt-5.6'],
    ['responses', 'responses/gpt-5.6'],
    ['chat', 'chat/gpt-4o'],
  ])('a tool from %s to %s', async (client, model) => {
    const { body, dropped } = await served(client, model, tool(client, schema), refusal);
    expect([schemaIn(body).properties.pattern, dropped]).toEqual([kept, 'schema.pattern']);
  });

  test.each<[Client, string, object]>([
    ['messages', 'chat/gpt-4o', { output_config: { format: { type: 'json_schema', schema } } }],
    ['chat', 'chat/gpt-4o', { response_format: { type: 'json_schema', json_schema: { name: 'a', schema } } }],
    ['responses', 'responses/gpt-5.6', { text: { format: { type: 'json_schema', name: 'a', schema } } }],
  ])('an output schema from %s to %s', async (client, model, fields) => {
    expect((await served(client, model, fields, refusal)).dropped).toContain('schema.pattern');
  });
});

describe("BerriAI/litellm#24900: an image's declared type differs from its bytes", () => {
  const JPEG = '/9j/4AAQSkZJRgABAQ==';
  const content = [{ type: 'image_url', image_url: { url: `data:image/png;base64,${JPEG}` } }];

  test.each<[Client, string, object]>([
    ['chat', CLAUDE, { messages: [{ role: 'user', content }] }],
    ['chat', BEDROCK_CLAUDE, { messages: [{ role: 'user', content }] }],
    ['chat', 'other/claude-opus-4-8', { messages: [{ role: 'user', content }] }],
    ['messages', CLAUDE, afterUse({ ...RESULT, content: [image(JPEG)] })],
  ])('%s to %s', async (client, model, fields) => {
    expect((await served(client, model, fields, has(/png/))).raw).toContain('jpeg');
  });
});

describe('can1357/oh-my-pi#12809: Claude takes only text in an error result', () => {
  const failed = { ...RESULT, is_error: true, content: [{ type: 'text', text: 'threw' }, PNG] };

  test.each<[Client, string]>([
    ['messages', BEDROCK_CLAUDE],
    ['messages', CLAUDE],
    ['chat', CLAUDE],
  ])('%s to %s', async (client, model) => {
    const { body } = await served(client, model, { ...tool(client), ...afterUse(failed) }, (sent) =>
      JSON.stringify(sent.messages.at(-1).content[0]).includes('image'),
    );
    expect(body.messages.at(-1).content.map((block: object) => JSON.stringify(block))).toEqual([
      expect.stringMatching(/threw.*error|error.*threw/),
      expect.stringContaining(PNG.source.data),
    ]);
  });
});

describe('tingly-dev/tingly-box#1752: an interrupted call has no result', () => {
  const next = { role: 'user', content: 'Never mind.' };
  const histories = {
    responses: { input: [...HELLO, CALL, next] },
    chat: { messages: [...HELLO, { role: 'assistant', content: null, tool_calls: [CHAT_CALL] }, next] },
    messages: { messages: [...HELLO, { role: 'assistant', content: [USE] }, next] },
  };

  test.each<[Client, string]>([
    ['responses', 'deepseek/deepseek-chat'],
    ['chat', 'deepseek/deepseek-chat'],
    ['responses', 'responses/gpt-5.6'],
    ['messages', CLAUDE],
  ])('%s to %s', async (client, model) => {
    const lacksResult: Refuses = (_body, raw) => !/"t1".*"t1".*Never mind/.test(raw);
    const { dropped } = await served(client, model, { ...tool(client), ...histories[client] }, lacksResult);
    expect(dropped).toBe('missing_tool_result');
  });
});

test.each(['us', 'global'])(
  'NousResearch/hermes-agent#111043: Grok on Bedrock (%s) takes no sampling',
  async (area) => {
    const fields = { temperature: 1, top_p: 0.9 };
    const { dropped } = await served('chat', `bedrock/${area}.xai.grok-4.6`, fields, has(/temperature|topP/));
    expect(dropped).toBe('temperature, top_p');
  },
);

describe("BerriAI/litellm#21380: Cursor sends Anthropic's blocks on the Chat route", () => {
  const blocks = has(/"tool_use"|"tool_result"|input_schema|"source"/);

  test('a Chat provider gets calls and results', async () => {
    const fields = { ...tool('messages'), ...afterUse(RESULT, PNG) };
    const { body } = await served('chat', 'chat/gpt-4o', fields, blocks);
    expect(body.tools).toEqual(tool('chat').tools);
    expect(body.messages.slice(1)).toEqual([
      { role: 'assistant', content: null, tool_calls: [CHAT_CALL] },
      { role: 'tool', tool_call_id: 't1', content: 'ok' },
      { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } }] },
    ]);
  });

  test('Claude gets the blocks', async () => {
    const { body } = await served('chat', CLAUDE, { ...tool('chat'), ...afterUse(RESULT) }, () => false);
    expect(body.messages.slice(1)).toMatchObject([{ content: [USE] }, { content: [{ tool_use_id: 't1' }] }]);
  });

  test.each([CLAUDE, 'chat/gpt-4o'])('BerriAI/litellm#23510: a call in both forms reaches %s once', async (model) => {
    const both = { role: 'assistant', content: [USE], tool_calls: [CHAT_CALL] };
    const messages = [...HELLO, both, { role: 'tool', tool_call_id: 't1', content: 'ok' }];
    expect((await served('chat', model, { messages }, () => false)).raw.match(/"read"/g)).toHaveLength(1);
  });
});

describe('decolua/9router#1210, farion1231/cc-switch#3219: a turn of calls needs reasoning_content', () => {
  const result = { role: 'tool', tool_call_id: 't1', content: 'ok' };
  const loops = {
    responses: { input: [...HELLO, CALL, OUTPUT] },
    chat: { messages: [...HELLO, { role: 'assistant', tool_calls: [CHAT_CALL] }, result] },
  };

  test.each([
    ['responses', 'other/mimo-v2.5'],
    ['responses', 'other/kimi-for-coding'],
    ['responses', 'other/kimi-k3'],
    ['chat', 'other/mimo-v2.5'],
    ['chat', 'deepseek/deepseek-flash'],
  ] as const)('%s to %s', async (client, model) => {
    const { body } = await served(client, model, loops[client], (sent) => !('reasoning_content' in sent.messages[1]));
    expect(body.messages[1].tool_calls).toHaveLength(1);
  });
});

describe("ltmoerdani/opencode-copilot-chat#45: Kimi's sampling is fixed", () => {
  const fields = { temperature: 0.2, top_p: 1 };

  test.each<Client>(['chat', 'messages'])('from %s', async (client) => {
    const { dropped } = await served(client, 'other/kimi-k2.7-code', fields, has(/temperature|top_p/));
    expect(dropped).toBe('temperature, top_p');
  });

  test('the open weights at another server keep their sampling', async () => {
    expect((await served('chat', 'other/moonshotai/Kimi-K2.6', fields, () => false)).body).toMatchObject(fields);
  });
});

test("BigPizzaV3/CodexPlusPlus#1796: OpenAI takes no other server's item ids", async () => {
  const own = { type: 'message', id: 'msg_1', role: 'assistant', content: [] };
  const reasoning = { type: 'reasoning', id: 'item_1', summary: [] };
  const input = [...HELLO, own, reasoning, { ...CALL, id: 'item_c270d5511c7129adc7475632' }, OUTPUT];
  const { body } = await served('responses', 'responses/gpt-5.6', { input }, has(/"item_/));
  expect(body.input).toEqual([...HELLO, own, CALL, OUTPUT]);
});

describe("decocms/studio#6874: Claude restricts the names of a tool's properties", () => {
  const schema = { type: 'object', properties: { 'filter[id]': STRING, page: STRING }, required: ['filter[id]'] };

  test.each<[Client, string]>([
    ['chat', CLAUDE],
    ['chat', BEDROCK_CLAUDE],
    ['messages', CLAUDE],
  ])('%s to %s', async (client, model) => {
    const { body } = await served(client, model, tool(client, schema), (sent) =>
      Object.keys(schemaIn(sent).properties).some((name) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(name)),
    );
    expect(schemaIn(body)).toMatchObject({
      properties: { page: STRING },
      patternProperties: { '^filter\\[id\\]$': STRING },
      required: ['filter[id]'],
    });
  });
});
