import Anthropic from '@anthropic-ai/sdk';
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  CountTokensCommand,
  InvokeModelCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import OpenAI from 'openai';
import { FakeProvider, type SeenRequest } from '../../apps/fake-provider/src';

const KEY = 'sk-fake';
const AWS = { accessKeyId: 'AKIDFAKE', secretAccessKey: 'fake-secret' };
const TEMPORARY = { accessKeyId: 'ASIAFAKE', secretAccessKey: 'other-secret', sessionToken: 'token' };
const CLAUDE = 'us.anthropic.claude-fake-v1:0';
const SENTENCE = 'Hello from the fake provider. Each word of this answer is one token, and never changes.';
const PNG = Buffer.from('seven b').toString('base64');

const closed = (properties: object) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const WEATHER = closed({ city: { type: 'string' }, days: { type: 'integer' }, unit: { enum: ['C', 'F'] } });
const WEATHER_ARGS = { city: 'fake', days: 1, unit: 'C' };
const TOOLS = [
  { name: 'get_weather', schema: WEATHER },
  { name: 'get_time', schema: closed({}) },
];

const seen: SeenRequest[] = [];
const fake = new FakeProvider({ apiKey: KEY, awsCredentials: [AWS, TEMPORARY], onRequest: (one) => seen.push(one) });
const stranger = new FakeProvider();
let url: string;
let strangerUrl: string;

beforeAll(async () => {
  [url, strangerUrl] = await Promise.all([fake.listen(0), stranger.listen(0)]);
});
beforeEach(() => fetch(`${url}/stats`, { method: 'DELETE' }));
afterAll(() => Promise.all([fake.close(), stranger.close()]));

const openai = (origin = url) =>
  new OpenAI({ baseURL: `${origin}/v1`, apiKey: KEY, organization: null, project: null, maxRetries: 0 });
const anthropic = (origin = url) => new Anthropic({ baseURL: origin, apiKey: KEY, authToken: null, maxRetries: 0 });
// Without its own `fetch` this SDK looks for a global dispatcher, which Jest hides.
const google = (origin = url, vertexai = false) =>
  new GoogleGenAI({ apiKey: KEY, vertexai, httpOptions: { baseUrl: origin, fetch } }).models;
const bedrock = (origin = url, credentials = AWS) =>
  new BedrockRuntimeClient({
    endpoint: origin,
    region: 'us-east-1',
    credentials: { ...credentials },
    authSchemePreference: ['sigv4'],
    requestHandler: new NodeHttpHandler({ httpAgent: { keepAlive: false } }),
    defaultsMode: 'standard',
    retryMode: 'standard',
    maxAttempts: 1,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    userAgentAppId: 'test',
  });

interface Ask {
  stream?: boolean;
  tools?: boolean;
  forced?: string;
  think?: boolean;
  schema?: object;
  cap?: number;
  stop?: string;
  origin?: string;
}

interface Reply {
  text: string;
  thought: string;
  calls: { id?: string; name: string; args: unknown }[];
  finish: unknown;
  usage: unknown[];
  /** The answer as messages to replay. */
  replay: any[];
}

/** One official SDK, behind the same few questions. */
interface Client {
  name: string;
  finishes: { stop: string; length: string; calls: string };
  user(text: string, image?: string): any;
  results(results: { id?: string; name: string; text: string }[]): any[];
  send(history: any[], ask: Ask): Promise<Reply>;
}

const all = async <T>(items: AsyncIterable<T>) => {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
};
const glued = (items: any[], pick: (item: any) => string) => items.map((item) => pick(item) || '').join('');

const chat: Client = {
  name: 'chat',
  finishes: { stop: 'stop', length: 'length', calls: 'tool_calls' },
  user: (text, image) => ({
    role: 'user',
    content: image
      ? [
          { type: 'text', text },
          { type: 'image_url', image_url: { url: `data:image/png;base64,${image}` } },
        ]
      : text,
  }),
  results: (results) => results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text })),
  async send(messages, { stream, tools, forced, think, schema, cap, stop, origin }) {
    const request: any = {
      model: 'gpt',
      messages,
      tools: tools && TOOLS.map(({ name, schema }) => ({ type: 'function', function: { name, parameters: schema } })),
      tool_choice: forced && { type: 'function', function: { name: forced } },
      reasoning_effort: think && 'low',
      response_format: schema && { type: 'json_schema', json_schema: { name: 'out', schema } },
      max_completion_tokens: cap,
      stop,
    };
    const { completions } = openai(origin).chat;
    const deltas: any[] = [];
    const { choices, usage } = stream
      ? await completions
          .stream({ ...request, stream_options: { include_usage: true } })
          .on('chunk', (chunk) => deltas.push({ ...chunk.choices[0]?.delta }))
          .finalChatCompletion()
      : await completions.create(request);
    const message: any = choices[0]!.message;
    return {
      text: message.content ?? '',
      thought: glued(stream ? deltas : [message], (part) => part.reasoning_content),
      calls: (message.tool_calls ?? []).map(({ id, function: called }: any) => ({
        id,
        name: called.name,
        args: JSON.parse(called.arguments),
      })),
      finish: choices[0]!.finish_reason,
      usage: [usage!.prompt_tokens, usage!.completion_tokens],
      replay: [message],
    };
  },
};

