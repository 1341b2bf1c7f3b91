import { PNG, plainRequest } from '../support/clients';
import { PROVIDERS, planFor, type ClientName, type Place, type ProviderName } from '../support/codec-rig';

const chat = (provider: ProviderName, fields: object, place?: Place) =>
  planFor('chat', provider, plainRequest('chat', 'm', 'Hi', fields), place);
const from = (client: ClientName, provider: ProviderName, fields: object, place?: Place) =>
  planFor(client, provider, plainRequest(client, 'm', 'Hi', fields), place);

const user = (content: unknown) => ({ role: 'user', content });
const tool = (name: string, more: object = {}) => ({
  type: 'function',
  function: { name, parameters: { type: 'object' }, ...more },
});
const calls = (...ids: string[]) => ({
  role: 'assistant',
  tool_calls: ids.map((id) => ({ id, type: 'function', function: { name: 'f', arguments: '{}' } })),
});
const result = (id: string, content: unknown = id) => ({ role: 'tool', tool_call_id: id, content });
const image = (url: string) => user([{ type: 'image_url', image_url: { url } }]);
const schemaFormat = (schema: object) => ({
  response_format: { type: 'json_schema', json_schema: { name: 'n', schema } },
});
const MARK = { cache_control: { type: 'ephemeral' } };
const NOT_CHAT = PROVIDERS.filter((provider) => provider !== 'openai');

describe('nothing is altered on the way', () => {
  const SCHEMA =
    '{"type":"object","properties":{"z":{"const":12345678901234567890},"10":{"const":1.50},"2":{"const":"a b\\" c"}}}';
  const ARGS = '{"id":12345678901234567890,"10":1.0,"2":"é"}';

  test.each(PROVIDERS.filter((provider) => provider !== 'anthropic'))(
    'large integers and key order reach %s',
    async (provider) => {
      const { raw } = await planFor(
        'messages',
        provider,
        `{"model":"m","max_tokens":99,"tools":[{"name":"f","input_schema":${SCHEMA.replaceAll(',"', ',\n "')}}],"messages":[{"role":"user","content":"Hi"},
        {"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":${ARGS}}]},
        {"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]}`,
      );
      expect(raw).toContain(SCHEMA);
      expect(raw).toContain(['gemini', 'bedrock'].includes(provider) ? ARGS : JSON.stringify(ARGS));
    },
  );

  test.each(NOT_CHAT)('a longer conversation starts with the same bytes for %s', async (provider) => {
    const messages = [{ role: 'system', content: 'S' }, user('Hi'), calls('a.1', 'b.2'), result('a.1'), result('b.2')];
    const tools = [tool('f'), tool('bad name!')];
    const [short, long] = await Promise.all(
      [messages, [...messages, calls('a.1'), result('a.1')]].map(
        async (turns) => (await chat(provider, { tools, messages: turns })).body,
      ),
    );
    const key = ['input', 'messages', 'contents'].find((name) => name in short)!;
    expect(JSON.stringify({ ...long, [key]: long[key].slice(0, short[key].length) })).toBe(JSON.stringify(short));
  });

  test('a penalty, which Gemini refuses, is named', async () => {
    expect(await chat('gemini', { presence_penalty: 1 })).toMatchObject({
      raw: expect.not.stringContaining('enalty'),
      dropped: ['presence_penalty'],
    });
  });

  test('a zero is a value', async () => {
    expect((await chat('gemini', { temperature: 0, seed: 0 })).body.generationConfig).toEqual({
      temperature: 0,
      seed: 0,
    });
  });
});

