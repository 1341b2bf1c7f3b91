import { planFor } from '../support/codec-rig';

const messages = [{ role: 'user', content: 'Hi' }];
const loop = (id: string) => [
  ...messages,
  { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'f', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: id, content: 'ok' },
];
const chat = (fields: object, place: object) => planFor('chat', 'openai', { model: 'm', messages, ...fields }, place);
const claude = (fields: object, model: string) =>
  planFor('messages', 'anthropic', { model: 'm', max_tokens: 4096, messages, ...fields }, { model });

test('a request that needs no change keeps its bytes', async () => {
  const text = JSON.stringify({ model: 'gpt-5', temperature: 1, messages: loop('call_1') }, null, 1);
  const { raw, plan } = await planFor('chat', 'openai', text, { model: 'gpt-5', rules: { callIds: 'portable' } });
  expect([raw, plan.rewritten, plan.dropped]).toEqual([text, undefined, undefined]);
});

test('the cap, sampling, effort and refused fields are fitted and named', async () => {
  const fields = { temperature: 0.2, reasoning_effort: 'xhigh', seed: 1, max_tokens: 999_999 };
  const { body, dropped } = await chat(fields, { model: 'gpt-5', rules: { droppedFields: ['seed'] } });
  expect(body).toEqual({ model: 'gpt-5', messages, reasoning_effort: 'high', max_completion_tokens: 128_000 });
  expect(dropped.sort()).toEqual(Object.keys(fields).sort());
});

test('sampling stays while the effort is none', async () => {
  expect((await chat({ temperature: 0, reasoning_effort: 'none' }, { model: 'gpt-5.1' })).body.temperature).toBe(0);
});

test.each([
  ['portable', /^call_\w{24}$/],
  ['nine-characters', /^[A-Za-z\d]{9}$/],
  ['any', /^x{41}$/],
])('a long call id under the rule %s', async (callIds, form) => {
  const { body } = await chat({ messages: loop('x'.repeat(41)) }, { rules: { callIds } });
  expect(body.messages[2].tool_call_id).toMatch(form);
  expect(body.messages).toEqual(loop(body.messages[2].tool_call_id));
});

test('a flat tool is nested, and its schema is fitted for OpenAI', async () => {
  const parameters = {
    type: 'object',
    properties: { a: { type: 'string', pattern: '\\p{L}' }, b: { type: 'object' } },
  };
  const { body } = await chat(
    { tools: [{ type: 'function', name: 'f', parameters }], tool_choice: { type: 'function', name: 'f' } },
    {},
  );
  expect(body.tools[0].function.parameters.properties).toEqual({
    a: { type: 'string', description: expect.stringContaining('p{L}') },
    b: { type: 'object', properties: {} },
  });
  expect(body.tool_choice).toEqual({ type: 'function', function: { name: 'f' } });
});

test("Codex's own items become user messages, except at OpenAI", async () => {
  const input = [
    { type: 'agent_message', author: 'worker', content: [{ type: 'input_text', text: 'Done.' }] },
    { type: 'function_call_output', call_id: null, output: 'Green.' },
  ];
  const sent = async (openaiFields: boolean) =>
    (await planFor('responses', 'responses', { model: 'm', input }, { rules: { openaiFields } })).body.input;
  expect(await sent(true)).toEqual(input);
  expect((await sent(false)).map(({ role, content }: any) => [role, content[1].text])).toEqual([
    ['user', 'Done.'],
    ['user', 'Green.'],
  ]);
});

test.each(['', '5f1c'.repeat(16), '0b1c2d3e-0000-4000-8000-123456789abc'])(
  'Claude gets no thinking signed %j',
  async (signature) => {
    const content = [
      { type: 'thinking', thinking: 'Hm.', signature },
      { type: 'text', text: 'Hi' },
    ];
    const fields = { messages: [...messages, { role: 'assistant', content }, ...messages] };
    expect((await claude(fields, 'claude-sonnet-4-5')).body.messages[1].content).toEqual(content.slice(1));
    expect((await claude(fields, 'glm-4.7')).body.messages[1].content).toEqual(content);
  },
);

test("Claude's thinking takes the form that the model accepts", async () => {
  expect((await claude({ thinking: { type: 'disabled' } }, 'claude-fable-5')).body.thinking).toBeUndefined();
  const budget = { thinking: { type: 'enabled', budget_tokens: 2000 } };
  expect((await claude(budget, 'claude-opus-4-7')).body).toMatchObject({
    thinking: { type: 'adaptive' },
    output_config: { effort: 'low' },
  });
  expect((await claude(budget, 'claude-opus-4-6')).body).toMatchObject(budget);
});