const responses: Client = {
  name: 'responses',
  finishes: { stop: 'completed', length: 'incomplete', calls: 'completed' },
  user: (text, image) => ({
    role: 'user',
    content: [
      { type: 'input_text', text },
      ...(image ? [{ type: 'input_image', image_url: `data:image/png;base64,${image}` }] : []),
    ],
  }),
  results: (results) => results.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text })),
  async send(input, { stream, tools, forced, think, schema, cap, origin }) {
    const request: any = {
      model: 'gpt',
      input,
      store: false,
      include: ['reasoning.encrypted_content'],
      tools: tools && TOOLS.map(({ name, schema }) => ({ type: 'function', name, parameters: schema })),
      tool_choice: forced && { type: 'function', name: forced },
      reasoning: think && { effort: 'low', summary: 'auto' },
      text: schema && { format: { type: 'json_schema', name: 'out', schema } },
      max_output_tokens: cap,
    };
    const api = openai(origin).responses;
    const deltas: string[] = [];
    const { output, status, usage, output_text }: any = stream
      ? await api
          .stream(request)
          .on('response.output_text.delta', ({ delta }) => deltas.push(delta))
          .finalResponse()
      : await api.create(request);
    return {
      text: stream ? deltas.join('') : output_text,
      thought: glued(output, (item) => item.summary?.[0].text),
      calls: output
        .filter((item: any) => item.type === 'function_call')
        .map((item: any) => ({ id: item.call_id, name: item.name, args: JSON.parse(item.arguments) })),
      finish: status,
      usage: [usage.input_tokens, usage.output_tokens],
      replay: output,
    };
  },
};

const messages: Client = {
  name: 'anthropic',
  finishes: { stop: 'end_turn', length: 'max_tokens', calls: 'tool_use' },
  user: (text, data) => ({
    role: 'user',
    content: [
      { type: 'text', text },
      ...(data ? [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }] : []),
    ],
  }),
  results: (results) => [
    { role: 'user', content: results.map(({ id, text }) => ({ type: 'tool_result', tool_use_id: id, content: text })) },
  ],
  async send(history, { stream, tools, forced, think, schema, cap = 2000, stop, origin }) {
    const request: any = {
      model: 'claude',
      messages: history,
      max_tokens: cap,
      tools: tools && TOOLS.map(({ name, schema }) => ({ name, input_schema: schema })),
      tool_choice: forced && { type: 'tool', name: forced },
      thinking: think && { type: 'enabled', budget_tokens: 1024 },
      output_config: schema && { format: { type: 'json_schema', schema } },
      stop_sequences: stop && [stop],
    };
    const api = anthropic(origin).messages;
    const { content, stop_reason, usage } = await (stream ? api.stream(request).finalMessage() : api.create(request));
    return {
      text: glued(content, (block) => block.text),
      thought: glued(content, (block) => block.thinking),
      calls: content
        .filter((block) => block.type === 'tool_use')
        .map(({ id, name, input }) => ({ id, name, args: input })),
      finish: stop_reason,
      usage: [usage.input_tokens, usage.output_tokens],
      replay: [{ role: 'assistant', content }],
    };
  },
};

const gemini = (vertex: boolean): Client => ({
  name: vertex ? 'vertex' : 'gemini',
  finishes: { stop: 'STOP', length: 'MAX_TOKENS', calls: 'STOP' },
  user: (text, data) => ({
    role: 'user',
    parts: [{ text }, ...(data ? [{ inlineData: { mimeType: 'image/png', data } }] : [])],
  }),
  results: (results) => [
    {
      role: 'user',
      parts: results.map(({ name, text }) => ({ functionResponse: { name, response: { output: text } } })),
    },
  ],
  async send(contents, { stream, tools, forced, think, schema, cap, stop, origin }) {
    const functionDeclarations = TOOLS.map(({ name, schema }) => ({ name, parametersJsonSchema: schema }));
    const config: any = {
      tools: tools && [{ functionDeclarations }],
      toolConfig: forced && { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: [forced] } },
      thinkingConfig: think && { includeThoughts: true },
      responseMimeType: schema && 'application/json',
      responseJsonSchema: schema,
      maxOutputTokens: cap,
      stopSequences: stop && [stop],
    };
    const request = { model: 'gemini-3-fake', contents, config };
    const api = google(origin, vertex);
    const chunks = stream ? await all(await api.generateContentStream(request)) : [await api.generateContent(request)];
    const replay = chunks.map((chunk) => chunk.candidates![0]!.content!);
    const parts = replay.flatMap((content) => content.parts!);
    const { candidates, usageMetadata: usage } = chunks.at(-1)!;
    return {
      text: glued(parts, (part) => !part.thought && part.text),
      thought: glued(parts, (part) => part.thought && part.text),
      calls: parts.flatMap((part): any => part.functionCall ?? []),
      finish: candidates![0]!.finishReason,
      usage: [usage!.promptTokenCount, usage!.candidatesTokenCount! + (usage!.thoughtsTokenCount ?? 0)],
      replay,
    };
  },
});

