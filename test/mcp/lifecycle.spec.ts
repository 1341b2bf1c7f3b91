import { connect as connectHttp2 } from 'node:http2';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { ERAS, ToolServer, connect, post, rpc, type Era } from '../support/mcp';
import { eventually } from '../support/wait';

const servers = {} as Record<Era, ToolServer>;
let d: Deployment;

beforeAll(async () => {
  for (const era of ERAS) servers[era] = await ToolServer.start(era);
  const mcp_servers = Object.fromEntries(ERAS.map((era) => [era, { url: servers[era].url, price: 0.01 }]));
  d = await Deployment.start(EMBEDDED, {
    config: { mcp_servers },
    env: { SLUICE_H2C: 'true', SLUICE_LITELLM: 'true' },
  });
});

const ACCEPT = { accept: 'application/json, text/event-stream' };
const callOf = (name: string) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: {} } });

test("a call has its end user and tags, and a refusal stays JSON-RPC in LiteLLM's mode", async () => {
  const { key } = await d.key({ tools: ['session/echo'] });
  const { headers } = bearer(key, { 'x-sluice-user': 'ann', 'x-sluice-tags': 'red' });
  const { reply } = await rpc(d.last, '/mcp/session', 'tools/call', { name: 'echo', arguments: {} }, headers);
  expect(await d.row(reply)).toMatchObject({ end_user: 'ann', tags: ['red'], cost_usd: 0.01 });
  for (const [name, extra, status] of [
    ['fail', headers, 403],
    ['echo', bearer('sk-nobody').headers, 401],
  ] as const)
    expect(await rpc(d.last, '/mcp/session', 'tools/call', { name }, extra)).toMatchObject({
      status,
      jsonrpc: '2.0',
      error: { code: -32000 },
    });
  expect(await rpc(d.last, '/mcp/session', 'tools/call', { name: 'fail' })).toMatchObject({
    status: 200,
    result: { isError: true },
  });
});

test.each(ERAS)('a call to a %s server whose HTTP/2 client leaves is cancelled, and charged once', async (era) => {
  const { key, id } = await d.key({ tools: ['*'] });
  const session = connectHttp2(d.last.url);
  const head = { ':method': 'POST', ':path': '/mcp', ...ACCEPT, ...bearer(key).headers };
  const send = (tool: string) => session.request(head).end(JSON.stringify(callOf(`${era}__${tool}`)));
  expect(JSON.parse(await readText(send('echo')))).toHaveProperty('result');
  const stream = send('hang');
  await eventually(() => expect(servers[era].ran).toContain('hang'));
  stream.close(8);
  await eventually(() => expect(servers[era].cancelled).toEqual(['hang']));
  await d.usage(`key_id=${id}`, { requests: 2, estimated_requests: 1, cost_usd: 0.02 });
  session.destroy();
});

test.each(ERAS)('odd messages to a %s server are never taken for a bug', async (era) => {
  const methods = [
    'initialize',
    'tools/call',
    'completion/complete',
    'subscriptions/listen',
    'logging/setLevel',
    'notifications/cancelled',
    'tasks/get',
    'resources/subscribe',
  ];
  const odd = [null, {}, { _meta: 1, ref: [], name: `${era}__echo`, arguments: 1, capabilities: 1, taskId: {} }];
  for (const path of ['/mcp', `/mcp/${era}`]) {
    const client = await connect(d.replicas, path, 'session');
    for (const method of methods)
      for (const params of odd)
        for (const id of ['\ud800', undefined]) {
          const { raw } = await post(
            d.last,
            path,
            { jsonrpc: '2.0', id, method, params },
            { 'mcp-session-id': client.http.sessionId },
          );
          expect(raw).not.toContain('internal_error');
        }
    await client.close();
  }
  await d.last.expectIdle();
});

test('a call that is open when the gateway is killed is charged once', async () => {
  const { key, id } = await d.key({ tools: ['*'] });
  const open = post(d.last, '/mcp', callOf('session__hang'), bearer(key).headers).catch(() => undefined);
  // An open call is first journalled when it is a second old.
  await sleep(2000);
  await d.restart('SIGKILL');
  await open;
  await d.usage(`key_id=${id}`, { requests: 1, estimated_requests: 1, cost_usd: 0.01 });
});
