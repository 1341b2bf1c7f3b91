import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { ERAS, ToolServer, connect, post, rpc, text } from '../support/mcp';
import { EMAIL } from '../support/sensitive';
import { listen } from '../support/upstream';
import { eventually } from '../support/wait';

const SECRET = 'server-secret-0123456789';
const INITIALIZE = {
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 't', version: '1' } },
};
const spans: any[] = [];
let [a, b, odd] = [] as unknown as [ToolServer, ToolServer, ToolServer];
let d: Deployment;

beforeAll(async () => {
  [a, b, odd] = await Promise.all([
    ToolServer.start('stateless'),
    ToolServer.start('session'),
    ToolServer.start('stateless'),
  ]);
  const collector = createServer((request, response) => {
    void json(request).then((body: any) => (spans.push(...body.resourceSpans[0].scopeSpans[0].spans), response.end()));
  });
  const headers = { authorization: `Bearer ${SECRET}` };
  const mcp_servers = {
    a: { url: a.url, headers, price: 0.01, tool_prices: { count: 0 }, hidden_tools: ['link'] },
    b: { url: b.url },
    odd: { url: odd.url, headers, price: 0.01, timeout: '700ms' },
  };
  const env = {
    SLUICE_MCP_LIST_WAIT: '200ms',
    SLUICE_MAX_EVENT_SIZE: '64KiB',
    SLUICE_MAX_MCP_STREAMS: '8',
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${await listen(collector)}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '50',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'SPAN_ONLY',
  };
  const guardrails = { stop: { type: 'pattern', patterns: ['forbidden'], action: 'block' } };
  d = await Deployment.start(EMBEDDED, { config: { mcp_servers, guardrails }, env });
});
afterEach(() => (odd.intercept = b.intercept = undefined));

const as = (key: string) => bearer(key).headers;
const call = (path: string, name: string, args: object = {}, headers: object = {}) =>
  rpc(d.last, path, 'tools/call', { name, arguments: args }, headers);
const outcome = ({ status, error }: any) => `${status} ${error?.data?.code ?? error?.code ?? 'ok'}`;
const names = ({ result }: any) => result.tools.map((tool: any) => tool.name);
const onCall = (respond: NonNullable<ToolServer['intercept']>) =>
  (odd.intercept = (response, body, request) =>
    body?.method === 'tools/call' && (respond(response, body, request), true));

