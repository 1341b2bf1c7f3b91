import { Gateway } from '../support/gateway';
import { ERAS, ToolServer, connect, post, rpc, text, type Era } from '../support/mcp';
import { eventually } from '../support/wait';
import { json, sse } from '../support/wire';

const servers = {} as Record<Era, ToolServer>;
let gateway: Gateway;

beforeAll(async () => {
  for (const era of ERAS) servers[era] = await ToolServer.start(era);
  const mcp_servers = Object.fromEntries(ERAS.map((era) => [era, { url: servers[era].url }]));
  gateway = await Gateway.start({ config: { mcp_servers }, env: { SLUICE_MAX_EVENT_SIZE: '64KiB' } });
});

afterEach(() => ERAS.forEach((era) => (servers[era].intercept = undefined)));

const line = (message: object, indent?: number) => `${JSON.stringify({ jsonrpc: '2.0', ...message }, null, indent)}\n`;
const PROGRESS = line({ method: 'notifications/progress', params: { progressToken: 1, progress: 1 } });
const RESULT = { ...text('done'), structuredContent: { method: 'GET' } };
const echo = () => rpc(gateway, '/mcp/stateless', 'tools/call', { name: 'echo', arguments: {} });

async function callInSession() {
  const { http } = await connect([gateway], '/mcp/session', 'session');
  const call = { jsonrpc: '2.0', id: 7, method: 'tools/call', params: { name: 'echo', arguments: {} } };
  return post(gateway, '/mcp/session', call, { 'mcp-session-id': http.sessionId });
}

function respondWith(pieces: (id: unknown) => string[]) {
  servers.stateless.intercept = (response, body) => {
    if (body.method !== 'tools/call') return false;
    response.writeHead(200, { 'content-type': 'application/json' });
    for (const piece of pieces(body.id)) response.write(piece);
    return response.end();
  };
}

describe('a JSON body', () => {
  test.each([
    ['ends with a line break', 0, (id: unknown) => [line({ id, result: RESULT }), '\n']],
    ['is indented', 0, (id: unknown) => [line({ id, result: RESULT }, 2)]],
    [
      'has a message on each line',
      2,
      (id: unknown) => [
        PROGRESS.slice(0, 9),
        `${PROGRESS.slice(9)}\r\n${PROGRESS}`,
        line({ id, result: RESULT }).trim(),
      ],
    ],
  ])('that %s is read', async (_, notifications, pieces) => {
    respondWith(pieces);
    const { result, raw } = await echo();
    expect([result, raw.split('notifications/progress').length - 1]).toEqual([RESULT, notifications]);
  });

  test('is refused if one line is too long', async () => {
    respondWith((id) => [PROGRESS, line({ id, result: text('x'.repeat(70_000)) })]);
    expect((await echo()).error.data.code).toBe('response_too_large');
  });

  test('that stays open is relayed a line at a time', async () => {
    const client = await connect([gateway], '/mcp', 'session');
    let changes = 0;
    client.setNotificationHandler('notifications/resources/updated', () => void changes++);
    servers.stateless.intercept = (response, body) =>
      body.params?.notifications?.resourceSubscriptions &&
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .write(line({ method: 'notifications/resources/updated', params: { uri: 'file:///a.txt' } }));
    await client.subscribeResource({ uri: 'mcp://stateless/file:///a.txt' });
    await eventually(() => expect(changes).toBe(1));
    await client.close();
  });
});

test('a stream that the server ends is resumed at once the first time, and the call is not sent again', async () => {
  let calls = 0;
  servers.session.intercept = (response, body, { headers }) => {
    if (body?.method === 'tools/call') return (calls++, sse(response).end('id: a\nretry: 600000\ndata: \n\n'));
    return headers['last-event-id'] === 'a' && sse(response).end(`data: ${line({ id: 7, result: RESULT })}\n`);
  };
  expect([(await callInSession()).result, calls]).toEqual([RESULT, 1]);
});

test('a stream that cannot be resumed keeps its status, and ends with an error', async () => {
  servers.session.intercept = (response, body) => body?.method === 'tools/call' && sse(response).end();
  const { status, id, error, reply } = await callInSession();
  expect([status, id, error.message]).toEqual([200, 7, expect.stringContaining('ended without a response')]);
  expect(await gateway.record(reply)).toMatchObject({ outcome: 'error' });
});

test('only the methods of tasks that the extension lists need Mcp-Name', async () => {
  const codeOf = async (method: string) => (await rpc(gateway, '/mcp/stateless', method, { taskId: 't' })).error.code;
  expect([await codeOf('tasks/result'), await codeOf('tasks/get')]).toEqual([-32601, -32020]);
});

test.each(['resources/subscribe', 'resources/unsubscribe'])(
  '/mcp lacks %s in the stateless revision',
  async (method) => {
    expect(await rpc(gateway, '/mcp', method)).toMatchObject({ status: 404, error: { code: -32601 } });
  },
);

test.each([
  ['/mcp/session', 'file:///b.txt'],
  ['/mcp', 'mcp://session/file:///b.txt'],
])('the error for a missing resource at %s has the URI that the client asked for', async (path, uri) => {
  servers.session.intercept = (response, body) =>
    body?.method === 'resources/read' &&
    (json(response, { jsonrpc: '2.0', id: body.id, error: { code: -32002, message: 'Not found' } }), true);
  expect((await rpc(gateway, path, 'resources/read', { uri })).error).toMatchObject({ code: -32602, data: { uri } });
});