/** The AWS SDK has no helper for this. */
function foldConverse(events: any[]) {
  const content = events
    .filter((event) => event.contentBlockStop)
    .map(({ contentBlockStop: { contentBlockIndex } }) => {
      const own = events
        .map((event) => Object.values<any>(event)[0])
        .filter((e) => e.contentBlockIndex === contentBlockIndex);
      const text = glued(own, ({ delta }) => delta?.text ?? delta?.reasoningContent?.text ?? delta?.toolUse?.input);
      const signature = glued(own, ({ delta }) => delta?.reasoningContent?.signature);
      if (own[0].start) return { toolUse: { ...own[0].start.toolUse, input: JSON.parse(text || '{}') } };
      return signature ? { reasoningContent: { reasoningText: { text, signature } } } : { text };
    });
  return {
    output: { message: { ...events[0].messageStart, content } },
    ...events.at(-2).messageStop,
    ...events.at(-1).metadata,
  };
}

const converse: Client = {
  name: 'bedrock',
  finishes: messages.finishes,
  user: (text, data) => ({
    role: 'user',
    content: [
      { text },
      ...(data ? [{ image: { format: 'png', source: { bytes: Buffer.from(data, 'base64') } } }] : []),
    ],
  }),
  results: (results) => [
    { role: 'user', content: results.map(({ id, text }) => ({ toolResult: { toolUseId: id, content: [{ text }] } })) },
  ],
  async send(history, { stream, tools, forced, think, schema, cap, stop, origin }) {
    const request: any = {
      modelId: CLAUDE,
      messages: history,
      inferenceConfig: { maxTokens: cap, stopSequences: stop && [stop] },
      toolConfig: tools && {
        tools: TOOLS.map(({ name, schema }) => ({ toolSpec: { name, inputSchema: { json: schema } } })),
        toolChoice: forced && { tool: { name: forced } },
      },
      additionalModelRequestFields: think && { thinking: { type: 'enabled', budget_tokens: 1024 } },
      outputConfig: schema && {
        textFormat: { type: 'json_schema', structure: { jsonSchema: { schema: JSON.stringify(schema) } } },
      },
    };
    const { output, stopReason, usage } = stream
      ? foldConverse(await all((await bedrock(origin).send(new ConverseStreamCommand(request))).stream!))
      : await bedrock(origin).send(new ConverseCommand(request));
    const { content } = output.message;
    return {
      text: glued(content, (block) => block.text),
      thought: glued(content, (block) => block.reasoningContent?.reasoningText.text),
      calls: content.flatMap(({ toolUse: use }: any) =>
        use ? { id: use.toolUseId, name: use.name, args: use.input } : [],
      ),
      finish: stopReason,
      usage: [usage.inputTokens, usage.outputTokens],
      replay: [output.message],
    };
  },
};

const CLIENTS = [chat, responses, messages, gemini(false), gemini(true), converse];

describe.each(CLIENTS.flatMap((client) => [false, true].map((stream) => ({ client, stream }))))(
  '$client.name SDK, stream $stream',
  ({ client, stream }) => {
    const ask = (text: string, options: Ask = {}) => client.send([client.user(text)], { stream, ...options });
    const answers = ({ calls }: Reply) =>
      client.results(calls.map((call) => ({ ...call, text: `${call.name} ok` })).reverse());

    test('text is answered and counted', async () => {
      const reply = await ask('Say hello.');
      expect(reply).toMatchObject({ text: SENTENCE, thought: '', finish: client.finishes.stop, usage: [6, 16] });
      expect(fake.stats).toMatchObject({ requests: 1, completed: 1, input_tokens: 6, output_tokens: 16 });
    });

    test('a cap cuts it short', async () => {
      const reply = await ask('[fake: tokens=40]', { cap: 16 });
      expect(reply).toMatchObject({ text: SENTENCE, finish: client.finishes.length });
    });

    if (client !== responses) {
      test('a stop sequence cuts it', async () => {
        expect((await ask('Hi', { stop: 'ke prov' })).text).toBe('Hello from the fa');
      });
    }

    test.each([undefined, true])('a parallel tool loop, with reasoning %s', async (think) => {
      const prompt = '[fake: calls=2 say=2]';
      const thought = think ? 'Let me think.' : '';
      const first = await ask(prompt, { tools: true, think });
      expect(first).toMatchObject({ text: 'Hello from', thought, finish: client.finishes.calls });
      expect(first.calls.map(({ name, args }) => [name, args])).toEqual([
        ['get_weather', WEATHER_ARGS],
        ['get_time', {}],
      ]);
      const history = [client.user(prompt), ...first.replay, ...answers(first)];
      expect(await client.send(history, { stream, tools: true, think })).toMatchObject({
        text: 'Results: get_weather ok | get_time ok',
        thought,
        calls: [],
      });
    });

    test('the script lasts for its turn, and no longer', async () => {
      const prompt = '[fake: tool=time tokens=1]';
      const first = await ask(prompt, { tools: true });
      const history = [client.user(prompt), ...first.replay, ...answers(first)];
      const again = await client.send(history, { stream, tools: true, forced: 'get_weather' });
      expect([first.calls, again.calls]).toMatchObject([[{ name: 'get_time' }], [{ name: 'get_weather' }]]);
      history.push(...again.replay, ...answers(again));
      history.push(...(await client.send(history, { stream, tools: true })).replay, client.user('Thanks'));
      expect(await client.send(history, { stream, tools: true })).toMatchObject({ text: SENTENCE, calls: [] });
    });

    test('scripted arguments arrive exactly', async () => {
      const args = { note: 'café 🙂\n"x"', list: [1, null] };
      const script = `[fake: calls=1 args=${Buffer.from(JSON.stringify(args)).toString('base64url')}]`;
      expect((await ask(script, { tools: true })).calls[0]!.args).toEqual(args);
    });

    if (client !== chat) {
      test("its own reasoning is accepted back, and another key's is not", async () => {
        const replay = async (origin: string) => {
          const first = await ask('Hi', { think: true, origin });
          return client.send([client.user('Hi'), ...first.replay, client.user('More')], { stream, think: true });
        };
        expect(await replay(url)).toMatchObject({
          thought: 'Let me think.',
          text: SENTENCE,
          usage: [expect.any(Number), 19],
        });
        await expect(replay(strangerUrl)).rejects.toThrow(/signature|encrypted content/);
      });
    }

    test('structured output fits the schema', async () => {
      expect(JSON.parse((await ask('Hi', { schema: WEATHER })).text)).toEqual(WEATHER_ARGS);
    });

    test('it says what image it saw', async () => {
      expect((await client.send([client.user('Look', PNG)], { stream })).text).toBe('Saw: image/png:7');
    });

    test('a scripted status and a cut are errors', async () => {
      await expect(ask('[fake: status=429]')).rejects.toThrow('The script asked for status 429.');
      await expect(ask('[fake: cut=2]')).rejects.toThrow(/terminated|aborted|Connection error/);
      expect(fake.stats).toMatchObject({ requests: 2, faulted: 2 });
    });

    if (stream) {
      test('an error in mid-stream is thrown', async () => {
        // Google's SDK reads a bare error only when it arrives by itself.
        await expect(ask('[fake: error=2]')).rejects.toThrow(/asked for an error|Incomplete JSON segment/);
        await expect(ask('[fake: error=0]')).rejects.toThrow('The script asked for an error.');
      });
    }
  },
);

