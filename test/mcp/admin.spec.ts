import { Deployment, EMBEDDED } from '../support/deployment';
import { runToEnd, scratch } from '../support/gateway';
import { ERAS, STATELESS, ToolServer, rpc, type Era } from '../support/mcp';
import { eventually } from '../support/wait';

const TOKEN = 'token-of-the-server-0123456789';
const headers = { authorization: `Bearer ${TOKEN}` };
const KEYS = { lead: 'sk-lead-0123456789abcdef', other: 'sk-other-0123456789abcdef', all: 'sk-all-0123456789abcdef' };

let d: Deployment;
let config: object;
const servers = {} as Record<Era, ToolServer>;

beforeAll(async () => {
  for (const era of ERAS) servers[era] = await ToolServer.start(era);
  config = {
    mcp_servers: {
      docs: { url: `${servers.stateless.url}?key=in-the-query`, description: 'The manuals', headers, price: 0.002 },
      payroll: { url: servers.session.url },
    },
    teams: { search: { tools: ['docs/echo'] }, other: {} },
    keys: {
      lead: { key: KEYS.lead, team: 'search', role: 'team_admin' },
      other: { key: KEYS.other, team: 'other', role: 'team_admin' },
      all: { key: KEYS.all, role: 'viewer' },
    },
  };
  d = await Deployment.start(EMBEDDED, { config });
});

const tryServer = (body: object) => d.admin('POST mcp-server-tests', body);

test('a stored server is served, versioned, exported and rolled back, and its credentials are never shown', async () => {
  const { url, seen } = servers.stateless;
  const echo = () => rpc(d.first, '/mcp/own', 'tools/call', { name: 'echo', arguments: {} });
  const created = await d.admin('POST mcp-servers', { name: 'own', url, headers });
  expect(created).toMatchObject({ http: 201, source: 'database', served: true, url });
  expect(created.definition).toEqual({ url, headers: { authorization: '[redacted]' } });
  const changed = await d.admin('PATCH mcp-servers/own', { ...created.definition, description: 'Ours' });
  expect(changed).toMatchObject({ description: 'Ours', version: created.version + 1 });
  expect([(await echo()).status, seen.at(-1)!.headers.authorization]).toEqual([200, headers.authorization]);

  const exported = await (await d.first.send('/admin/v1/catalog/export')).text();
  expect(exported).toMatch(/mcp_servers:\n {2}own:[^]*authorization: \$\{OWN_AUTHORIZATION\}/);
  expect((await d.admin('DELETE mcp-servers/own')).http).toBe(200);
  expect((await echo()).status).toBe(404);
  await d.admin('POST catalog/rollbacks', { version: created.version });
  expect([(await echo()).status, seen.at(-1)!.headers.authorization]).toEqual([200, headers.authorization]);

  const shown = await Promise.all(['mcp-servers', 'catalog/versions', 'audit'].map((path) => d.admin(`GET ${path}`)));
  expect(shown[2].data[0].action).toBe('stored_mcp_server.create');
  expect(JSON.stringify([shown, exported])).not.toMatch(new RegExp(`${TOKEN}|in-the-query`));
  await d.admin('DELETE mcp-servers/own');
});

test('each refusal names the MCP server, and a new URL needs the credentials again', async () => {
  const { url } = servers.stateless;
  await d.admin('POST mcp-servers', { name: 'kept', url, headers });
  const moved = { url: servers.session.url };
  const refusals: [string, object | undefined, string, string][] = [
    ['PATCH mcp-servers/kept', moved, 'credential_required', 'must be given again, because "url" has changed'],
    ['POST mcp-server-tests', { name: 'kept', definition: moved }, 'credential_required', 'must be given again'],
    ['PATCH mcp-servers/kept', { if_version: 0 }, 'version_conflict', 'changed the MCP server "kept"'],
    ['PATCH mcp-servers/kept', { name: 'new' }, 'invalid_value', 'A stored MCP server cannot be renamed'],
    ['POST mcp-servers', { name: 'kept', url }, 'mcp_server_exists', 'The MCP server "kept" exists'],
    ['POST mcp-servers', { name: 'a__b', url }, 'invalid_value', 'The MCP server "a__b" is not valid'],
    ['DELETE mcp-servers/docs', undefined, 'read_only', 'The MCP server "docs" is declared in the config'],
    ['PATCH mcp-servers/none', {}, 'mcp_server_not_found', 'There is no MCP server "none".'],
    ['POST mcp-server-tests', { name: 'none' }, 'mcp_server_not_found', 'There is no MCP server "none".'],
    ['POST mcp-server-tests', {}, 'missing_field', 'Give "name"'],
  ];
  for (const [route, body, code, message] of refusals)
    expect((await d.admin(route, body)).error).toMatchObject({ code, message: expect.stringContaining(message) });
  await d.admin('DELETE mcp-servers/kept');
});

