import fc from 'fast-check';
import { CLIENTS, TOOLS, payloads, plainRequest, sdkClients } from '../support/clients';
import {
  PROVIDERS,
  answerWhole,
  cutAt,
  planFor,
  relay,
  type ClientName,
  type ProviderName,
} from '../support/codec-rig';
import { Fleet } from '../support/fleet';
import { END, chunk, completion, event, say } from '../support/wire';

const streaming = async (client: ClientName, provider: ProviderName, fields: object = {}, place?: object) =>
  (await planFor(client, provider, plainRequest(client, 'm', 'Hi', { stream: true, ...fields }), place)).plan;
const whole = async (client: ClientName, provider: ProviderName, fields: object = {}, place?: object) =>
  (await planFor(client, provider, plainRequest(client, 'm', 'Hi', fields), place)).plan;

/** What the client's SDK makes of a provider's stream. */
async function fold(client: ClientName, provider: ProviderName, stream: string, fields: object = {}) {
  const usage = client === 'chat' ? { stream_options: { include_usage: true } } : {};
  const { text, error } = relay(await streaming(client, provider, { ...usage, ...fields }), [Buffer.from(stream)]);
  if (error !== undefined) throw error;
  const fetch = () => Promise.resolve(new Response(text, { headers: { 'content-type': 'text/event-stream' } }));
  return sdkClients('http://127.0.0.1', 'key', fetch)[client]({ model: 'm', prompt: 'Hi', stream: true });
}

const call = (index: number | undefined, id: string | undefined, name: string | undefined, args: string) =>
  chunk({ tool_calls: [{ index, id, function: { name, arguments: args } }] });
const gemini = (parts: object[], finishReason?: string) => ({
  candidates: [{ content: { parts }, finishReason }],
  usageMetadata: { promptTokenCount: 5 },
});

describe('any split of the bytes', () => {
  const streams = new Map<ProviderName, Buffer>();

  beforeAll(async () => {
    const fleet = await Fleet.providersOnly();
    const args = Buffer.from(JSON.stringify({ city: 'Zürich 🌍 "北"\n' })).toString('base64url');
    const tools = Object.entries(TOOLS).map(([name, parameters]) => ({ type: 'function', name, parameters }));
    const paths = {
      openai: '/chat/completions',
      responses: '/responses',
      anthropic: '/v1/messages',
      gemini: '/v1beta/models/gemini-3-flash:streamGenerateContent?alt=sse',
      bedrock: '/model/claude/converse-stream',
    };
    for (const provider of PROVIDERS) {
      const kind = provider === 'openai' ? 'chat' : provider;
      const key = `key-of-${kind}-0123456789`;
      const request = plainRequest('responses', 'm', `[fake: calls=2 say=3 args=${args}]`, {
        stream: true,
        tools,
        reasoning: { effort: 'low' },
      });
      const { raw } = await planFor('responses', provider, request, provider === 'openai' ? { model: 'gpt-5' } : {});
      const headers =
        provider === 'gemini'
          ? { 'x-goog-api-key': key }
          : { authorization: `Bearer ${key}`, 'anthropic-version': '2023-06-01' };
      const reply = await fetch(fleet.providers[kind].base_url + paths[provider], {
        method: 'POST',
        headers: headers as any,
        body: raw,
      });
      streams.set(provider, Buffer.from(await reply.arrayBuffer()));
    }
  });

  const PAIRS = CLIENTS.flatMap((client) => PROVIDERS.map((provider) => [client, provider] as const));

  test.each(PAIRS)('gives a %s client the same events from %s', async (client, provider) => {
    const bytes = streams.get(provider)!;
    const expected = relay(await streaming(client, provider), [bytes]);
    expect(expected).toMatchObject({
      error: undefined,
      text: expect.stringContaining('Let'),
      usage: { estimated: false },
    });
    expect(relay(await streaming(client, provider), cutAt(bytes, [...bytes.keys()]))).toEqual(expected);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(), { maxLength: 20 }), async (points) => {
        expect(relay(await streaming(client, provider), cutAt(bytes, points))).toEqual(expected);
      }),
      { numRuns: 30 },
    );
  });

  test.each(PAIRS)('that stops short never gives a %s client less from %s as a success', async (client, provider) => {
    const bytes = streams.get(provider)!;
    const content = (text: string) =>
      payloads(text)
        .flatMap(
          ({ delta, choices }) =>
            delta?.partial_json ??
            (typeof delta === 'string' ? delta : (choices?.[0]?.delta.tool_calls?.[0].function.arguments ?? [])),
        )
        .join('');
    const expected = content(relay(await streaming(client, provider), [bytes]).text);
    for (let end = 0; end < bytes.length; end += 37) {
      const { text, error } = relay(await streaming(client, provider), [bytes.subarray(0, end)]);
      expect(content(text)).toBe(error === undefined ? expected : expected.slice(0, content(text).length));
      expect(error === undefined).toBe(/\[DONE\]|message_stop|response\.completed/.test(text));
    }
  });

  test('a damaged Bedrock frame is a failure, wherever the damage is', async () => {
    const bytes = streams.get('bedrock')!;
    for (let at = 0; at < bytes.length; at += 29) {
      const damaged = Buffer.from(bytes);
      damaged[at]! ^= 0x10;
      expect(relay(await streaming('chat', 'bedrock'), [damaged]).error?.code).toBe('invalid_provider_answer');
    }
  });
});