describe('history', () => {
  test('later system text stays in place, turns are merged, and results come first and in the order of their calls', async () => {
    const messages = [
      { role: 'system', content: 'A' },
      user('1'),
      user(''),
      user('2'),
      calls('a', 'b'),
      user('3'),
      result('b'),
      { role: 'developer', content: 'B' },
      result('a'),
    ];
    const { body } = await chat('anthropic', { messages });
    expect(body.system.map(({ text }: any) => text)).toEqual(['A']);
    expect(
      body.messages.map(
        ({ role, content }: any) => `${role}: ${content.map((b: any) => b.text ?? b.id ?? b.tool_use_id).join()}`,
      ),
    ).toEqual(['user: 1,2', 'assistant: a,b', 'user: a,b,3,<system-reminder>\nB\n</system-reminder>']);
  });

  test("OpenAI keeps later system text in place, and other servers get Claude Code's as the user's", async () => {
    const messages = [user('Hi'), { role: 'system', content: 'Later' }];
    const roles = async (type: string) =>
      (await from('messages', 'openai', { messages }, { type, model: 'x' })).body.messages.map(({ role }: any) => role);
    expect([await roles('openai'), await roles('vllm')]).toEqual([['user', 'system'], ['user']]);
  });

  test('ids that are invalid or repeated are rewritten, on call and result alike', async () => {
    const messages = [
      user('Hi'),
      calls('functions.f:0', 'call_0'),
      result('functions.f:0'),
      result('call_0'),
      calls('call_0'),
      result('call_0'),
    ];
    const blocks = (await chat('anthropic', { messages })).body.messages.flatMap(({ content }: any) => content);
    const ids = blocks.flatMap(({ id }: any) => id ?? []);
    expect([new Set(ids).size, ids[1], ids.join('')]).toEqual([3, 'call_0', expect.stringMatching(/^\w+$/)]);
    expect(blocks.flatMap(({ tool_use_id }: any) => tool_use_id ?? [])).toEqual(ids);
  });

  test('Mistral gets ids of nine characters, and no user turn straight after results', async () => {
    const content = [
      { type: 'tool_result', tool_use_id: 'toolu_01', content: 'r' },
      { type: 'text', text: 'More' },
    ];
    const messages = [
      user('Hi'),
      { role: 'assistant', content: [{ type: 'tool_use', id: 'toolu_01', name: 'f', input: {} }] },
      user(content),
    ];
    const { body } = await from('messages', 'openai', { messages }, { type: 'mistral', model: 'mistral-large' });
    expect(body.messages.map(({ role }: any) => role)).toEqual(['user', 'assistant', 'tool', 'assistant', 'user']);
    expect(body.messages[2].tool_call_id).toMatch(/^[a-z\d]{9}$/);
    expect(body).toMatchObject({ max_tokens: 4096 });
  });

  test("an image in a tool's result follows it, where results hold only text", async () => {
    const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
    const messages = [
      user('Hi'),
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'f', input: {} }] },
      user([
        { type: 'tool_result', tool_use_id: 'a', is_error: true, content: [{ type: 'text', text: 'Bad' }, picture] },
      ]),
    ];
    expect((await from('messages', 'openai', { messages })).body.messages.slice(2)).toEqual([
      { role: 'tool', tool_call_id: 'a', content: 'Error: Bad' },
      user([{ type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } }]),
    ]);
    expect((await from('messages', 'gemini', { messages })).body.contents[2].parts).toEqual([
      { functionResponse: { id: 'a', name: 'f', response: { error: 'Bad' } } },
      { inlineData: { mimeType: 'image/png', data: PNG } },
    ]);
  });

  test('arguments that are not JSON are shown to the model as text', async () => {
    const broken = { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'f', arguments: '{"a":' } }] };
    const { body } = await chat('anthropic', { messages: [user('Hi'), broken, result('a')] });
    expect(body.messages[1].content[0].input).toEqual({ invalid_json: '{"a":' });
  });

  test('Bedrock gets a user turn first, no blank text, and tool blocks as text when tools are forbidden', async () => {
    const messages = [{ role: 'assistant', content: 'Welcome' }, user(' '), calls('a'), result('a', 'out')];
    const { body } = await chat('bedrock', { messages, tools: [tool('f')], tool_choice: 'none' });
    expect(body.toolConfig).toBeUndefined();
    expect(body.messages.map(({ content }: any) => content[0].text)).toEqual([
      '.',
      'Welcome',
      '.',
      '[Called the tool f (a) with {}]',
      '[Result of a]\nout',
    ]);
  });

  test('the newest OpenAI models are told which of their words came before a call', async () => {
    const messages = [
      user('Hi'),
      { ...calls('a'), content: 'Looking' },
      result('a'),
      { role: 'assistant', content: 'Done' },
      user('More'),
    ];
    const { body } = await chat('responses', { messages }, { model: 'gpt-5.5' });
    expect(body.input.flatMap(({ phase }: any) => phase ?? [])).toEqual(['commentary', 'final_answer']);
  });

  test('a prefill loses its trailing space', async () => {
    const { body } = await chat('anthropic', { messages: [user('Hi'), { role: 'assistant', content: 'It is ' }] });
    expect(body.messages[1].content).toEqual([{ type: 'text', text: 'It is' }]);
  });

  test("Claude Code's request reaches a chat-only server", async () => {
    const { body, dropped } = await from(
      'messages',
      'openai',
      {
        system: [
          { type: 'text', text: 'x-anthropic-billing-header: cc_version=1' },
          { type: 'text', text: 'Rules', ...MARK },
        ],
        tools: [
          { name: 'Bash', input_schema: { type: 'object' } },
          { name: 'Old', input_schema: { type: 'object' }, defer_loading: true },
          { type: 'web_search_20250305', name: 'web_search' },
        ],
        messages: [
          user('Hi'),
          {
            role: 'system',
            content: [
              { type: 'text', text: 'Env' },
              { type: 'tool_removal', tool: { type: 'tool_reference', name: 'Old' } },
            ],
          },
        ],
        thinking: { type: 'adaptive' },
        context_management: { edits: [] },
        metadata: { user_id: 'u' },
      },
      { type: 'vllm', model: 'qwen3' },
    );
    expect(body).toEqual({
      model: 'qwen3',
      max_tokens: 4096,
      messages: [{ role: 'system', content: 'Rules' }, user('Hi\n\n<system-reminder>\nEnv\n</system-reminder>')],
      tools: [tool('Bash', { parameters: { type: 'object', properties: {} } })],
    });
    expect(dropped.sort()).toEqual([
      'cache_control',
      'context_management',
      'metadata',
      'reasoning_effort',
      'tools.web_search_20250305',
      'x-anthropic-billing-header',
    ]);
  });
});

