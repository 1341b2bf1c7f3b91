import { createServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Gateway, HELLO, MASTER_KEY, runToEnd, scratch } from '../support/gateway';
import { PROVIDER_KEY, Upstream, hang, listen, status } from '../support/upstream';
import { eventually } from '../support/wait';

const [TRACE, PARENT] = ['0af7651916cd43dd8448eb211c80319c', 'b7ad6b7169203331'];
const context = (flags = '01', trace = TRACE) => ({
  headers: { traceparent: `00-${trace}-${PARENT}-${flags}`, tracestate: 'vendor=1', baggage: 'user=private' },
});

let upstream: Upstream;
beforeAll(async () => (upstream = await Upstream.start()));

const flat = (attributes: any[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** An OTLP receiver over HTTP. */
async function receiver(code = 200) {
  const posts: { url: string; headers: any; body: Buffer }[] = [];
  const port = await listen(
    createServer((request, response) => {
      void buffer(request).then((body) => {
        posts.push({ url: request.url!, headers: request.headers, body });
        response.writeHead(code).end();
      });
    }),
  );
  const spans = (): any[] =>
    posts
      .flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans[0].spans.map((span: any) => ({ ...span, ...flat(resource.attributes), ...flat(span.attributes) })),
      );
  return { posts, spans, url: `http://127.0.0.1:${port}` };
}

const start = (endpoint: string, env: object = {}) =>
  Gateway.start({
    config: upstream.config,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_BSP_SCHEDULE_DELAY: '20', SLUICE_MAX_ATTEMPTS: '1', ...env },
  });

describe('with a collector', () => {
  let collector: Awaited<ReturnType<typeof receiver>>;
  let gateway: Gateway;
  beforeAll(async () => {
    collector = await receiver();
    gateway = await start(collector.url, {
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test',
    });
  });

  /** In the order in which they ended, so the request's is last. */
  const spansOf = async (model: string, count: number) => {
    const { trace_id } = await gateway.record(model);
    return eventually(() => {
      const spans = collector.spans().filter(({ traceId }) => traceId === trace_id);
      expect(spans).toHaveLength(count);
      return spans;
    });
  };

  test("a request joins its client's trace, and each attempt is a span that its provider is told of", async () => {
    const { model, calls } = upstream.lane({ a: status(500) });
    const reply = await gateway.chat(`spare/${model}`, {}, context());
    const [failed, answered, request] = await spansOf(`spare/${model}`, 3);
    const line = await gateway.record(reply);
    expect(request).toMatchObject({
      name: 'POST /v1/chat/completions',
      kind: 2,
      traceId: TRACE,
      parentSpanId: PARENT,
      status: { code: 0 },
      'service.name': 'sluice',
      'deployment.environment.name': 'test',
      'http.response.status_code': 200,
      'sluice.request_id': line.id,
      'sluice.model': `spare/${model}`,
    });
    const attempt = {
      name: `chat ${model}`,
      kind: 3,
      parentSpanId: request.spanId,
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai-compatible',
      'gen_ai.request.model': model,
      'server.address': '127.0.0.1',
    };
    expect(failed).toMatchObject({
      ...attempt,
      status: { code: 2 },
      'error.type': 'provider_error',
      'sluice.provider': 'a',
    });
    expect(answered).toMatchObject({
      ...attempt,
      status: { code: 0 },
      'gen_ai.usage.input_tokens': line.input_tokens,
      'gen_ai.usage.output_tokens': line.output_tokens,
    });
    expect(calls.map(({ headers }) => [headers.traceparent, headers.tracestate, headers.baggage])).toEqual(
      [failed, answered].map(({ spanId }) => [`00-${TRACE}-${spanId}-01`, 'vendor=1', undefined]),
    );
    for (const span of [failed, answered]) {
      expect(BigInt(span.startTimeUnixNano)).toBeGreaterThanOrEqual(BigInt(request.startTimeUnixNano));
      expect(BigInt(span.endTimeUnixNano)).toBeLessThanOrEqual(BigInt(request.endTimeUnixNano));
    }
  });

  test('a translated stream has its first token, and a bad traceparent starts a new trace', async () => {
    const { model } = upstream.lane();
    const body = { model, messages: HELLO, max_tokens: 9, stream: true };
    await (await gateway.send('/messages?beta=true', body, context('01', 'nonsense'))).text();
    const [attempt, request] = await spansOf(model, 2);
    expect(request).toMatchObject({ name: 'POST /v1/messages', 'url.path': '/messages' });
    expect(request.parentSpanId).toBeUndefined();
    expect(attempt).toMatchObject({
      'gen_ai.request.stream': true,
      'gen_ai.response.time_to_first_chunk': expect.any(Number),
    });
  });

  test("the gateway's failures are errors, and a client's mistake or departure is not", async () => {
    const [broken, left] = [upstream.lane(status(500)), upstream.lane(hang)];
    await gateway.chat(broken.model);
    expect((await spansOf(broken.model, 2))[1]).toMatchObject({ status: { code: 2 }, 'error.type': 'provider_error' });
    const leave = new AbortController();
    const pending = gateway.chat(left.model, {}, { signal: leave.signal }).catch(() => undefined);
    await eventually(() => expect(left.calls).toHaveLength(1));
    await (leave.abort(), pending);
    expect(await spansOf(left.model, 2)).toMatchObject(
      Array(2).fill({ status: { code: 0 }, 'sluice.outcome': 'cancelled' }),
    );
    await gateway.chat('tagged', {}, { headers: { 'x-sluice-tags': 'x'.repeat(65) } });
    expect(await spansOf('tagged', 1)).toMatchObject([{ status: { code: 0 }, 'sluice.error_code': 'invalid_tags' }]);
  });

  test('a trace that its client did not sample is passed on, and not sent', async () => {
    const [unsampled, later, trace] = [upstream.lane(), upstream.lane(), 'f'.repeat(32)];
    await gateway.chat(unsampled.model, {}, context('00', trace));
    await gateway.chat(later.model);
    await spansOf(later.model, 2);
    expect(unsampled.calls[0]!.headers.traceparent).toMatch(new RegExp(`^00-${trace}-\\w{16}-00$`));
    expect(collector.spans().filter(({ traceId }) => traceId === trace)).toEqual([]);
  });

  test('no span holds a prompt or a key', () => {
    const sent = Buffer.concat(collector.posts.map(({ body }) => body)).toString();
    expect(sent).toContain('gen_ai');
    for (const secret of ['Hello', MASTER_KEY, PROVIDER_KEY, 'It broke', 'private']) expect(sent).not.toContain(secret);
  });
});