describe.each(['responses', 'messages'] as const)("Chat's tool calls reach a %s client whole", (client) => {
  test.each([
    [
      'interleaved',
      call(0, 'a', 'f', '{"x"') +
        call(1, 'b', 'g', '{"y"') +
        call(0, undefined, undefined, ':1}') +
        call(1, undefined, undefined, ':2}'),
    ],
    ['all at index 0', call(0, 'a', 'f', '{"x":1}') + call(0, 'b', 'g', '{"y":2}')],
    ['with no index and no id', call(undefined, '', 'f', '{"x":1}') + call(undefined, '', 'g', '{"y":2}')],
    ['with one id for both', call(0, 'a', 'f', '{"x":1}') + call(1, 'a', 'g', '{"y":2}')],
    ['with id and name repeated', call(0, 'a', 'f', '{"x"') + call(0, 'a', 'f', ':1}') + call(1, 'b', 'g', '{"y":2}')],
    [
      'with the name after the id',
      call(0, 'a', '', '') + call(0, undefined, 'f', '{"x":1}') + call(1, 'b', 'g', '{"y":2}'),
    ],
    [
      'with text amid them',
      call(0, 'a', 'f', '{"x"') + say('\n') + call(0, undefined, undefined, ':1}') + call(1, 'b', 'g', '{"y":2}'),
    ],
  ])('%s', async (_how, events) => {
    const { calls, finish } = await fold(client, 'openai', events + END);
    expect(calls).toMatchObject([
      { name: 'f', args: { x: 1 } },
      { name: 'g', args: { y: 2 } },
    ]);
    expect([finish, new Set(calls.map(({ id }) => id)).size, calls.every(({ id }) => id)]).toEqual([
      'tool_calls',
      2,
      true,
    ]);
  });
});

test('arguments that are not an object fail a Messages client, unless the finish says that they were cut', async () => {
  await expect(fold('messages', 'openai', call(0, 'a', 'f', '{"x":') + END)).rejects.toThrow(/not a JSON object/);
  expect((await fold('messages', 'openai', call(0, 'a', 'f', '{"x":') + chunk({}, 'length'))).finish).toBe('length');
});

