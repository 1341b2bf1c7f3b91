import { createServer, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { CITY, CLIENTS, PNG, TOOLS } from '../support/clients';
import { bearer } from '../support/deployment';
import { ECHO, Guarded, NATIVE, calling } from '../support/guarded';
import { API_KEY, EMAIL } from '../support/sensitive';
import { listen, status } from '../support/upstream';
import { eventually } from '../support/wait';

const CAPTURE = { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'SPAN_ONLY' };
const MAX_SIZE = 2048;
const ARGS = { city: 'Oslo', people: 2 };

/** An OTLP receiver over HTTP, which can refuse what it gets or hold its responses. */
class Receiver {
  readonly posts: { url: string; headers: any; body: Buffer }[] = [];
  readonly held: ServerResponse[] = [];
  state: 'up' | 'down' | 'hung' = 'up';
  url = '';

  static async start() {
    const receiver = new Receiver();
    const server = createServer((request, response) => {
      void buffer(request).then((body) => {
        if (receiver.state === 'down') return request.socket.destroy();
        receiver.posts.push({ url: request.url!, headers: request.headers, body });
        return receiver.state === 'hung' ? receiver.held.push(response) : response.end();
      });
    });
    receiver.url = `http://127.0.0.1:${await listen(server)}`;
    return receiver;
  }

  get text() {
    return Buffer.concat(this.posts.map(({ body }) => body)).toString();
  }

  spans(): any[] {
    return this.posts
      .flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans[0].scopeSpans[0].spans)
      .map(({ traceId, attributes }) => ({
        traceId,
        ...Object.fromEntries(attributes.map(({ key, value }: any) => [key, Object.values(value)[0]])),
      }));
  }
}

async function start(env: object) {
  const collector = await Receiver.start();
  const guardrails = { out: { type: 'pii', apply: 'output' } };
  const rig = await Guarded.start(() => ({ guardrails }), {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '20',
    ...env,
  });
  const team = await rig.deployment.team({ log_content: true });
  return { collector, rig, team, key: (await rig.deployment.key({ team })).key as string };
}

const text = (content: unknown) => ({ type: 'text', content });