test('an embedding is the same in every dialect', async () => {
  const invoke = async (modelId: string, body: object) =>
    JSON.parse(
      (await bedrock().send(new InvokeModelCommand({ modelId, body: JSON.stringify(body) }))).body.transformToString(),
    );
  const viaGoogle = async (vertex: boolean, model: string, outputDimensionality?: number) =>
    (await google(url, vertex).embedContent({ model, contents: 'text', config: { outputDimensionality } }))
      .embeddings![0]!.values;
  for (const dimensions of [undefined, 8]) {
    const { data } = await openai().embeddings.create({
      model: 'e',
      input: 'text',
      dimensions,
      encoding_format: 'float',
    });
    const cohere = { texts: ['text'], input_type: 'search_query', output_dimension: dimensions };
    expect(data[0]!.embedding).toHaveLength(dimensions ?? 1536);
    expect([
      await viaGoogle(false, 'gemini-embedding-001', dimensions),
      await viaGoogle(true, 'gemini-embedding-001', dimensions),
      await viaGoogle(true, 'gemini-embedding-2', dimensions),
      (await invoke('amazon.titan-embed-text-v2:0', { inputText: 'text', dimensions })).embedding,
      (await invoke('cohere.embed-v4:0', cohere)).embeddings[0],
      (await invoke('cohere.embed-v4:0', { ...cohere, embedding_types: ['float'] })).embeddings.float[0],
    ]).toEqual(Array(6).fill(data[0]!.embedding));
  }
});

test('every dialect counts tokens alike, and uses none', async () => {
  const text = 'Say hello.';
  const input = { converse: { messages: [converse.user(text)] } };
  expect([
    (await openai().responses.inputTokens.count({ model: 'gpt', input: text })).input_tokens,
    (await anthropic().messages.countTokens({ model: 'claude', messages: [messages.user(text)] })).input_tokens,
    (await google().countTokens({ model: 'gemini', contents: text })).totalTokens,
    (await google(url, true).countTokens({ model: 'gemini', contents: text })).totalTokens,
    (await bedrock().send(new CountTokensCommand({ modelId: CLAUDE, input }))).inputTokens,
  ]).toEqual([6, 6, 6, 6, 6]);
  expect(fake.stats).toMatchObject({ completed: 5, input_tokens: 0 });
});

test("Google's SDK lists the models", async () => {
  expect((await google().list()).page.map(({ name }) => name)).toEqual(['models/demo', 'models/demo-embed']);
});

test.each([
  [chat, /^call_[a-zA-Z\d]{24}$/],
  [responses, /^call_[a-zA-Z\d]{24}$/],
  [messages, /^toolu_[a-zA-Z\d]{24}$/],
  [converse, /^tooluse_[a-zA-Z\d]{22}$/],
])('call ids differ by call and by conversation (%#)', async (client, pattern) => {
  const replies = await Promise.all(
    ['a', 'b'].map((text) => client.send([client.user(`${text} [fake: calls=3]`)], { tools: true })),
  );
  const ids = replies.flatMap(({ calls }) => calls.map(({ id }) => id));
  expect([...new Set(ids)]).toEqual(Array(6).fill(expect.stringMatching(pattern)));
});

test('a stored response can be continued, and only at its own provider', async () => {
  const tools: any = [{ type: 'namespace', name: 'files', tools: [{ type: 'custom', name: 'apply_patch' }] }];
  const first = await openai().responses.stream({ model: 'gpt', input: '[fake: calls=1]', tools }).finalResponse();
  const call: any = first.output[0];
  expect(call).toMatchObject({ type: 'custom_tool_call', namespace: 'files', name: 'apply_patch', input: 'fake' });
  const input = [{ type: 'custom_tool_call_output' as const, call_id: call.call_id, output: 'done' }];
  const next = { model: 'gpt', previous_response_id: first.id, input };
  expect((await openai().responses.create(next)).output_text).toBe('Results: done');
  await expect(openai(strangerUrl).responses.create(next)).rejects.toMatchObject({
    status: 400,
    code: 'previous_response_not_found',
  });
});