test.each([
  [
    'a whole message as a chunk',
    event({ choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] }),
    { text: 'Hi' },
  ],
  [
    'a last chunk that repeats the message',
    say('Hi') + event({ choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] }),
    { text: 'Hi' },
  ],
  [
    'the old function_call',
    chunk({ function_call: { name: 'f', arguments: '{}' } }, 'function_call'),
    { calls: [{ name: 'f' }] },
  ],
  [
    'a name in pieces',
    call(0, 'a', 'get_', '') + call(0, undefined, 'weather', '') + call(0, undefined, undefined, '{}') + END,
    { calls: [{ name: 'get_weather' }] },
  ],
])('%s is understood', async (_what, stream, expected) => {
  expect(await fold('messages', 'openai', stream)).toMatchObject(expected);
});

const toolStart = (index: number) =>
  event({ type: 'content_block_start', index, content_block: { type: 'tool_use', id: `t${index}`, name: 'f' } });
test.each([
  ['openai', chunk({ tool_calls: [] }, 'tool_calls'), /has no call/],
  ['openai', chunk({ content: { text: 'Hi' } }, 'stop'), /neither text nor a list/],
  ['gemini', event(gemini([], 'NEXT_YEAR')), /NEXT_YEAR/],
  ['anthropic', toolStart(0) + toolStart(1) + event({ type: 'content_block_delta', index: 0, delta: {} }), /overlap/],
  ['anthropic', toolStart(0) + event({ type: 'message_start' }), /starts again/],
] as const)('a stream from %s that makes no sense is a failure, case %#', async (provider, stream, cause) => {
  await expect(fold('responses', provider, stream)).rejects.toThrow(cause);
});

test('an output tool that is called without arguments gives an empty object', async () => {
  const start = { type: 'content_block_start', content_block: { type: 'tool_use', name: 'final__json_answer' } };
  const stream = event(start) + event({ type: 'message_delta', delta: { stop_reason: 'tool_use' } });
  expect((await fold('chat', 'anthropic', stream, { response_format: { type: 'json_object' } })).text).toBe('{}');
});

test('two whole calls of one tool stay two, whatever their index and id', async () => {
  const { calls } = await fold('messages', 'openai', call(0, '', 'f', '{"x":1}') + call(0, '', 'f', '{"x":2}') + END);
  expect(calls.map(({ args }) => args)).toEqual([{ x: 1 }, { x: 2 }]);
});

test('an id that the conversation has used is not given out again', async () => {
  const first = await fold('messages', 'openai', call(0, 'call_0', 'f', '{}') + END);
  const messages = [{ role: 'user', content: 'Hi' }, ...first.next(['r'])];
  const second = await fold('messages', 'openai', call(0, 'call_0', 'f', '{}') + END, { messages });
  expect([first.calls[0]!.id, second.calls[0]!.id]).toEqual(['call_0', expect.stringMatching(/^call_\w{20}/)]);
});

test.each([
  ['anthropic', { type: 'content_block_start', content_block: { type: 'thinking', thinking: '' } }],
  ['responses', { type: 'response.output_item.added', item: { type: 'reasoning' } }],
] as const)("thinking that %s withholds starts the client's stream", async (provider, start) => {
  expect(relay(await streaming('chat', provider), [Buffer.from(event(start))]).text).toContain('"role":"assistant"');
});

test("a model's malformed call is billed, and is not held against its target", async () => {
  const { error, usage } = relay(await streaming('chat', 'gemini'), [
    Buffer.from(event(gemini([], 'MALFORMED_FUNCTION_CALL'))),
  ]);
  expect([error?.inconclusive, usage?.input]).toEqual([true, 5]);
});

test('a streamed output tool gives its JSON once', async () => {
  const item = { type: 'function_call', call_id: 'a', name: 'final__json_answer' };
  const events = [
    { type: 'response.output_item.added', item },
    { type: 'response.function_call_arguments.delta', delta: '{"a"' },
    { type: 'response.output_item.done', item: { ...item, arguments: '{"a":1}' } },
    { type: 'response.completed', response: {} },
  ];
  const format = { response_format: { type: 'json_schema', json_schema: { schema: { type: 'object' } } } };
  const { text } = relay(await streaming('chat', 'responses', format, { rules: { structuredOutput: 'tool' } }), [
    Buffer.from(events.map(event).join('')),
  ]);
  expect(
    payloads(text)
      .map(({ choices }) => choices[0].delta.content ?? '')
      .join(''),
  ).toBe('{"a":1}');
});

