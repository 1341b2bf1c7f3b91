import { PNG, plainRequest } from '../support/clients';
import { PROVIDERS, planFor, type ClientName, type Place, type ProviderName } from '../support/codec-rig';

const from = (client: ClientName, provider: ProviderName, fields: object, place?: Place) =>
  planFor(client, provider, plainRequest(client, 'm', 'Hi', fields), place);
const chat = (provider: ProviderName, fields: object, place?: Place) => from('chat', provider, fields, place);
const user = (content: unknown) => ({ role: 'user', content });
const object = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });
const tool = (name: string, parameters: object = object({})) => ({ type: 'function', function: { name, parameters } });
const format = (schema: object) => ({ response_format: { type: 'json_schema', json_schema: { name: 'n', schema } } });
const called = (id: string) => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name: 'f', arguments: '{}' } }],
});
const file = (filename: string, type: string) => ({
  messages: [user([{ type: 'file', file: { filename, file_data: `data:${type};base64,${btoa('a,b')}` } }])],
});
const names = (body: any): string[] => body.tools.map((item: any) => (item.function ?? item).name);
const NOT_RESPONSES = PROVIDERS.filter((provider) => provider !== 'responses');

describe('schemas', () => {
  test('a Unicode pattern moves to the description at any position', async () => {
    const schema = object({ pattern: { type: 'object', propertyNames: { pattern: '\\p{L}' } } });
    const { body, dropped } = await chat('responses', { tools: [tool('f', schema)] });
    expect(body.tools[0].parameters.properties.pattern.propertyNames).toEqual({
      description: expect.stringContaining('p{L}'),
    });
    expect(dropped).toEqual(['schema.pattern']);
  });

  test('Claude gets only the keywords that it accepts', async () => {
    const value = { type: 'string', format: 'slug', not: { const: 'x' } };
    const { body } = await chat('anthropic', format(object({ value })));
    expect(body.output_config.format.schema.properties.value).toEqual({
      type: 'string',
      description: expect.stringContaining('{"format":"slug","not":{"const":"x"}}'),
    });
  });

  test.each([
    ['#', true],
    ['#/$defs/loop', true],
    ['#/$defs/leaf', false],
  ])('a reference to %s needs the output tool: %s', async ($ref, needsTool) => {
    const $defs = { leaf: { type: 'string' }, loop: object({ next: { $ref: needsTool ? $ref : '#/$defs/leaf' } }) };
    const { body } = await chat('anthropic', format(object({ a: { $ref } }, { $defs })));
    expect(body.tools !== undefined).toBe(needsTool);
  });

  test('Gemini gets no keyword beside a reference', async () => {
    const schema = object({ a: { $ref: '#/$defs/a', title: 'A' } }, { $defs: { a: { const: 'x' } } });
    const { body } = await chat('gemini', format(schema));
    expect(body.generationConfig.responseJsonSchema).toEqual(
      object({ a: { title: 'A', anyOf: [{ $ref: '#/$defs/a' }] } }, { $defs: { a: { enum: ['x'] } } }),
    );
  });
});

describe('model rules', () => {
  const unforced = { rules: { forcedTools: false } };

  test('JSON mode is requested by an instruction and an unforced tool', async () => {
    const { body, dropped } = await chat('anthropic', { response_format: { type: 'json_object' } }, unforced);
    expect([body.tool_choice, names(body), dropped]).toEqual([undefined, ['final__json_answer'], ['response_format']]);
    expect(body.system[0].text).toContain('final__json_answer');
  });

  test("a client's forced call becomes a last instruction", async () => {
    const { body, dropped } = await chat('anthropic', { tools: [tool('f')], tool_choice: tool('f') }, unforced);
    expect([body.tool_choice, body.system, dropped]).toEqual([{ type: 'auto' }, undefined, ['tool_choice']]);
    expect(body.messages[0].content[1].text).toContain('the tool f');
  });

  test('refused fields are left out', async () => {
    const fields = { tools: [tool('f')], parallel_tool_calls: false };
    const { body, dropped } = await chat('responses', fields, { rules: { droppedFields: ['parallel_tool_calls'] } });
    expect([body.parallel_tool_calls, dropped]).toEqual([undefined, ['parallel_tool_calls']]);
  });

  test('Converse nests the effort for a model that needs it', async () => {
    const rules = { family: 'other', reasoning: 'effort', efforts: ['low'], effortField: 'reasoning' } as const;
    const { body } = await chat('bedrock', { reasoning_effort: 'low' }, { rules });
    expect(body.additionalModelRequestFields).toEqual({ reasoning: { effort: 'low' } });
  });

  test('Claude on Bedrock gets its maximum as the cap', async () => {
    const { body } = await chat('bedrock', { max_tokens: null }, { rules: { maxOutputTokens: 50_000 } });
    expect(body.inferenceConfig.maxTokens).toBe(50_000);
  });
});