describe('with content capture on', () => {
  let on: Awaited<ReturnType<typeof start>>;
  let guardedKey: string;
  let serial = 0;
  beforeAll(async () => {
    on = await start({ ...CAPTURE, SLUICE_MAX_CONTENT_SIZE: '2KiB' });
    guardedKey = (await on.rig.deployment.key({ team: on.team, guardrails: ['secrets', 'out'] })).key;
  });

  /** Makes a request in a new trace, and returns what it gave with the trace's spans and messages. */
  async function traced<T>(request: (headers: Record<string, string>) => Promise<T>) {
    const id = `${++serial}`.padStart(32, 'a');
    const result = await request({ traceparent: `00-${id}-b7ad6b7169203331-01` });
    const spans = await eventually(() => {
      const found = on.collector.spans().filter(({ traceId }) => traceId === id);
      expect(found.at(-1)).toHaveProperty(['http.route']);
      return found;
    });
    const span = spans.at(-2) ?? spans[0];
    const [system, input, output] = ['system_instructions', 'input.messages', 'output.messages'].map(
      (name) => span[`gen_ai.${name}`] && JSON.parse(span[`gen_ai.${name}`]),
    );
    return { result, spans, span, system, input, output };
  }

  const post = (path: string, body: object, key = on.key, more: object = {}) =>
    traced(async (headers) => (await on.rig.gateway.send(path, body, bearer(key, { ...headers, ...more }))).text());
  const chat = (fields: object, key?: string, headers?: object) =>
    post(
      '/v1/chat/completions',
      { model: 'chat', messages: [{ role: 'user', content: 'Hi' }], ...fields },
      key,
      headers,
    );

  describe.each([false, true])('stream %s', (stream) => {
    test.each(CLIENTS)('%s: the messages are as guardrails left them, with no media', async (client) => {
      const ask = {
        model: NATIVE[client],
        stream,
        system: 'Be brief.',
        prompt: `${ECHO} é😀 ${API_KEY} ${EMAIL}`,
        image: true,
      };
      const { result, span, system, input, output } = await traced((headers) =>
        on.rig.ask(client, guardedKey, { ...ask, headers }),
      );
      expect(system ?? input[0].parts).toEqual([text('Be brief.')]);
      expect(input.at(-1).parts).toContainEqual(text(`${ECHO} é😀 [SECRET] ${EMAIL}`));
      expect(input.at(-1).parts).toContainEqual(text(expect.stringMatching(/^\[.*image.*\]$/)));
      expect(result.text).toContain('é😀 [SECRET] [EMAIL]');
      expect(output).toEqual([{ role: 'assistant', parts: [text(result.text)], finish_reason: 'stop' }]);
      expect(span).toMatchObject({ 'gen_ai.operation.name': 'chat', 'sluice.content': 'whole' });
      for (const hidden of [API_KEY, PNG]) expect(on.collector.text).not.toContain(hidden);
    });

    test.each(CLIENTS)('%s: tool calls and their results have parts of their own', async (client) => {
      const ask = { model: NATIVE[client], stream, prompt: calling(JSON.stringify(ARGS), 2), tools: TOOLS };
      const first = await traced((headers) => on.rig.ask(client, on.key, { ...ask, headers }));
      const calls = first.result.calls.map(({ id, name, args }) => ({ type: 'tool_call', id, name, arguments: args }));
      expect(calls).toHaveLength(2);
      expect(first.output).toEqual([{ role: 'assistant', parts: calls, finish_reason: 'tool_call' }]);
      const history = first.result.next(['Sunny', 'Rainy']);
      const { input } = await traced((headers) => on.rig.ask(client, on.key, { ...ask, history, headers }));
      const partsOf = (role: string) =>
        input.filter((one: any) => one.role === role).flatMap(({ parts }: any) => parts);
      expect(partsOf('assistant')).toEqual(calls);
      expect(partsOf('tool')).toEqual(
        ['Sunny', 'Rainy'].map((response, i) => ({ type: 'tool_call_response', id: calls[i]!.id, response })),
      );
    });

    const gemini = (prompt: string, fields: object) =>
      post(`/v1beta/models/chat:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`, {
        system_instruction: { parts: [{ text: 'Be brief.' }] },
        contents: [{ role: 'user', parts: [{ text: prompt }] }],
        ...fields,
      });
    const converse = (prompt: string, fields: object) =>
      post(`/model/chat/converse${stream ? '-stream' : ''}`, {
        system: [{ text: 'Be brief.' }],
        messages: [{ role: 'user', content: [{ text: prompt }] }],
        ...fields,
      });

    test.each([
      ['gemini', gemini, { tools: [{ functionDeclarations: [{ name: 'weather', parametersJsonSchema: CITY }] }] }],
      [
        'converse',
        converse,
        { toolConfig: { tools: [{ toolSpec: { name: 'weather', inputSchema: { json: CITY } } }] } },
      ],
    ])('%s: text and tool calls have the same form', async (_name, ask, tools) => {
      expect(await ask(`${ECHO} one two`, {})).toMatchObject({
        system: [text('Be brief.')],
        input: [{ role: 'user', parts: [text(`${ECHO} one two`)] }],
        output: [{ role: 'assistant', parts: [text(expect.stringContaining('one two'))], finish_reason: 'stop' }],
      });
      expect((await ask(calling(JSON.stringify(ARGS)), tools)).output).toMatchObject([
        { parts: [{ type: 'tool_call', name: 'weather', arguments: ARGS }], finish_reason: 'tool_call' },
      ]);
    });

    test('long content is cut to valid JSON, and marked', async () => {
      const older = Array.from({ length: 200 }, (_, i) => ({
        role: i % 2 ? 'assistant' : 'user',
        content: `Turn ${i}`,
      }));
      const messages = [...older, { role: 'user', content: `${ECHO} first ${'😀"'.repeat(3000)} last` }];
      const { span, input, output } = await chat({ messages, stream });
      expect(span['sluice.content']).toBe('truncated');
      for (const name of ['input', 'output'])
        expect(Buffer.byteLength(span[`gen_ai.${name}.messages`])).toBeLessThanOrEqual(MAX_SIZE);
      expect(input[0].parts[0]).toEqual(text('[…]'));
      expect(input.at(-1).parts[0].content).toMatch(/first [😀"]+\[…\][😀"]+ last$/u);
      expect(output).toMatchObject([{ parts: [text(expect.stringMatching(/first.*\[…\]/))], finish_reason: 'stop' }]);
    });
  });

  test('a body that is read on the worker thread is traced too', async () => {
    const { input } = await chat({ messages: [{ role: 'user', content: `first ${'word '.repeat(1_000_000)}last` }] });
    expect(input[0].parts[0].content).toMatch(/^first .*\[…\].* last$/);
  });

  test('every span names the end user and the session, and only the last attempt has the messages', async () => {
    const { model } = on.rig.upstream.lane({ a: status(500) });
    const { spans } = await chat({ model: `spare/${model}`, user: 'ada' }, on.key, { 'x-session-id': 's-1' });
    for (const span of spans)
      expect(span).toMatchObject({
        'user.id': 'ada',
        'gen_ai.user.id': 'ada',
        'session.id': 's-1',
        'gen_ai.conversation.id': 's-1',
      });
    expect(spans.filter((span) => 'gen_ai.input.messages' in span)).toEqual([spans.at(-2)]);
    expect(Object.keys(spans.at(-2))).toContain('gen_ai.usage.cache_write.input_tokens');
  });

  test('a failed request has its prompt, and a team without content logging has nothing', async () => {
    const failed = await chat({ model: on.rig.upstream.lane(status(400)).model });
    expect([failed.input, failed.output]).toEqual([[{ role: 'user', parts: [text('Hi')] }], undefined]);
    const { key } = await on.rig.deployment.key({ team: await on.rig.deployment.team() });
    expect(JSON.stringify((await chat({ user: 'ada' }, key)).spans)).not.toMatch(/messages|user\.id|sluice\.content/);
  });
});