test("a team's admin sees only the servers that the team is granted, and no URL", async () => {
  const list = async (key: string) => (await d.admin('GET mcp-servers', undefined, key)).data;
  expect(await list(KEYS.lead)).toEqual([
    expect.objectContaining({ name: 'docs', description: 'The manuals', url: null, definition: null }),
  ]);
  expect(await list(KEYS.other)).toEqual([]);
  expect(await list(KEYS.all)).toMatchObject([
    { name: 'docs', url: null },
    { name: 'payroll', url: null },
  ]);
  expect((await d.admin('GET mcp-servers/payroll', undefined, KEYS.lead)).error.code).toBe('mcp_server_not_found');
  expect((await d.admin('POST mcp-server-tests', { name: 'docs' }, KEYS.lead)).http).toBe(403);
});

test.each(ERAS)('a test of an unsaved %s server lists every page of its tools, and leaves nothing', async (era) => {
  const { url, sessions, seen, ran } = servers[era];
  const [calls, open] = [ran.length, sessions.size];
  const result = await tryServer({ definition: { url, hidden_tools: ['h*'], tool_prices: { ask: 0.5 } } });
  expect(result).toMatchObject({ ok: true, revision: era === 'session' ? '2025-11-25' : STATELESS, tool_count: 6 });
  expect(result.tools.filter(({ hidden, price_usd }: any) => hidden || price_usd > 0)).toEqual([
    { name: 'ask', description: null, hidden: false, price_usd: 0.5 },
    { name: 'hang', description: null, hidden: true, price_usd: 0 },
  ]);
  if (sessions.size > open) await eventually(() => expect(seen.at(-1)!.method).toBe('DELETE'));
  expect([ran.length, (await d.admin('GET mcp-servers')).data.length]).toEqual([calls, 2]);
});

test('a test reports a server that refuses, disconnects or hangs, and bounds what a server says', async () => {
  const server = await ToolServer.start('stateless');
  const definition = { url: server.url, headers };
  server.intercept = (response) => response.writeHead(401).end();
  expect(await tryServer({ definition })).toMatchObject({
    http: 200,
    ok: false,
    error_code: 'mcp_auth_failed',
    tools: null,
  });
  server.intercept = (response) => response.destroy();
  expect((await tryServer({ definition })).error).toMatch(/^The MCP server "unsaved-server" closed the connection/);
  server.intercept = () => true;
  const hung = await tryServer({ definition: { ...definition, timeout: '200ms' } });
  expect(hung).toMatchObject({ ok: false, error: expect.stringContaining('200ms') });

  const tools = Array.from({ length: 2001 }, (_, i) => ({ name: `t${i}`, description: '' }));
  tools[0] = { name: 'n'.repeat(5000), description: `${headers.authorization} ${'d'.repeat(5000)}` };
  server.intercept = (response, { id, method }) =>
    method === 'tools/list' &&
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, result: { tools } }));
  const huge = await tryServer({ definition });
  const [{ name, description }] = huge.tools;
  expect([huge.tool_count, huge.tools.length, name.length, description.length]).toEqual([2001, 2000, 200, 1000]);
  expect(description).not.toContain(TOKEN);
});

test('the commands create, test, change, list and delete a server', async () => {
  const { url, seen } = servers.session;
  const cwd = scratch({ 'token.txt': `${TOKEN}\n` });
  const run = (...args: string[]) =>
    runToEnd({ args: ['mcp-servers', ...args], env: { SLUICE_URL: d.first.url }, cwd });
  expect((await run('create', 'cli', '--server-url', url, '--token-file', 'token.txt')).stdout).toContain('[redacted]');
  expect((await run('update', 'cli', '--set', 'hidden_tools=[fail]')).code).toBe(0);
  expect((await run('test', 'cli')).stdout).toMatch(/revision 2025-11-25\.\necho\n[^]*fail \(hidden\)/);
  expect(seen.at(-1)!.headers.authorization).toBe(headers.authorization);
  expect((await run('list')).stdout).toMatch(/cli .*database[^]*docs .*The manuals/);
  expect((await run('delete', 'cli')).stdout).toBe('The stored MCP server cli is deleted.\n');
  expect(await run('show', 'cli')).toMatchObject({ code: 1, stderr: expect.stringContaining('no MCP server "cli"') });
});

test('sluice check prints the servers without their credentials', async () => {
  const { stdout } = await runToEnd({ config, args: ['check'] });
  expect(stdout).toContain(`MCP server docs\n  -> ${servers.stateless.url} (headers authorization; within`);
  expect(stdout).toMatch(/\$0.002 a call[^]*valid: 2 MCP servers/);
  expect(stdout).not.toMatch(new RegExp(`${TOKEN}|in-the-query`));
});