describe('settings', () => {
  const HIGH = { reasoning_effort: 'high', temperature: 0.5 };
  test.each([
    [
      'anthropic',
      'claude-sonnet-4-5',
      HIGH,
      { max_tokens: 64_000, thinking: { type: 'enabled', budget_tokens: 16_384 } },
      ['temperature'],
    ],
    [
      'anthropic',
      'claude-sonnet-4-5',
      { ...HIGH, max_tokens: 2000 },
      { max_tokens: 2000, thinking: { budget_tokens: 1600 } },
      ['temperature'],
    ],
    ['anthropic', 'claude-sonnet-4-5', { ...HIGH, max_tokens: 1000 }, { temperature: 0.5 }, ['reasoning_effort']],
    [
      'anthropic',
      'claude-sonnet-4-5',
      { ...HIGH, tools: [tool('f')], tool_choice: 'required' },
      { tool_choice: { type: 'any' } },
      ['reasoning_effort'],
    ],
    ['anthropic', 'claude-sonnet-4-5', { temperature: 1.5, top_p: 0.9 }, { temperature: 1 }, ['top_p', 'temperature']],
    ['anthropic', 'claude-opus-4-1-20250805', { max_tokens: 99_999 }, { max_tokens: 32_000 }, ['max_tokens']],
    ['anthropic', 'claude-3-5-haiku-latest', HIGH, { max_tokens: 8192, temperature: 0.5 }, ['reasoning_effort']],
    [
      'anthropic',
      'claude-opus-4-6',
      { reasoning_effort: 'xhigh' },
      { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } },
      ['reasoning_effort'],
    ],
    [
      'anthropic',
      'claude-opus-5',
      { temperature: 0.5, reasoning_effort: 'none' },
      { max_tokens: 128_000, thinking: { type: 'disabled' } },
      ['temperature'],
    ],
    [
      'anthropic',
      'claude-sonnet-4-5',
      { tools: [tool('f')], parallel_tool_calls: false },
      { tool_choice: { type: 'auto', disable_parallel_tool_use: true } },
      [],
    ],
    [
      'bedrock',
      'us.anthropic.claude-opus-4-7',
      HIGH,
      { additionalModelRequestFields: { thinking: { type: 'adaptive' }, output_config: { effort: 'high' } } },
      ['temperature'],
    ],
    [
      'bedrock',
      'us.amazon.nova-pro-v1:0',
      { ...HIGH, stop: 'END', seed: 1 },
      { inferenceConfig: { temperature: 0.5, stopSequences: ['END'] } },
      ['reasoning_effort', 'seed'],
    ],
    [
      'gemini',
      'gemini-2.5-flash',
      { reasoning_effort: 'none' },
      { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } },
      [],
    ],
    [
      'gemini',
      'gemini-2.5-pro',
      { reasoning_effort: 'none' },
      { generationConfig: { thinkingConfig: { thinkingBudget: 512 } } },
      ['reasoning_effort'],
    ],
    [
      'gemini',
      'gemini-3-pro-preview',
      { reasoning_effort: 'medium' },
      { generationConfig: { thinkingConfig: { thinkingLevel: 'HIGH' } } },
      ['reasoning_effort'],
    ],
    [
      'responses',
      'gpt-5',
      { ...HIGH, max_tokens: 1, user: 'u' },
      { reasoning: { effort: 'high' }, max_output_tokens: 16, store: false, user: 'u' },
      ['max_tokens', 'temperature'],
    ],
    [
      'responses',
      'gpt-4.1',
      { ...HIGH, tools: [tool('f')] },
      { temperature: 0.5, tools: [{ name: 'f', strict: false }] },
      ['reasoning_effort'],
    ],
    [
      'gemini',
      'gemini-3-flash',
      { next_year: 1, 'a\r\nb': 1, user: 'u', logit_bias: {}, n: 1, frequency_penalty: 0 },
      {},
      ['next_year', 'a__b', 'user'],
    ],
  ] as const)('%s %s takes %j', async (provider, model, fields, expected, names) => {
    const { body, dropped } = await chat(provider, fields, { model });
    expect(body).toMatchObject(expected);
    expect(dropped).toEqual(names);
  });

  test('rules can be overridden', async () => {
    const { body } = await chat(
      'anthropic',
      { reasoning_effort: 'low' },
      { model: 'glm-9', rules: { reasoning: 'budget', maxOutputTokens: 5000, promptCache: 'auto' } },
    );
    expect(body).toMatchObject({
      max_tokens: 5000,
      thinking: { budget_tokens: 2048 },
      messages: [{ content: [MARK] }],
    });
  });

  test('cache markers stay where they were put', async () => {
    const fields = {
      tools: [{ ...tool('f'), ...MARK }],
      messages: [
        { role: 'system', content: [{ type: 'text', text: 'S', cache_control: { type: 'ephemeral', ttl: '1h' } }] },
        user('Hi'),
        calls('a'),
        { ...result('a'), ...MARK },
      ],
    };
    expect((await chat('anthropic', fields)).body).toMatchObject({
      tools: [MARK],
      system: [{ cache_control: { ttl: '1h' } }],
      messages: [{}, {}, { content: [{ type: 'tool_result', ...MARK }] }],
    });
    const point = { cachePoint: { type: 'default' } };
    expect((await chat('bedrock', fields)).body).toMatchObject({
      toolConfig: { tools: [{}, point] },
      system: [{ text: 'S' }, { cachePoint: { ttl: '1h' } }],
      messages: [{}, {}, { content: [{}, point] }],
    });
    expect(await chat('gemini', fields)).toMatchObject({
      raw: expect.not.stringContaining('cache'),
      dropped: ['cache_control'],
    });
  });
});