describe('SigV4', () => {
  const hello = (modelId = CLAUDE) => new ConverseCommand({ modelId, messages: [converse.user('Hi')] });

  test('covers a session token and an ARN in the path', async () => {
    const reply = await bedrock(url, TEMPORARY).send(hello('arn:aws:bedrock:us-east-1:1:inference-profile/x'));
    expect([reply.stopReason, reply.$metadata.requestId]).toEqual([
      'end_turn',
      expect.stringMatching(/^[\da-f-]{36}$/),
    ]);
    expect(seen.at(-1)).toMatchObject({
      dialect: 'bedrock',
      url: expect.stringContaining('%3Ainference-profile%2Fx/'),
    });
  });

  test.each([
    [{ ...AWS, secretAccessKey: 'wrong' }, 'InvalidSignatureException'],
    [{ ...AWS, accessKeyId: 'AKIDOTHER' }, 'UnrecognizedClientException'],
    [{ ...TEMPORARY, sessionToken: undefined }, 'UnrecognizedClientException'],
  ])('refuses %j', async (credentials, name) => {
    await expect(bedrock(url, credentials).send(hello())).rejects.toMatchObject({ name });
  });

  test('covers the body and the path', async () => {
    await bedrock().send(hello());
    const { url: path, headers, body } = seen.at(-1)!;
    const signed = Object.entries(headers).filter(([name]) => !['host', 'connection'].includes(name));
    const resend = async (to: string, text: string) =>
      (await fetch(url + to, { method: 'POST', headers: signed as [string, string][], body: text })).status;
    expect([
      await resend(path, body),
      await resend(path, body.replace('Hi', 'Ho')),
      await resend(path.replace('%3A', ':'), body),
    ]).toEqual([200, 403, 403]);
  });
});