test('the default is protobuf, with the headers and the name that are set, and shutdown sends what is left', async () => {
  const collector = await receiver();
  const gateway = await start(collector.url, {
    OTEL_BSP_SCHEDULE_DELAY: '600000',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-tenant=a%20b',
    OTEL_SERVICE_NAME: 'my-gateway',
    OTEL_PROPAGATORS: 'none',
  });
  const { model, calls } = upstream.lane();
  await gateway.chat(model, {}, context());
  gateway.child.kill('SIGTERM');
  expect(await gateway.exited).toBe(0);
  expect(collector.posts).toMatchObject([
    { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf', 'x-tenant': 'a b' } },
  ]);
  expect(collector.posts[0]!.body.toString('latin1')).toMatch(new RegExp(`my-gateway.*chat ${model}`, 's'));
  expect(calls[0]!.headers.traceparent).toBeUndefined();
});

test('gRPC works too', async () => {
  const calls: string[] = [];
  const server = createHttp2Server((request, response) => {
    void buffer(request).then((body) => {
      calls.push(`${request.url} ${body.toString('latin1')}`);
      response.setHeader('content-type', 'application/grpc');
      response.addTrailers({ 'grpc-status': '0' });
      response.end(Buffer.alloc(5));
    });
  });
  const gateway = await start(`http://127.0.0.1:${await listen(server)}`, { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' });
  await gateway.chat(upstream.lane().model);
  await eventually(() => expect(calls[0]).toMatch(/TraceService\/Export .*gen_ai\.request\.model/s));
});

test('a collector that refuses spans is named in the log, and one that hangs holds up nothing', async () => {
  const refused = await start((await receiver(401)).url);
  expect((await refused.chat(upstream.lane().model)).status).toBe(200);
  await eventually(() =>
    expect(refused.stdout).toContain('Spans could not be sent to the collector, and are lost (401)'),
  );

  const silent = `http://127.0.0.1:${await listen(createServer(() => undefined))}`;
  const stuck = await start(silent, {
    OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
    OTEL_BSP_EXPORT_TIMEOUT: '600000',
    SLUICE_FLUSH_TIMEOUT: '200ms',
  });
  expect((await stuck.chat(upstream.lane().model)).status).toBe(200);
  stuck.child.kill('SIGTERM');
  expect(await stuck.exited).toBe(0);
});

test.each([
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: '', OTEL_SERVICE_NAME: 'a' }, false],
  [{ OTEL_SDK_DISABLED: 'TRUE' }, false],
  [{ OTEL_TRACES_EXPORTER: 'none' }, false],
  [{}, true],
])('with %j, whether OpenTelemetry is loaded and context is passed on is %s', async (env, isOn) => {
  const hook = `process.on('exit', () => console.error(Object.keys(require.cache).some((file) => file.includes('@opentelemetry/sdk'))))`;
  const NODE_OPTIONS = `--require ${join(scratch({ 'hook.js': `if (require('worker_threads').isMainThread) ${hook}` }), 'hook.js')}`;
  const gateway = await start((await receiver()).url, { ...env, NODE_OPTIONS });
  const { model, calls } = upstream.lane();
  const line = await gateway.record(await gateway.chat(model, {}, context()));
  gateway.child.kill('SIGTERM');
  await gateway.exited;
  expect([gateway.stderr, 'traceparent' in calls[0]!.headers, 'trace_id' in line]).toEqual([`${isOn}\n`, isOn, isOn]);
});

test.each([
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4318' }, 'OTEL_EXPORTER_OTLP_ENDPOINT: expected a URL'],
  [{ OTEL_TRACES_EXPORTER: 'zipkin' }, 'OTEL_TRACES_EXPORTER: expected otlp or none'],
  [
    { OTEL_TRACES_EXPORTER: 'otlp', OTEL_EXPORTER_OTLP_PROTOCOL: 'http' },
    'OTEL_EXPORTER_OTLP_PROTOCOL: expected one of',
  ],
])('%j is refused', async (env, problem) => {
  const { code, stderr } = await runToEnd({ config: upstream.config, args: ['check'], env });
  expect([code, stderr]).toEqual([1, expect.stringContaining(problem)]);
});