test("Bedrock's stop at a sequence is one for a Messages client", async () => {
  const answer = { output: { message: { content: [] } }, stopReason: 'stop_sequence' };
  expect(JSON.parse(answerWhole(await whole('messages', 'bedrock'), answer).text)).toMatchObject({
    stop_reason: 'stop_sequence',
    stop_sequence: null,
  });
});

test("Codex's local shell is a function, and comes back as itself", async () => {
  const tools = [{ type: 'local_shell' }];
  const { raw } = await fold('responses', 'openai', call(0, 'a', 'local_shell', '{"command":["ls"]}') + END, { tools });
  expect(raw.output).toMatchObject([
    { type: 'local_shell_call', call_id: 'a', action: { type: 'exec', command: ['ls'] } },
  ]);
  const input = [
    { role: 'user', content: 'Hi' },
    ...raw.output,
    { type: 'local_shell_call_output', id: 'a', output: 'files' },
  ];
  expect((await planFor('responses', 'openai', { model: 'm', tools, input })).body.messages.slice(1)).toMatchObject([
    { tool_calls: [{ function: { name: 'local_shell', arguments: '{"command":["ls"]}' } }] },
    { tool_call_id: 'a', content: 'files' },
  ]);
});

test('large integers in arguments reach the client', async () => {
  const answer =
    '{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","args":{\n "id": 12345678901234567890, "2": 1.0}}}]},"finishReason":"STOP"}]}';
  const ARGS = '{"id":12345678901234567890,"2":1.0}';
  expect(answerWhole(await whole('messages', 'gemini'), answer).text).toContain(`"input":${ARGS}`);
  expect(answerWhole(await whole('chat', 'gemini'), answer).text).toContain(JSON.stringify(ARGS));
});

test.each([
  ['gemini', gemini([], 'SAFETY'), 'content_filter'],
  ['gemini', gemini([], 'MAX_TOKENS'), 'length'],
  ['gemini', gemini([{ text: 'a' }], 'NEXT_YEAR'), 'stop'],
  ['gemini', gemini([], 'MALFORMED_FUNCTION_CALL'), /MALFORMED_FUNCTION_CALL/],
  ['gemini', gemini([{ text: 'a' }]), /does not say how it ended/],
  ['gemini', gemini([{ inlineData: {} }], 'STOP'), /image or audio/],
  ['gemini', { promptFeedback: { blockReason: 'SAFETY' } }, /refused the prompt/],
  ['anthropic', { content: [], stop_reason: 'refusal' }, 'content_filter'],
  ['anthropic', { content: [], stop_reason: 'model_context_window_exceeded' }, 'length'],
  ['anthropic', {}, /has no content/],
  ['bedrock', { output: { message: { content: [] } }, stopReason: 'guardrail_intervened' }, 'content_filter'],
  ['bedrock', { output: { message: { content: [] } }, stopReason: 'malformed_tool_use' }, /malformed_tool_use/],
  ['bedrock', '<html>', /not a JSON object/],
  [
    'responses',
    { status: 'incomplete', output: [], incomplete_details: { reason: 'content_filter' } },
    'content_filter',
  ],
  ['responses', { status: 'failed', output: [], error: { code: 'server_error', message: 'Broke' } }, /Broke/],
  ['responses', { status: 'queued', output: [] }, /queued/],
  ['responses', '', /is empty/],
] as const)('%s answering %j ends as %s', async (provider, answer, expected) => {
  const { text, error } = answerWhole(await whole('chat', provider), answer);
  expect(error?.message ?? JSON.parse(text).choices[0].finish_reason).toMatch(expected);
  expect(error === undefined).toBe(typeof expected === 'string');
});