test('a collector gets no content by default, and Langfuse gets its own content and its own headers', async () => {
  const langfuse = await Receiver.start();
  const { collector, rig, key } = await start({
    OTEL_EXPORTER_OTLP_HEADERS: 'x-collector-key=hush',
    SLUICE_LANGFUSE_URL: langfuse.url,
    SLUICE_LANGFUSE_PUBLIC_KEY: 'pk-lf-1',
    SLUICE_LANGFUSE_SECRET_KEY: 'sk-lf-2',
    SLUICE_LANGFUSE_CONTENT: 'true',
    SLUICE_EXPORT_FAILED_CONTENT: 'false',
  });
  await rig.gateway.chat(
    rig.upstream.lane(status(400)).model,
    { messages: [{ role: 'user', content: 'Refused' }] },
    bearer(key),
  );
  await rig.gateway.chat('chat', { user: 'lovelace' }, bearer(key));
  await eventually(async () => expect(await rig.gateway.metric('sluice_spans_total', { outcome: 'sent' })).toBe(8));
  expect(collector.text).not.toMatch(/Hello|lovelace/);
  expect(collector.posts[0]!.headers).not.toHaveProperty('authorization');
  expect(langfuse.text).toMatch(/lovelace[^]*"content":"Hello"/);
  expect(langfuse.text).not.toContain('Refused');
  expect(langfuse.posts[0]).toMatchObject({
    url: '/api/public/otel/v1/traces',
    headers: { authorization: `Basic ${btoa('pk-lf-1:sk-lf-2')}` },
  });
  expect(langfuse.posts[0]!.headers).not.toHaveProperty('x-collector-key');
});

test('through an outage of the collector, requests are served, memory is bounded and every span is counted', async () => {
  const { collector, rig, key } = await start({
    ...CAPTURE,
    SLUICE_MAX_CONTENT_SIZE: '2MiB',
    OTEL_BSP_MAX_QUEUE_SIZE: '60',
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '60',
    OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
    OTEL_BSP_EXPORT_TIMEOUT: '600000',
  });
  const { model } = rig.upstream.lane();
  const send = async (content: string) =>
    expect(await rig.deployment.outcome(key, model, { messages: [{ role: 'user', content }] })).toBe('ok');
  const count = (outcome?: string) => rig.gateway.metric('sluice_spans_total', outcome ? { outcome } : {});

  collector.state = 'hung';
  await send('First');
  await eventually(() => expect(collector.held).toHaveLength(1));
  for (let i = 0; i < 35; i++) await send('word '.repeat(i < 25 ? 300_000 : 1));
  expect(await count('dropped')).toBe(10);
  expect(await rig.gateway.metric('sluice_span_contents_dropped_total')).toBe(3);

  collector.state = 'up';
  collector.held[0]!.writeHead(500).end();
  await eventually(async () => expect([await count('failed'), await count()]).toEqual([2, 72]), 20_000);
  expect(Math.max(...collector.posts.map(({ body }) => body.length))).toBeLessThan(4 * 2 ** 20);
  expect(collector.spans().filter((span) => span['sluice.content'] === 'dropped')).toHaveLength(3);

  collector.posts.length = 0;
  collector.state = 'down';
  await send('While it is down');
  collector.state = 'up';
  await send('Afterwards');
  await eventually(() => expect(collector.text).toContain('Afterwards'), 20_000);
  await eventually(async () => expect(await count()).toBe(76));
}, 60_000);
