import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { FakeProvider } from '../../apps/fake-provider/src';
import { Deployment, EMBEDDED } from '../support/deployment';
import { ERAS, STATELESS, connect, text, type Era } from '../support/mcp';

const KEY = 'sk-fake';
const provider = new FakeProvider({ apiKey: KEY });
let origin: string;
beforeAll(async () => (origin = await provider.listen(0)));
afterAll(() => provider.close());

async function open(path: string, era: Era) {
  const mode = era === 'session' ? 'legacy' : { pin: STATELESS };
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${KEY}` } };
  const transport = new StreamableHTTPClientTransport(new URL(origin + path), { requestInit });
  await client.connect(transport);
  return { client, transport };
}

const post = (body: unknown, headers: object = {}) =>
  fetch(`${origin}/mcp`, {
    method: 'POST',
    body: typeof body === 'string' ? body : JSON.stringify(body),
    headers: { authorization: `Bearer ${KEY}`, ...headers },
  });

describe.each(ERAS)('the official %s client', (era) => {
  test.each(['/mcp', `/mcp/${era}`])("lists and calls the fake provider's tools at %s", async (path) => {
    const { client } = await open(path, era);
    const before = provider.stats.tool_calls;
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['echo', 'add', 'fail']);
    expect(await client.callTool({ name: 'echo', arguments: { text: 'Grüße' } })).toMatchObject(text('Grüße'));
    expect(await client.callTool({ name: 'add', arguments: { a: 2, b: 3 } })).toMatchObject(text('5'));
    expect(await client.callTool({ name: 'add', arguments: { a: 2 } })).toMatchObject({ isError: true });
    expect(await client.callTool({ name: 'fail' })).toMatchObject({ isError: true });
    await expect(client.callTool({ name: 'nöne' })).rejects.toMatchObject({ code: -32602 });
    expect(provider.stats).toMatchObject({ tool_calls: before + 4, requests: 0 });
    await client.close();
  });

  test('is refused at the path of the other kind of revision', async () => {
    await expect(open(era === 'session' ? '/mcp/stateless' : '/mcp/session', era)).rejects.toThrow(/version/i);
  });
});

test('the tool server refuses what the protocol forbids', async () => {
  const { client, transport } = await open('/mcp', 'session');
  const ended = { 'mcp-session-id': transport.sessionId };
  await transport.terminateSession();
  await client.close();
  const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const at = (version: string) => ({
    ...list,
    params: {
      _meta: { 'io.modelcontextprotocol/protocolVersion': version, 'io.modelcontextprotocol/clientCapabilities': {} },
    },
  });
  const cases: [Promise<Response>, number, number][] = [
    [post(list, ended), 404, -32600],
    [post(list), 400, -32600],
    [post('{'), 400, -32700],
    [post(list, { authorization: 'Bearer wrong' }), 401, -32600],
    [post(list, { origin: 'https://example.com' }), 403, -32600],
    [post(at(STATELESS), { 'mcp-protocol-version': STATELESS, 'mcp-method': 'ping' }), 400, -32020],
    [post(at('2099-01-01')), 400, -32022],
  ];
  for (const [pending, status, code] of cases) {
    const reply = await pending;
    expect([reply.status, ((await reply.json()) as any).error.code]).toEqual([status, code]);
  }
});

test('the demo serves those tools, at a price', async () => {
  const d = await Deployment.start(EMBEDDED, {});
  expect(d.first.stdout + d.first.stderr).toContain(`MCP servers at ${d.first.url}/mcp: demo`);
  for (const era of ERAS) {
    const client = await connect(d.replicas, '/mcp', era);
    expect(await client.callTool({ name: 'demo__add', arguments: { a: 1, b: 2 } })).toMatchObject(text('3'));
  }
  await d.usage('provider=mcp:demo&target_model=add', { requests: 2, cost_usd: 0.002 });
});