describe('schemas', () => {
  const OPEN = {
    type: 'object',
    properties: {
      minimum: { type: 'integer', minimum: 1 },
      list: { type: 'array', minItems: 2, items: { type: 'object', properties: {} } },
    },
  };

  test('Claude gets closed objects and no bounds, and the client is told', async () => {
    const { body, dropped } = await chat('anthropic', schemaFormat(OPEN));
    expect(body.output_config.format.schema).toEqual({
      type: 'object',
      properties: {
        minimum: { type: 'integer', description: expect.stringContaining('{"minimum":1}') },
        list: {
          type: 'array',
          description: expect.stringContaining('{"minItems":2}'),
          items: { type: 'object', properties: {}, additionalProperties: false },
        },
      },
      additionalProperties: false,
    });
    expect(dropped).toEqual(['schema.minimum', 'schema.minItems']);
  });

  test.each([
    [
      'anthropic',
      'claude-sonnet-4-20250514',
      schemaFormat(OPEN),
      /"tool_choice":\{"type":"tool","name":"final__json_answer"\}/,
    ],
    ['anthropic', 'claude-sonnet-4-5', { response_format: { type: 'json_object' } }, /"tool_choice":\{"type":"tool"/],
    ['gemini', 'gemini-2.5-flash', { ...schemaFormat(OPEN), tools: [tool('f')] }, /final__json_answer.*"mode":"ANY"/],
    ['gemini', 'gemini-3-flash', { ...schemaFormat(OPEN), tools: [tool('f')] }, /^(?!.*final__).*responseJsonSchema/],
  ] as const)('%s %s gets a tool only if it takes no format', async (provider, model, fields, pattern) => {
    expect((await chat(provider, fields, { model })).raw).toMatch(pattern);
  });

  test('strict mode is asked of OpenAI only for a schema that it takes', async () => {
    const strict = async (schema: object) =>
      (await from('messages', 'openai', { output_config: { format: { type: 'json_schema', schema } } })).body
        .response_format.json_schema.strict;
    expect([await strict(OPEN), await strict({ type: 'object', properties: {}, additionalProperties: false })]).toEqual(
      [false, true],
    );
  });

  test("alternatives at the root of a tool's schema are merged for Claude", async () => {
    const parameters = {
      anyOf: [{ properties: { a: { type: 'string' } } }, { properties: { b: { type: 'number' } } }],
    };
    const { body, dropped } = await chat('anthropic', {
      tools: [tool('f', { parameters }), tool('g', { parameters: undefined })],
    });
    expect(body.tools.map(({ input_schema }: any) => Object.keys(input_schema.properties))).toEqual([['a', 'b'], []]);
    expect(dropped).toEqual(['schema.anyOf']);
  });

  test('alternatives that share a property keep every value, through references too', async () => {
    const branch = (op: string, more: string) => ({
      properties: { op: { const: op }, [more]: {} },
      required: ['op', more],
    });
    const parameters = {
      $defs: { W: branch('write', 'text') },
      oneOf: [branch('read', 'path'), { $ref: '#/$defs/W' }],
    };
    expect((await chat('anthropic', { tools: [tool('f', { parameters })] })).body.tools[0].input_schema).toMatchObject({
      type: 'object',
      properties: { op: { anyOf: [{ const: 'read' }, { const: 'write' }] }, path: {}, text: {} },
      required: ['op'],
    });
  });

  test('an object with free keys is not closed, but asked for through a tool', async () => {
    const schema = { type: 'object', properties: { meta: { type: 'object' } } };
    expect((await chat('anthropic', schemaFormat(schema))).body.tools[0].input_schema).toEqual(schema);
    expect((await chat('anthropic', { tools: [tool('f', { parameters: schema, strict: true })] })).dropped).toEqual([
      'strict',
    ]);
  });

  test("a namespace's long description is not multiplied by its tools", async () => {
    const tools = Array.from({ length: 2000 }, (_, i) => ({ type: 'function', name: `f${i}` }));
    const { raw } = await from('responses', 'anthropic', {
      tools: [{ type: 'namespace', name: 'n', description: 'x'.repeat(1e6), tools }],
    });
    expect(Math.round(raw.length / 1e6)).toBe(1);
  });

  test('tool names are made portable, and stay distinct', async () => {
    const names = ['a.b', 'a_b', '1st', 'x'.repeat(100), `${'x'.repeat(99)}y`, 'ns__f'];
    const tools = [
      ...names.map((name) => ({ type: 'function', name })),
      { type: 'namespace', name: 'ns', tools: [{ type: 'function', name: 'f' }] },
    ];
    const sent = (await from('responses', 'anthropic', { tools })).body.tools.map(({ name }: any) => name);
    expect(new Set(sent).size).toBe(7);
    for (const name of sent) expect(name).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
  });
});

describe('a target is ruled out, with the cause', () => {
  test.each([
    ['chat', 'anthropic', { n: 2 }, /"n" above 1/],
    ['chat', 'anthropic', { messages: [] }, /no messages/],
    ['chat', 'anthropic', { messages: [{ role: 'User' }] }, /must be one of system/],
    ['chat', 'anthropic', { tools: [{ ...tool('f'), type: 'Function' }] }, /tools\[0\]\.type/],
    ['responses', 'anthropic', { tools: [{ type: 'Function', name: 'f' }] }, /tools\[0\]\.type/],
    [
      'chat',
      'gemini',
      { response_format: { type: 'json_schema', json_schema: { type: 'object' } } },
      /json_schema\.schema" is required/,
    ],
    ['chat', 'gemini', { logprobs: true }, /"logprobs"/],
    ['chat', 'gemini', { logit_bias: { 1: 5 } }, /"logit_bias"/],
    ['chat', 'bedrock', { messages: [image('https://example.test/a.png')] }, /fetches none/],
    ['chat', 'gemini', { messages: [image('gs://bucket/a.png')] }, /messages\[0\]\.content\[0\]\.image_url\.url/],
    ['chat', 'gemini', { messages: [image('https://storage.googleapis.com/bucket/a.png')] }, /named by its URL/],
    ['chat', 'anthropic', { messages: [image(`data:image/bmp;base64,${btoa('BM')}`)] }, /image\/bmp/],
    ['chat', 'anthropic', { messages: [user([{ type: 'file', file: { file_id: 'f' } }])] }, /file_id/],
    ['chat', 'anthropic', { messages: [user([{ type: 'hologram' }])] }, /content\[0\]\.type" \(hologram\)/],
    ['chat', 'anthropic', { messages: [user(7)] }, /"messages\[0\]\.content" must be a string or a list/],
    ['chat', 'anthropic', { messages: [null] }, /"messages\[0\]" must be an object/],
    ['chat', 'anthropic', { tools: [{ type: 'function', function: {} }] }, /"tools\[0\]\.function\.name" is required/],
    ['chat', 'anthropic', { max_tokens: -1 }, /"max_tokens" must be a whole number/],
    ['chat', 'anthropic', { tool_choice: 'required' }, /not offered/],
    ['chat', 'anthropic', { stuff: Array(500_001).fill(0) }, /limit of 500000/],
    ['chat', 'anthropic', { tools: [tool('f'.repeat(513))] }, /limit of 512/],
    ['chat', 'anthropic', { tools: Array.from({ length: 4097 }, (_, i) => tool(`f${i}`)) }, /limit of 4096/],
    ['responses', 'anthropic', { tools: [{ type: 'apply_patch' }] }, /apply_patch/],
    ['responses', 'anthropic', { previous_response_id: 'resp_1' }, /previous_response_id/],
    ['responses', 'anthropic', { input: [{ type: 'compaction', encrypted_content: 'x' }] }, /compaction/],
    ['responses', 'bedrock', { tools: [{ type: 'web_search' }], tool_choice: { type: 'web_search' } }, /web search/],
    ['messages', 'gemini', { tools: [{ type: 'bash_20250124', name: 'bash' }] }, /bash_20250124/],
    ['messages', 'gemini', { inference_geo: 'us' }, /inference_geo/],
  ] as const)('%s to %s, case %#', async (client, provider, fields, cause) => {
    await expect(from(client, provider, fields)).rejects.toMatchObject({
      kind: 'unsuited',
      status: 400,
      message: expect.stringMatching(cause),
    });
  });

  test.each([['claude-opus-4-6', { messages: [user('Hi'), { role: 'assistant', content: 'It' }] }, /last turn/]])(
    'by the rules of %s',
    async (model, fields, cause) => {
      await expect(chat('anthropic', fields, { model })).rejects.toThrow(cause);
    },
  );
});