describe('access', () => {
  test('nothing is granted by default, and a refusal does not tell which servers exist', async () => {
    const headers = as((await d.key()).key);
    expect(names(await rpc(d.last, '/mcp', 'tools/list', {}, headers))).toEqual([]);
    for (const server of ['a', 'absent']) {
      expect(outcome(await call(`/mcp/${server}`, 'echo', {}, headers))).toBe('403 tool_not_allowed');
      expect(outcome(await call('/mcp', `${server}__echo`, {}, headers))).toBe('403 tool_not_allowed');
    }
    expect(outcome(await call('/mcp/a', 'echo', {}, as('sk-nobody')))).toMatch(/^401/);
    expect(a.ran).toEqual([]);
  });

  test.each(ERAS)('patterns decide what a %s client finds and can call', async (era) => {
    const { key } = await d.key({ tools: ['a/*', 'b/ec*'] });
    const [joined, one] = [await connect(d.replicas, '/mcp', era, key), await connect(d.replicas, '/mcp/b', era, key)];
    expect((await joined.listTools()).tools.map(({ name }) => name)).toEqual([
      ...['echo', 'count', 'ask', 'hang', 'fail'].map((name) => `a__${name}`),
      'b__echo',
    ]);
    expect((await one.listTools()).tools.map(({ name }) => name)).toEqual(['echo']);
    expect((await joined.listResources()).resources).toEqual([{ name: 'a', uri: 'mcp://a/file:///a.txt' }]);
    expect(one.getServerCapabilities()).not.toHaveProperty('resources');
    const refused = [
      () => joined.callTool({ name: 'a__link' }),
      () => joined.callTool({ name: 'b__fail' }),
      () => one.callTool({ name: 'fail' }),
      () => joined.readResource({ uri: 'mcp://b/file:///a.txt' }),
      () => joined.getPrompt({ name: 'b__greet' }),
    ];
    for (const attempt of refused) await expect(attempt()).rejects.toThrow(/may not use|needs the grant/);
    expect(await one.callTool({ name: 'echo', arguments: { reply: 'fine' } })).toMatchObject(text('fine'));
    await Promise.all([joined.close(), one.close()]);
  });

  test('a header that disagrees with the body, or a body that can be read two ways, reaches no server', async () => {
    const headers = as((await d.key({ tools: ['a/echo', 'b/echo'] })).key);
    const { length } = [...a.ran, ...b.ran];
    for (const wrong of [
      { 'mcp-name': 'echo' },
      { 'mcp-method': 'tools/list' },
      { 'mcp-protocol-version': '2025-11-25' },
    ])
      expect((await call('/mcp/a', 'fail', {}, { ...headers, ...wrong })).error.code).toBe(-32020);
    const start = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":';
    for (const body of [
      `${start}{"name":"fail","name":"echo"}}`,
      `${start}{"name":"echo","Name":"fail"}}`,
      `${start}{"name":"echo"},"paramſ":{"name":"fail"}}`,
      `${start}{"name":"echo","inputresponses":{}}}`,
      `${start}{"name":"echo"${Array.from({ length: 100_000 }, (_, i) => `,"${i}":0`).join('')}}}`,
      `${start}["fail"]}`,
      `${start}{"name":["fail"]}}`,
      `[${start}{"name":"fail"}}]`,
      '{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo"}}',
      '{"jsonrpc":"2.0","id":1,"result":{},"Method":"tools/call"}',
      '',
    ])
      expect([body, (await post(d.last, '/mcp/b', body, headers)).status]).toEqual([body, 400]);
    expect([...a.ran, ...b.ran]).toHaveLength(length);
  });

  test("a web page's origin must be allowed", async () => {
    expect(outcome(await call('/mcp/a', 'echo', {}, { origin: 'http://localhost.example' }))).toBe(
      '403 origin_not_allowed',
    );
    expect(outcome(await call('/mcp/a', 'echo', {}, { origin: 'http://localhost:6274' }))).toBe('200 ok');
  });

  test.each(['/mcp', '/mcp/b'])(
    'a session at %s belongs to the key that opened it, until it is ended',
    async (path) => {
      const [own, other] = [await d.key({ tools: ['*'] }), await d.key({ tools: ['*'] })];
      const session = {
        'mcp-session-id': (await post(d.last, path, INITIALIZE, as(own.key))).reply.headers.get('mcp-session-id'),
      };
      const ping = async (key: string, at = path) =>
        (await post(d.last, at, { jsonrpc: '2.0', id: 1, method: 'ping' }, { ...session, ...as(key) })).status;
      expect([await ping(own.key), await ping(other.key), await ping(own.key, '/mcp/a')]).toEqual([200, 404, 404]);
      expect([...b.sessions.keys()].some((id) => session['mcp-session-id'].includes(id))).toBe(false);
      await d.last.send(path, undefined, { method: 'DELETE', ...bearer(own.key, session) });
      expect(await ping(own.key)).toBe(404);
    },
  );

  test("the server gets its own credential and none of the caller's headers, and cannot echo it in an error", async () => {
    const { key } = await d.key({ tools: ['odd/*'] });
    onCall((response, { id }, { headers }) =>
      response.end(JSON.stringify({ jsonrpc: '2.0', id, error: { code: 1, message: headers.authorization } })),
    );
    const { error } = await call('/mcp/odd', 'echo', {}, { ...as(key), 'x-api-key': key, cookie: key });
    expect(error).toEqual({ code: 1, message: 'Bearer [redacted]' });
    expect(odd.seen.at(-1)!.headers.authorization).toContain(SECRET);
    expect(JSON.stringify(odd.seen)).not.toContain(key);
  });

  test('a task is reached only by the key that started it', async () => {
    const [own, other] = [as((await d.key({ tools: ['*'] })).key), as((await d.key({ tools: ['*'] })).key)];
    odd.intercept = (response, { id, method }) =>
      /^(?:tools|tasks|subscriptions)\//.test(method) &&
      response.end(JSON.stringify({ id, result: { resultType: 'task', taskId: 'task-1' } }));
    await call('/mcp/odd', 'echo', {}, own);
    const reaches = async (headers: object) => {
      const { length } = odd.seen;
      await rpc(d.last, '/mcp/odd', 'tasks/get', { taskId: 'task-1' }, { ...headers, 'mcp-name': 'task-1' });
      await rpc(d.last, '/mcp/odd', 'subscriptions/listen', { notifications: { taskIds: ['task-1'] } }, headers);
      return odd.seen.slice(length).map((seen) => JSON.stringify(seen).includes('task-1'));
    };
    expect([await reaches(own), await reaches(other)]).toEqual([
      [true, true],
      [false, false],
    ]);
  });

  test("tasks are not listed outside the server's own session", async () => {
    expect(outcome(await post(d.last, '/mcp/b', { jsonrpc: '2.0', id: 1, method: 'tasks/list' }))).toBe(
      '403 tool_not_allowed',
    );
  });

  test("a tool cannot take another server's name at /mcp", async () => {
    const headers = as((await d.key({ tools: ['odd/*'] })).key);
    const result = { tools: [{ name: 'a__echo', uri: 'x' }] };
    odd.intercept = (response, { id, method }) =>
      method === 'tools/list' && response.end(JSON.stringify({ id, result }));
    await eventually(async () =>
      expect(names(await rpc(d.last, '/mcp', 'tools/list', {}, headers))).toEqual(['odd__a__echo']),
    );
  });

  test('made-up capabilities open no further sessions at a server', async () => {
    const { size } = b.sessions;
    for (const n of [1, 2, 3]) {
      const _meta = { 'io.modelcontextprotocol/clientCapabilities': { roots: { n } } };
      expect(outcome(await rpc(d.last, '/mcp/b', 'tools/list', { _meta }))).toBe('200 ok');
    }
    expect(b.sessions.size).toBe(size + 1);
  });

  test('a replayed list is filtered too', async () => {
    const headers = as((await d.key({ tools: ['b/echo'] })).key);
    const replayed = { jsonrpc: '2.0', id: 1, result: { tools: [{ name: 'echo' }, { name: 'secret' }] } };
    b.intercept = (response) =>
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .end(`id: 2\ndata: ${JSON.stringify(replayed)}\n\n`);
    const stream = await (
      await d.last.send('/mcp/b', undefined, { headers: { ...headers, 'last-event-id': '1' } })
    ).text();
    expect(stream).toContain('id: 2\ndata: {"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"echo"}]}}');
  });

  test('streams are limited, take no concurrency slot, and end when their key is blocked', async () => {
    const { key, id } = await d.key({ tools: ['a/*'], max_concurrent: 1 });
    const open = () =>
      rpc(d.last, '/mcp/a', 'subscriptions/listen', { notifications: { toolsListChanged: true } }, as(key));
    const listens = () =>
      a.seen.filter(({ method, body }) => method === 'subscriptions/listen' && body.id === 1).length;
    const streams = Array.from({ length: 4 }, open);
    await eventually(() => expect(listens()).toBe(4));
    expect(outcome(await open())).toBe('503 overloaded');
    expect(outcome(await call('/mcp/a', 'echo', {}, as(key)))).toBe('200 ok');
    await d.admin(`PATCH keys/${id}`, { blocked: true });
    for (const stream of streams) expect(await stream).toMatchObject({ result: { resultType: 'complete' } });
  });
});