const VERTEX = '/v1/projects/p/locations/l/publishers';
const BEARER = { authorization: `Bearer ${KEY}` };
const GOOGLE_KEY = { 'x-goog-api-key': KEY };
const ANTHROPIC_KEY = { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' };
const HI = { role: 'user', content: 'Hi' };
const CONTENT = { parts: [{ text: 'Hi' }] };
const ON_VERTEX = { anthropic_version: 'vertex-2023-10-16', max_tokens: 100, messages: [HI] };

/** A good request for each route: its path, headers and body. */
const GOOD = {
  chat: ['/v1/chat/completions', BEARER, { model: 'm', messages: [HI] }],
  responses: ['/v1/responses', BEARER, { model: 'm', input: 'Hi' }],
  anthropic: ['/v1/messages', ANTHROPIC_KEY, { model: 'm', max_tokens: 2000, messages: [HI] }],
  claudeOnVertex: [`${VERTEX}/anthropic/models/claude@1:rawPredict`, BEARER, ON_VERTEX],
  claudeStream: [`${VERTEX}/anthropic/models/claude@1:streamRawPredict`, BEARER, { ...ON_VERTEX, stream: true }],
  claudeCount: [`${VERTEX}/anthropic/models/count-tokens:rawPredict`, BEARER, { model: 'm', messages: [HI] }],
  gemini: ['/v1beta/models/gemini-3-fake:generateContent', GOOGLE_KEY, { contents: [CONTENT] }],
  geminiStream: ['/v1beta/models/m:streamGenerateContent?alt=sse', GOOGLE_KEY, { contents: [CONTENT] }],
  batch: ['/v1beta/models/e:batchEmbedContents', GOOGLE_KEY, { requests: [{ model: 'models/e', content: CONTENT }] }],
  predict: [`${VERTEX}/google/models/e:predict`, BEARER, { instances: [{ content: 'Hi' }] }],
  predictOne: [`${VERTEX}/google/models/gemini-embedding-001:predict`, BEARER, { instances: [{ content: 'Hi' }] }],
  bedrock: ['/model/claude/converse', BEARER, { messages: [converse.user('Hi')] }],
  titan: ['/model/amazon.titan-embed/invoke', BEARER, { inputText: 'Hi' }],
  cohere: ['/model/cohere.embed/invoke', BEARER, { texts: ['Hi'], input_type: 'search_query' }],
} as const;
type Route = keyof typeof GOOD;

const post = (route: Route, fields: object = {}, headers: object = {}, only: object = GOOD[route][1]) =>
  fetch(url + GOOD[route][0], {
    method: 'POST',
    headers: { ...only, ...headers },
    body: JSON.stringify({ ...GOOD[route][2], ...fields }),
  });
const json = async (...request: Parameters<typeof post>): Promise<any> => (await post(...request)).json();

test.each(Object.keys(GOOD) as Route[])('%s answers its good request, and not without a key', async (route) => {
  expect((await post(route)).status).toBe(200);
  expect([401, 403]).toContain((await post(route, {}, {}, {})).status);
});

test.each<[Route, string | null, object, object]>([
  ['responses', 'x-request-id', { 'retry-after': '7' }, { error: { type: 'rate_limit_error' } }],
  ['anthropic', 'request-id', { 'retry-after': '7' }, { type: 'error', error: { type: 'rate_limit_error' } }],
  ['gemini', null, {}, { error: { code: 429, status: 'RESOURCE_EXHAUSTED', details: [{ retryDelay: '7s' }] } }],
  [
    'bedrock',
    'x-amzn-requestid',
    { 'x-amzn-errortype': expect.stringMatching(/^ThrottlingException:/) },
    { message: expect.any(String) },
  ],
])('%s has its own 429', async (route, idHeader, headers, body) => {
  const response = await post(route, {}, { 'x-fake': 'status=429 retry_after=7' });
  expect([response.status, Object.fromEntries(response.headers), await response.json()]).toMatchObject([
    429,
    headers,
    body,
  ]);
  expect([...response.headers.keys()].filter((name) => /request-?id/.test(name))).toEqual(idHeader ? [idHeader] : []);
});

test.each<[Route, object, RegExp]>([
  ['responses', { stream: true }, /" from".*\n\nevent: error\n.*\n\nevent: response\.failed\n.*"server_error".*\n\n$/],
  ['responses', {}, /"status":"failed","error":\{"code":"server_error"/],
  ['claudeStream', {}, /" from".*\n\nevent: error\ndata: .*"overloaded_error".*\n\n$/],
  ['geminiStream', {}, /" from".*\r\n\r\n\{\n {2}"error": /],
])('%s %j has its own error inside a 200', async (route, fields, pattern) => {
  expect(await (await post(route, fields, { 'x-fake': 'error=2' })).text()).toMatch(pattern);
});

test('a bad Gemini key is a 400', async () => {
  expect(await json('gemini', {}, { 'x-goog-api-key': 'no' })).toMatchObject({
    error: { code: 400, details: [{ reason: 'API_KEY_INVALID' }] },
  });
});

const CLAUDE_TOOLS = TOOLS.map(({ name, schema }) => ({ name, input_schema: schema }));

test('Anthropic streams arguments in fragments, and none for a call without any', async () => {
  const text = await (await post('claudeStream', { tools: CLAUDE_TOOLS }, { 'x-fake': 'calls=2' })).text();
  const fragments = (index: number) =>
    [...text.matchAll(/"index":(\d).*"partial_json":(".*")/g)]
      .filter((m) => m[1] === `${index}`)
      .map((m) => JSON.parse(m[2]!));
  expect(fragments(0).length).toBeGreaterThan(3);
  expect(fragments(1)).toEqual(['']);
});

test.each([
  [{ type: 'auto' }, 'calls=3', ['get_weather', 'get_time', 'get_weather']],
  [{ type: 'auto' }, 'calls=2 tool=time', ['get_time', 'get_time']],
  [{ type: 'auto', disable_parallel_tool_use: true }, 'calls=3', ['get_weather']],
  [{ type: 'any' }, '', ['get_weather']],
  [{ type: 'none' }, 'calls=1', ['text']],
])('the choice %j with the script "%s" gives %j', async (tool_choice, script, names) => {
  const { content } = await json('anthropic', { tools: CLAUDE_TOOLS, tool_choice }, { 'x-fake': script });
  expect(content.map((block: any) => block.name ?? block.type)).toEqual(names);
});

test.each([
  [
    [
      ['user', '[fake: tokens=1]'],
      ['user', 'A reminder'],
      ['system', 'Another'],
    ],
    'Hello',
  ],
  [
    [
      ['system', '[fake: tokens=1]'],
      ['user', 'Hi'],
      ['assistant', 'Yes'],
      ['user', 'Hi'],
    ],
    'Hello',
  ],
  [
    [
      ['system', '[fake: tokens=1]'],
      ['user', '[fake: tokens=3] [fake: tokens=2]'],
    ],
    'Hello from',
  ],
])('the script is found in %j', async (pairs, text) => {
  const reply = await json('chat', { messages: pairs.map(([role, content]) => ({ role, content })) });
  expect(reply.choices[0].message.content).toBe(text);
});

test('a schema may have references, unions and recursion', async () => {
  const node = closed({
    next: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] },
    children: { type: 'array', items: { $ref: '#/$defs/node' } },
    flags: { type: 'array', items: { type: ['null', 'boolean'] }, minItems: 2 },
    size: { allOf: [{ type: 'number', minimum: 5 }] },
  });
  const answer = async (response_format: object) =>
    (await json('chat', { response_format })).choices[0].message.content;
  const schema = { $ref: '#/$defs/node', $defs: { node } };
  expect(await answer({ type: 'json_schema', json_schema: { name: 'n', schema } })).toBe(
    '{"next":null,"children":[],"flags":[true,true],"size":5}',
  );
  expect(await answer({ type: 'json_object' })).toBe('{"answer":"fake"}');
});

test('it names PDFs and URLs', async () => {
  const content = [
    { type: 'input_file', filename: 'a.pdf', file_data: `data:application/pdf;base64,${PNG}` },
    { type: 'input_image', image_url: `${url}/never.png` },
  ];
  const { output } = await json('responses', { input: [{ role: 'user', content }] });
  expect(output[0].content[0].text).toBe(`Saw: application/pdf:7 | ${url}/never.png`);
});

const user = (...content: object[]) => ({ role: 'user', content });
const assistant = (...content: object[]) => ({ role: 'assistant', content });
const TEXT = { type: 'text', text: 'Hi' };

test.each([
  [{ context_management: {} }, /Extra inputs/],
  [{ messages: [user(TEXT, { type: 'novel' })] }, /Input tag 'novel'/],
  [{ messages: [HI, { role: 'system', content: 'Be brief' }] }, /Unexpected role "system"/],
])('Anthropic takes %j only with a beta header', async (fields, pattern) => {
  expect((await json('anthropic', fields)).error.message).toMatch(pattern);
  expect((await json('anthropic', fields, { 'anthropic-beta': 'any' })).content[0].text).toBe(SENTENCE);
});

test('Anthropic needs its version header', async () => {
  expect((await json('anthropic', {}, {}, { 'x-api-key': KEY })).error.message).toMatch(/anthropic-version/);
});

const chatCall = (id: string) => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name: 'f', arguments: '{}' } }],
});
const chatResult = (id: string) => ({ role: 'tool', tool_call_id: id, content: 'ok' });
const item = (call_id: string) => ({ type: 'function_call', call_id, name: 'f', arguments: '{}' });
const output = (call_id: string) => ({ type: 'function_call_output', call_id, output: 'ok' });
const use = (id: string) => ({ type: 'tool_use', id, name: 'f', input: {} });
const result = (id: string) => ({ type: 'tool_result', tool_use_id: id, content: 'ok' });
const toolUse = (toolUseId: string) => ({ toolUse: { toolUseId, name: 'f', input: {} } });
const toolResult = (toolUseId: string) => ({ toolResult: { toolUseId, content: [{ text: 'ok' }] } });
const spec = (name: string) => ({ tools: [{ toolSpec: { name, inputSchema: { json: { type: 'object' } } } }] });
const budget = (budget_tokens: number) => ({ thinking: { type: 'enabled', budget_tokens } });
const SAY = { text: 'Hi' };
const converseWith = (...later: object[]) => ({ toolConfig: spec('f'), messages: [user(SAY), ...later] });
const CALL = { functionCall: { name: 'f' } };
const SKIPPED = { ...CALL, thoughtSignature: 'skip_thought_signature_validator' };
const RESPONSE = { functionResponse: { name: 'f', response: { error: 'no' } } };
const geminiLoop = (calls: object[], parts: object[]) => ({
  contents: [CONTENT, { role: 'model', parts: calls }, { parts }],
});
const OPEN = closed({ inner: { type: 'object' } });