test("the output tool's arguments are the response's text, without the words before them", async () => {
  const plan = await whole(
    'chat',
    'bedrock',
    { response_format: { type: 'json_object' } },
    { model: 'amazon.nova-pro-v1:0' },
  );
  const content = [
    { text: '<thinking>' },
    { toolUse: { toolUseId: 'a', name: 'final__json_answer', input: { a: 1 } } },
  ];
  const { choices } = JSON.parse(answerWhole(plan, { output: { message: { content } }, stopReason: 'tool_use' }).text);
  expect(choices[0]).toMatchObject({ finish_reason: 'stop', message: { content: '{"a":1}' } });
  expect(choices[0].message.tool_calls).toBeUndefined();
});

test("Codex's custom, namespaced and search tools come back as it offered them", async () => {
  const tools = [
    { type: 'custom', name: 'apply_patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: /.+/' } },
    {
      type: 'namespace',
      name: 'mcp.files',
      description: 'Files',
      tools: [{ type: 'function', name: 'read', parameters: { type: 'object' } }],
    },
    { type: 'tool_search', execution: 'client', parameters: { type: 'object' } },
  ];
  const { plan, body } = await planFor(
    'responses',
    'openai',
    plainRequest('responses', 'm', 'Hi', { stream: true, tools }),
  );
  const [patch, read, search] = body.tools.map((tool: any) => tool.function);
  expect(patch.description).toContain('start: /.+/');
  const stream =
    call(0, 'a', patch.name, '{"input":"*** Begin\\n') +
    call(0, undefined, undefined, '+é"}') +
    call(1, 'b', read.name, '') +
    call(2, 'c', search.name, '{"query":"x"}');
  const items = payloads(relay(plan, [Buffer.from(stream + END)]).text).flatMap(({ type, item }) =>
    type === 'response.output_item.done' ? item : [],
  );
  expect(items).toMatchObject([
    { type: 'custom_tool_call', name: 'apply_patch', input: '*** Begin\n+é' },
    { type: 'function_call', namespace: 'mcp.files', name: 'read', arguments: '{}' },
    { type: 'tool_search_call', execution: 'client', arguments: { query: 'x' } },
  ]);

  const outputs = [
    { type: 'custom_tool_call_output', call_id: 'a', output: 'done' },
    { type: 'function_call_output', call_id: 'b', output: 'text' },
    { type: 'tool_search_output', call_id: 'c', execution: 'client', tools: [{ type: 'function', name: 'found' }] },
  ];
  const next = await planFor('responses', 'openai', {
    model: 'm',
    tools,
    input: [{ role: 'user', content: 'Hi' }, ...items, ...outputs],
  });
  expect(next.body.messages[1].tool_calls.map((made: any) => made.function.name)).toEqual([
    patch.name,
    read.name,
    search.name,
  ]);
  expect(next.body.tools.at(-1).function.name).toBe('found');
});