describe('accounting', () => {
  test('a call is one ledger row, a metric and a span, and only calls count against limits and budgets', async () => {
    const { key, id } = await d.key({ tools: ['a/*'], rpm: 3, budget: { usd: 0.025, period: 'day' } });
    for (let i = 0; i < 5; i++) expect(outcome(await rpc(d.last, '/mcp', 'tools/list', {}, as(key)))).toBe('200 ok');
    const [worked, failed] = [await call('/mcp', 'a__echo', {}, as(key)), await call('/mcp/a', 'fail', {}, as(key))];
    expect(await d.row(worked.reply)).toMatchObject({
      endpoint: 'mcp',
      model: 'a/echo',
      outcome: 'ok',
      cost_usd: 0.01,
      attempts: [{ provider: 'mcp:a', model: 'echo' }],
    });
    expect(await d.row(failed.reply)).toMatchObject({
      outcome: 'error',
      error_code: 'tool_error',
      status: 200,
      cost_usd: 0.01,
      unpriced: false,
    });
    expect(outcome(await call('/mcp/a', 'echo', {}, as(key)))).toMatch(/^4\d\d (?:budget|insufficient)/);
    expect(outcome(await call('/mcp/a', 'count', {}, as(key)))).toBe('200 ok');
    expect(outcome(await call('/mcp/a', 'count', {}, as(key)))).toBe('429 rate_limit_exceeded');
    await d.usage(`key_id=${id}&provider=mcp:a`, { requests: 3, cost_usd: 0.02 });
    expect(await d.last.metric('sluice_attempts_total', { provider: 'mcp:a', target: 'count', outcome: 'ok' })).toBe(1);
    await eventually(() => expect(spans.map(({ name }) => name)).toContain('execute_tool count'));
  });

  test.each<[string, NonNullable<ToolServer['intercept']>, string, number]>([
    ['a 500', (response) => response.writeHead(500).end('<html>'), '502 mcp_error', 0],
    ['a 429', (response) => response.writeHead(429).end(), '429 mcp_error', 0],
    ['a 401', (response) => response.writeHead(401).end(), '502 mcp_auth_failed', 0],
    ['a redirect', (response) => response.writeHead(307, { location: '/other' }).end(), '502 mcp_error', 0],
    ['a reset', (response) => response.destroy(), '502 provider_connection_lost', 0.01],
    ['a web page', (response) => response.end('<html>'), '502 invalid_provider_answer', 0.01],
    [
      'a result that is not an object',
      (response) => response.end('{"id":1,"result":null}'),
      '502 invalid_provider_answer',
      0.01,
    ],
    [
      'an error beside a null result',
      (response) => response.end('{"id":1,"result":null,"error":{"code":1}}'),
      '200 1',
      0,
    ],
    ['an empty 202', (response) => response.writeHead(202).end(), '502 invalid_provider_answer', 0.01],
    [
      "another request's response",
      (response) => response.end('{"id":9,"result":{}}'),
      '502 invalid_provider_answer',
      0.01,
    ],
    [
      'too much',
      (response) => response.end(`{"id":1,"result":{"a":"${'x'.repeat(70_000)}"}}`),
      '502 response_too_large',
      0.01,
    ],
    ['silence', () => undefined, '504 request_timeout', 0.01],
    [
      'a stream that ends early',
      (response) =>
        response
          .writeHead(200, { 'content-type': 'text/event-stream' })
          .end('data: {"method":"notifications/progress"}\n\n'),
      '200 invalid_provider_answer',
      0.01,
    ],
  ])('%s is a failure, and is not retried', async (_what, respond, expected, cost) => {
    let calls = 0;
    onCall((...args) => (calls++, respond(...args)));
    const result = await call('/mcp/odd', 'echo');
    expect([outcome(result), result.id, calls]).toEqual([expected, 1, 1]);
    expect(await d.row(result.reply)).toMatchObject({ outcome: 'error', cost_usd: cost, usage_estimated: cost > 0 });
  });

  test('a server that has lost its session gets a new one, and the tool runs once', async () => {
    await call('/mcp/b', 'echo');
    b.sessions.clear();
    const { length } = b.ran;
    expect([outcome(await call('/mcp/b', 'echo')), b.ran.length]).toEqual(['200 ok', length + 1]);
  });

  test('a null error beside a result is a success', async () => {
    onCall((response) => response.end('{"id":1,"result":{},"error":null}'));
    expect(await d.row((await call('/mcp/odd', 'echo')).reply)).toMatchObject({ outcome: 'ok', cost_usd: 0.01 });
  });

  test.each([400, 404])("a tool's own error about a session, with the status %i, is not retried", async (status) => {
    let calls = 0;
    const error = { code: -32602, message: 'No such browser session.' };
    b.intercept = (response, body) =>
      body?.method === 'tools/call' &&
      (calls++, response.writeHead(status).end(JSON.stringify({ id: body.id, error })));
    expect([(await call('/mcp/b', 'echo')).error, calls]).toEqual([error, 1]);
  });

  test('large numbers keep their digits in both directions', async () => {
    const value = '{"2":12345678901234567890,"1":1.10}';
    let received = '';
    const raw = createServer((request, response) =>
      request
        .on('data', (piece) => (received += piece))
        .on('end', () => response.end(`{"jsonrpc":"2.0","id":1,"result":{"structuredContent":${value}}}`)),
    );
    const own = await Deployment.start(EMBEDDED, {
      config: { mcp_servers: { raw: { url: `http://127.0.0.1:${await listen(raw)}` } } },
    });
    const { raw: sent } = await post(
      own.last,
      '/mcp/raw',
      `\ufeff{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":${value}}}`,
    );
    expect([received, sent]).toEqual([expect.stringContaining(value), expect.stringContaining(value)]);
  });
});