test('whitespace is let through beside other content, and not alone', async () => {
  const replies = await Promise.all([
    post('anthropic', { messages: [user({ ...TEXT, text: ' ' }, TEXT)] }),
    post('bedrock', { messages: [user({ text: ' ' }, SAY)] }),
    post('anthropic', { messages: [user({ ...TEXT, text: ' ' })] }),
    post('bedrock', { messages: [user({ text: ' ' })] }),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 400, 400]);
});

test('Gemini 3 takes the word that skips its check, on the first call only', async () => {
  const { candidates } = await json('gemini', geminiLoop([SKIPPED, CALL], [RESPONSE, RESPONSE]));
  expect(candidates[0].content.parts).toEqual([{ text: 'Results: no | no' }]);
});

test.each<[Route, RegExp, object]>([
  ['chat', /did not have response messages: a/, { messages: [HI, chatCall('a'), HI, chatResult('a')] }],
  ['chat', /must be a response to a preceding/, { messages: [HI, chatResult('a')] }],
  ['chat', /maximum length 40/, { messages: [HI, chatCall('a'.repeat(41))] }],
  ['chat', /does not match pattern/, { tools: [{ type: 'function', function: { name: 'a.b' } }] }],
  ['chat', /temperature/, { temperature: 2.1 }],
  ['chat', /not among the tools/, { tool_choice: 'required' }],

  ['responses', /No tool output found/, { input: [HI, item('a')] }],
  ['responses', /No tool call found/, { input: [HI, output('a')] }],
  ['responses', /Duplicate item/, { input: [HI, item('a'), item('a')] }],
  ['responses', /maximum length 64/, { input: [HI, item('a'.repeat(65))] }],
  ['responses', /begins with 'fc'/, { input: [HI, { ...item('a'), id: 'toolu_1' }, output('a')] }],
  ['responses', /required following item/, { input: [HI, { type: 'reasoning', summary: [] }, HI] }],
  ['responses', /could not be verified/, { input: [HI, { type: 'reasoning', summary: [], encrypted_content: 'x' }] }],
  ['responses', /Previous response/, { previous_response_id: 'resp_1' }],
  ['responses', />= 16/, { max_output_tokens: 15 }],
  ['responses', /temperature/, { temperature: -1 }],

  ['anthropic', /max_tokens: Field required/, { max_tokens: undefined }],
  ['anthropic', /without `tool_result`/, { messages: [HI, assistant(use('a'), use('b')), user(result('a'))] }],
  ['anthropic', /without `tool_result`/, { messages: [HI, assistant(use('a')), user(TEXT, result('a'))] }],
  ['anthropic', /unexpected `tool_use_id`/, { messages: [user(result('a'))] }],
  ['anthropic', /must be unique/, { messages: [HI, assistant(use('a')), user(result('a')), assistant(use('a'))] }],
  ['anthropic', /id: String should match/, { messages: [HI, assistant(use('a:1')), user(result('a:1'))] }],
  ['anthropic', /name: String should match/, { tools: [{ name: 'a b', input_schema: { type: 'object' } }] }],
  [
    'anthropic',
    /must start with a thinking/,
    { ...budget(1024), messages: [HI, assistant(use('a')), user(result('a'))] },
  ],
  [
    'anthropic',
    /Invalid `signature`/,
    { messages: [HI, assistant({ type: 'thinking', thinking: 'x', signature: '' }), HI] },
  ],
  ['anthropic', /non-empty/, { messages: [user({ type: 'text', text: '' })] }],
  ['anthropic', /temperature: range/, { temperature: 1.5 }],
  ['anthropic', /equal to 1024/, budget(1023)],
  ['anthropic', /must be greater than `thinking/, budget(2000)],
  ['anthropic', /forces tool use/, { ...budget(1024), tools: CLAUDE_TOOLS, tool_choice: { type: 'any' } }],
  ['anthropic', /may only be set to 1/, { thinking: { type: 'adaptive' }, temperature: 0.5 }],
  ['anthropic', /Found 5/, { system: Array(5).fill({ ...TEXT, cache_control: { type: 'ephemeral' } }) }],
  ['anthropic', /additionalProperties/, { output_config: { format: { type: 'json_schema', schema: OPEN } } }],
  ['anthropic', /must be a JSON object/, { tools: CLAUDE_TOOLS, system: '[fake: calls=1 args=MQ]' }],
  ['claudeOnVertex', /model: Extra inputs/, { model: 'm' }],
  ['claudeOnVertex', /anthropic_version/, { anthropic_version: undefined }],
  ['claudeCount', /model: Field required/, { model: undefined }],

  ['gemini', /Unknown name "stream"/, { stream: true }],
  ['gemini', /missing a thought_signature/, geminiLoop([CALL], [RESPONSE])],
  ['gemini', /Corrupted thought signature/, geminiLoop([{ ...CALL, thoughtSignature: 'eA==' }], [RESPONSE])],
  ['gemini', /number of function response parts/, geminiLoop([SKIPPED, CALL], [RESPONSE])],
  ['gemini', /immediately after a function call/, { contents: [{ parts: [RESPONSE] }] }],
  ['gemini', /Invalid function name/, { tools: [{ function_declarations: [{ name: '1st' }] }] }],
  ['gemini', /"additionalProperties"/, { tools: [{ functionDeclarations: [{ name: 'f', parameters: WEATHER }] }] }],
  ['gemini', /temperature/, { generationConfig: { temperature: 3 } }],
  ['batch', /at most 100/, { requests: Array(101).fill(GOOD.batch[2].requests[0]) }],
  ['predict', /251 \(exclusive/, { instances: Array(251).fill({ content: 'Hi' }) }],
  ['predictOne', /2 \(exclusive/, { instances: Array(2).fill({ content: 'Hi' }) }],

  ['bedrock', /extraneous key \[model\]/, { model: 'm' }],
  ['bedrock', /must start with a user/, { messages: [assistant(SAY), user(SAY)] }],
  ['bedrock', /must alternate/, converseWith(user(SAY))],
  ['bedrock', /is blank/, { messages: [user({ text: '' })] }],
  ['bedrock', /Expected toolResult/, converseWith(assistant(toolUse('a')), user(SAY, toolResult('a')))],
  ['bedrock', /has no toolUse/, converseWith(assistant(SAY), user(toolResult('a')))],
  ['bedrock', /duplicate Ids/, converseWith(assistant(toolUse('a'), toolUse('a')))],
  ['bedrock', /toolUseId.*pattern/, converseWith(assistant(toolUse('a|b')))],
  ['bedrock', /name.*64/, { toolConfig: spec('f'.repeat(65)) }],
  ['bedrock', /toolConfig field must be/, { messages: [user(SAY), assistant(toolUse('a')), user(toolResult('a'))] }],
  [
    'bedrock',
    /bytes, s3Location/,
    { messages: [user({ image: { format: 'png', source: { url: 'https://a.invalid' } } })] },
  ],
  ['bedrock', /temperature/, { inferenceConfig: { temperature: 1.5 } }],
  ['bedrock', /`top_k`/, { additionalModelRequestFields: { ...budget(1024), top_k: 5 } }],
  [
    'bedrock',
    /must start with a thinking/,
    { ...converseWith(assistant(toolUse('a')), user(toolResult('a'))), additionalModelRequestFields: budget(1024) },
  ],
  ['bedrock', /Found 5/, { system: [SAY, ...Array(5).fill({ cachePoint: { type: 'default' } })] }],
  [
    'bedrock',
    /additionalProperties/,
    {
      outputConfig: {
        textFormat: { type: 'json_schema', structure: { jsonSchema: { schema: JSON.stringify(OPEN) } } },
      },
    },
  ],
  ['titan', /inputText/, { inputText: ['a', 'b'] }],
  ['cohere', /at most 96/, { texts: Array(97).fill('Hi') }],
  ['cohere', /input_type/, { input_type: undefined }],
])('%s refuses with %s', async (route, pattern, fields) => {
  const response = await post(route, fields);
  const body: any = await response.json();
  expect([response.status, (body.error ?? body).message]).toEqual([400, expect.stringMatching(pattern)]);
  expect(fake.stats).toMatchObject({ requests: 1, refused: 1 });
});