describe('reasoning returns unchanged and in order', () => {
  const blocks = [
    { type: 'text', text: 'First. ' },
    { type: 'thinking', thinking: '', signature: 'sig/1+==' },
    { type: 'redacted_thinking', data: 'secret' },
    { type: 'text', text: 'Second.' },
    { type: 'tool_use', id: 'toolu_a', name: 'f', input: {} },
    { type: 'thinking', thinking: 'Hmm é', signature: 'sig2' },
    { type: 'tool_use', id: 'toolu_b', name: 'f', input: {} },
  ];

  test.each(['chat', 'responses'] as const)('to Claude from a %s client', async (client) => {
    const answer = JSON.parse(
      answerWhole(await whole(client, 'anthropic'), { content: blocks, stop_reason: 'tool_use' }).text,
    );
    const turns = [
      { role: 'user', content: 'Hi' },
      ...(answer.output?.map((item: any) => ({ ...item, summary: [] })) ?? [answer.choices[0].message]),
    ];
    const { body } = await planFor(client, 'anthropic', {
      model: 'm',
      [client === 'chat' ? 'messages' : 'input']: turns,
    });
    expect(body.messages[1].content).toEqual(blocks);
  });

  test('to Gemini, each signature on the part that carried it', async () => {
    const parts = [
      { text: 'Look.', thoughtSignature: 'on-text' },
      { functionCall: { id: 'a', name: 'f', args: {} }, thoughtSignature: 'on-call' },
      { functionCall: { id: 'b', name: 'f', args: {} } },
    ];
    const { message } = JSON.parse(answerWhole(await whole('chat', 'gemini'), gemini(parts, 'STOP')).text).choices[0];
    const { body } = await planFor('chat', 'gemini', {
      model: 'm',
      messages: [{ role: 'user', content: 'Hi' }, message],
    });
    expect(body.contents[1].parts).toEqual(parts);
  });

  test('to DeepSeek and OpenRouter, each in its own field', async () => {
    const detail = (fields: object) => chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
    const stream =
      chunk({ reasoning_content: 'ab' }) +
      detail({ text: 'a' }) +
      detail({ text: 'b' }) +
      detail({ signature: 's' }) +
      call(0, 'a', 'f', '{}') +
      END;
    const messages = [{ role: 'user', content: 'Hi' }, ...(await fold('messages', 'openai', stream)).next(['r'])];
    expect(
      (await planFor('messages', 'openai', { model: 'm', messages }, { model: 'deepseek-v4' })).body.messages[1],
    ).toMatchObject({
      reasoning_content: 'ab',
      reasoning_details: [{ type: 'reasoning.text', index: 0, text: 'ab', signature: 's' }],
    });
  });

  test('a seal that has been tampered with is only dropped', async () => {
    await fc.assert(
      fc.asyncProperty(fc.string(), fc.jsonValue(), async (tail, facts) => {
        const data = `sluice.1.issuer.${Buffer.from(JSON.stringify(facts)).toString('base64url')}.${tail}`;
        const messages = [
          { role: 'user', content: 'Hi' },
          { role: 'assistant', content: 'Yes', reasoning_details: [{ data }] },
        ];
        expect((await planFor('chat', 'anthropic', { model: 'm', messages })).body.messages[1].content).toEqual([
          { type: 'text', text: 'Yes' },
        ]);
      }),
    );
  });
});

test("a Messages client finds Gemini's signed text in the first and last block", async () => {
  const { raw } = await fold('messages', 'gemini', event(gemini([{ text: 'Hi', thoughtSignature: 's' }], 'STOP')), {
    thinking: { type: 'adaptive' },
  });
  expect(raw.content).toEqual([{ type: 'text', text: 'Hi' }]);
});

test('a refusal keeps its words, and a Responses item that had no deltas is not lost', async () => {
  const refused = { ...completion(null), choices: [{ message: { refusal: 'No.' }, finish_reason: 'stop' }] };
  expect(JSON.parse(answerWhole(await whole('messages', 'openai'), refused).text)).toMatchObject({
    content: [{ text: 'No.' }],
    stop_reason: 'refusal',
  });
  const output = [
    { type: 'message', content: [{ type: 'output_text', text: 'Late' }] },
    { type: 'function_call', call_id: 'a', name: 'f', arguments: '{"x":1}' },
  ];
  const folded = await fold('chat', 'responses', event({ type: 'response.completed', response: { output } }));
  expect(folded).toMatchObject({ text: 'Late', calls: [{ args: { x: 1 } }] });
});

test('a response that has to be kept is bounded', async () => {
  const flood = Array<Buffer>(20).fill(Buffer.from(say('x'.repeat(100_000))));
  expect(relay(await streaming('responses', 'openai'), flood).error?.code).toBe('response_too_large');
  expect(relay(await streaming('messages', 'openai'), [...flood, Buffer.from(END)]).error).toBeUndefined();
});