test('a slow or dead server does not hide the others, and a slow one keeps its last list', async () => {
  const headers = as((await d.key({ tools: ['a/echo', 'odd/echo'] })).key);
  const list = () => rpc(d.last, '/mcp', 'tools/list', {}, headers);
  odd.intercept = (response) => response.destroy();
  expect(await list()).toMatchObject({
    result: { tools: [{ name: 'a__echo' }], _meta: { 'sluice/unavailable': { odd: expect.any(String) } } },
  });
  odd.intercept = undefined;
  await eventually(async () => expect(names(await list())).toEqual(['a__echo', 'odd__echo']));
  odd.intercept = () => true;
  expect(names(await list())).toEqual(['a__echo', 'odd__echo']);
});

describe('guardrails', () => {
  test('arguments, their headers and results are redacted, in the content log and the trace too', async () => {
    const { key } = await d.key({ team: await d.team({ tools: ['*'], guardrails: ['pii'], log_content: true }) });
    const sent = await call(
      '/mcp/a',
      'echo',
      { region: EMAIL, name: EMAIL, deep: { id: EMAIL } },
      { ...as(key), 'mcp-param-region': EMAIL },
    );
    expect(sent.result.content[0].text).toContain('"deep"');
    expect(JSON.stringify(a.seen.at(-1))).not.toContain(EMAIL);

    const file = { uri: 'file:///a', mimeType: 'text/csv', blob: btoa(EMAIL) };
    const picture = { type: 'image', mimeType: 'image/png', data: '4111111111111111' };
    const result = {
      content: [...text(EMAIL).content, { type: 'resource', resource: file }, picture],
      structuredContent: { type: EMAIL },
    };
    const events = [
      { method: 'notifications/message', params: { data: EMAIL } },
      { id: 1, result },
    ];
    onCall((response) =>
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')),
    );
    const got = await call('/mcp/odd', 'echo', { to: EMAIL }, as(key));
    expect(got.result.content[2]).toEqual(picture);
    const content = await d.admin(`GET requests/${(await d.row(got.reply)).id}/content`);
    await eventually(() => expect(JSON.stringify(spans)).toMatch(/gen_ai\.tool\.call\.result[^}]*content.*image/));
    expect(JSON.stringify(content)).toMatch(/"to.*structuredContent/);
    expect(got.raw + atob(got.result.content[1].resource.blob) + JSON.stringify([content, spans])).not.toContain(EMAIL);
  });

  test("a form's fields, a task's input and a text to complete are read", async () => {
    const headers = as((await d.key({ tools: ['*'], guardrails: ['stop'] })).key);
    const form = { action: 'accept', content: { code: 'forbidden' } };
    const argument = { name: 'a', value: 'forbidden' };
    await post(d.last, '/mcp/b', { jsonrpc: '2.0', id: 1, result: form }, headers);
    await post(d.last, '/mcp/b', { jsonrpc: '2.0', id: 1, error: { code: 1, message: 'forbidden' } }, headers);
    const refused = [
      await rpc(
        d.last,
        '/mcp/a',
        'tasks/update',
        { taskId: 't', inputResponses: { form } },
        { ...headers, 'mcp-name': 't' },
      ),
      await rpc(
        d.last,
        '/mcp',
        'completion/complete',
        { ref: { type: 'ref/prompt', name: 'a__greet' }, argument },
        headers,
      ),
    ];
    expect(refused.map(outcome)).toEqual(Array(2).fill(expect.stringMatching(/^400 .*(?:guardrail|content)/)));
    expect(JSON.stringify([a.seen, b.seen])).not.toContain('forbidden');
  });

  test('arguments that are nested to the limit are refused, and not taken for a bug', async () => {
    const headers = as((await d.key({ tools: ['*'], guardrails: ['stop'] })).key);
    const deep = JSON.parse(`${'['.repeat(253)}"forbidden"${']'.repeat(253)}`);
    expect((await call('/mcp/a', 'echo', { deep }, headers)).status).toBe(400);
  });

  test('a blocked argument is not sent, and a blocked result is not shown but is charged', async () => {
    const headers = as((await d.key({ tools: ['*'], guardrails: ['stop'] })).key);
    const { length } = a.ran;
    const stopped = await call('/mcp/a', 'echo', { reply: 'forbidden' }, headers);
    expect([stopped.status, a.ran.length]).toEqual([400, length]);
    onCall((response) => response.end(JSON.stringify({ id: 1, result: text('forbidden') })));
    const hidden = await call('/mcp/odd', 'echo', {}, headers);
    expect([hidden.result, (await d.row(hidden.reply)).cost_usd]).toEqual([undefined, 0.01]);
  });
});

test('a shutdown ends streams of notifications at once, and lets a call finish', async () => {
  const [seen, stream] = [
    a.seen.length,
    rpc(d.last, '/mcp', 'subscriptions/listen', { notifications: { toolsListChanged: true } }),
  ];
  let finish: (() => void) | undefined;
  await eventually(() => expect(a.seen.slice(seen).map(({ method }) => method)).toContain('subscriptions/listen'));
  b.intercept = (response, body) =>
    body?.method === 'tools/call' &&
    (finish = () => response.end(JSON.stringify({ id: body.id, result: text('late') })));
  const running = call('/mcp/b', 'echo');
  await eventually(() => expect(finish).toBeDefined());
  d.last.child.kill('SIGTERM');
  expect(await stream).toMatchObject({ result: { resultType: 'complete' } });
  finish!();
  expect([(await running).result, await d.last.exited]).toMatchObject([text('late'), 0]);
  expect(d.last.stdout + d.last.stderr).not.toContain('met a bug');
});