describe('deferred tools', () => {
  const deferred = ['a', 'b', 'c'].map((name) => ({ name, input_schema: object({}), defer_loading: true }));

  test('are loaded by a search or a call', async () => {
    const messages = [
      user('Hi'),
      { role: 'assistant', content: [{ type: 'tool_use', id: 'x', name: 'c', input: {} }] },
      user([{ type: 'tool_result', tool_use_id: 'x', content: [{ type: 'tool_reference', tool_name: 'a' }] }]),
    ];
    const { body } = await from('messages', 'openai', { tools: [...deferred, { name: 'search' }], messages });
    expect(names(body)).toEqual(['search', 'c', 'a']);
  });

  test('are loaded up to the limit if only the provider could search', async () => {
    const tools = [{ type: 'tool_search_tool_regex_20251119', name: 'search' }, ...deferred];
    const { body, dropped } = await from('messages', 'openai', { tools }, { rules: { maxTools: 2 } });
    expect(names(body)).toEqual(['a', 'b']);
    expect(dropped).toContain('tools.deferred');
  });

  test("are loaded by Codex's search", async () => {
    const functions = ['a', 'b'].map((name) => ({ type: 'function', name, defer_loading: true }));
    const search = { call_id: 'x', execution: 'client' };
    const { body } = await from('responses', 'anthropic', {
      tools: [{ type: 'tool_search', execution: 'client' }, ...functions],
      input: [
        user('Hi'),
        { type: 'tool_search_call', ...search },
        { type: 'tool_search_output', ...search, tools: [functions[1]] },
      ],
    });
    expect(names(body)).toEqual(['tool_search', 'b']);
  });
});

describe('history', () => {
  test.each(NOT_RESPONSES)("Codex's irregular items reach %s in order", async (provider) => {
    const input = [
      user('Hi'),
      { type: 'function_call', call_id: 'x', name: 'f', arguments: '{}' },
      { type: 'function_call_output', call_id: null, name: 'notify', output: 'green' },
      { role: 'developer', content: 'later' },
      { type: 'agent_message', author: 'helper', content: [{ type: 'input_text', text: 'tidied' }] },
    ];
    const { raw } = await from('responses', provider, { input });
    expect(raw).toMatch(/Hi.*interrupted.*notify.*green.*later.*helper.*tidied/);
  });

  test('a reused id pairs with the latest call', async () => {
    const result = { role: 'tool', tool_call_id: 'x', content: 'done' };
    const { raw } = await chat('anthropic', { messages: [user('Hi'), called('x'), user('Stop'), called('x'), result] });
    expect(raw).toMatch(/interrupted.*Stop.*done/);
  });
});

describe('other shapes on the Chat route', () => {
  test("flat tools and Anthropic's blocks are read", async () => {
    const { body } = await chat('anthropic', {
      tools: [
        { type: 'function', name: 'f' },
        { type: 'custom', name: 'g' },
        { name: 'h', input_schema: object({}) },
      ],
      tool_choice: { type: 'function', name: 'f' },
      messages: [
        user('Hi'),
        { role: 'assistant', content: [{ type: 'tool_use', id: 'x', name: 'h', input: {} }] },
        user([{ type: 'tool_result', tool_use_id: 'x', content: 'done' }]),
      ],
    });
    expect([names(body), body.tool_choice]).toEqual([['f', 'g', 'h'], { type: 'tool', name: 'f' }]);
    expect(body.messages[2].content).toMatchObject([{ type: 'tool_result', tool_use_id: 'x' }]);
  });

  test('deprecated function calls pair with their results', async () => {
    const round = [
      { role: 'assistant', function_call: { name: 'f', arguments: '{}' } },
      { role: 'function', name: 'f', content: 'done' },
    ];
    const { body } = await chat('anthropic', {
      functions: [{ name: 'f' }],
      messages: [user('Hi'), ...round, ...round],
    });
    const ids = body.messages.slice(1).map(({ content: [block] }: any) => block.id ?? block.tool_use_id);
    expect([ids[1], ids[3], new Set(ids).size]).toEqual([ids[0], ids[2], 2]);
  });
});

describe('media', () => {
  test.each([
    [`data:image/png;base64,${btoa('%PDF-1.4')}`, 'document', 'application/pdf'],
    [`data:application/octet-stream;base64,${PNG}`, 'image', 'image/png'],
  ])('%s is typed by its bytes', async (url, type, media_type) => {
    const { body } = await chat('anthropic', { messages: [user([{ type: 'image_url', image_url: { url } }])] });
    expect(body.messages[0].content).toMatchObject([{ type, source: { media_type } }]);
  });

  test.each(['csv', 'doc', 'docx', 'xls', 'xlsx', 'html', 'txt', 'md'])(
    'Converse gets a %s file',
    async (extension) => {
      const { body } = await chat('bedrock', file(`a.${extension}`, 'application/octet-stream'));
      expect(body.messages[0].content[0].document.format).toBe(extension);
    },
  );

  test('Gemini is ruled out for an Office file', async () => {
    await expect(chat('gemini', file('a.doc', 'application/msword'))).rejects.toMatchObject({ kind: 'unsuited' });
  });
});
