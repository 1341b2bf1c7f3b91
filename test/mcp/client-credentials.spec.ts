import { ProtectedServer } from '../support/authorization-server';
import { callTool } from '../support/connections-rig';
import { Gateway } from '../support/gateway';
import { eventually } from '../support/wait';

const SECRET = 'client-secret-0123456789';
const NAMES = ['plain', 'brief', 'failing', 'moving', 'foreign', 'large', 'guarded', 'direct'] as const;
const servers = {} as Record<(typeof NAMES)[number], ProtectedServer>;
let [gateway, strict]: Gateway[] = [];
const call = (name: string, at = gateway!) => callTool(at, name);

beforeAll(async () => {
  const mcp_servers: Record<string, object> = {};
  for (const name of NAMES) {
    const { tools, issuer } = (servers[name] = await ProtectedServer.start());
    const client = { oauth: 'client-credentials', client_id: 'sluice', client_secret: SECRET };
    mcp_servers[name] = { url: tools.url, ...client, ...(name === 'direct' && { token_url: `${issuer}/token` }) };
  }
  const config = { mcp_servers };
  const env = { SLUICE_MCP_OAUTH_PRIVATE_NETWORKS: 'true' };
  [gateway, strict] = await Promise.all([Gateway.start({ config, env }), Gateway.start({ config })]);
});

test('calls share one token for the discovered resource, and a refused token is replaced', async () => {
  const { plain } = servers;
  expect(await Promise.all([call('plain'), call('plain'), call('plain')])).toEqual(['ok', 'ok', 'ok']);
  expect(plain.grants('client_credentials')).toMatchObject([
    { form: { resource: plain.tools.url, scope: 'read' }, authorization: `Basic ${btoa(`sluice:${SECRET}`)}` },
  ]);
  plain.accessTokens.clear();
  expect(await call('plain')).toBe('ok');
  expect([plain.grants('client_credentials').length, plain.tools.ran.length]).toEqual([2, 4]);
});

test('a token is renewed while calls go on', async () => {
  servers.brief.lifetime = 2;
  const outcomes = new Set<string>();
  await eventually(async () => {
    outcomes.add(await call('brief'));
    expect(servers.brief.grants('client_credentials')).toHaveLength(2);
  });
  expect([...outcomes]).toEqual(['ok']);
});

test('a failure names its cause and no secret, and is followed by a pause', async () => {
  const { failing } = servers;
  failing.onToken = () => [401, { error: 'invalid_client', error_description: `Not ${SECRET}` }];
  for (const outcome of [await call('failing'), await call('failing')]) {
    expect(outcome).toContain('the token endpoint refused with status 401 (invalid_client)');
    expect(outcome + gateway!.stdout + gateway!.stderr).not.toContain(SECRET);
  }
  expect(failing.grants('client_credentials')).toHaveLength(1);
  failing.onToken = undefined;
  await eventually(async () => expect(await call('failing')).toBe('ok'));
});

test('the secret does not follow a server to another issuer', async () => {
  const [{ moving }, other] = [servers, await ProtectedServer.start()];
  expect(await call('moving')).toBe('ok');
  moving.resource = { authorization_servers: [other.issuer] };
  moving.onToken = () => [500, {}];
  moving.accessTokens.clear();
  await eventually(async () => expect(await call('moving')).toContain('names another issuer'));
  expect(other.grants('client_credentials')).toEqual([]);
});

test("metadata that is another resource's, or too large, is refused", async () => {
  servers.foreign.resource = { resource: servers.plain.tools.url };
  servers.large.metadata = { padding: 'x'.repeat(300_000) };
  expect(await call('foreign')).toContain('describes another resource');
  expect(await call('large')).toContain('sent more than 256 KiB');
});

test('by default, metadata and its redirects do not lead to a private address, and token_url does', async () => {
  const { guarded, foreign } = servers;
  expect(await call('guarded', strict)).toContain('the address is in a private network');
  const { intercept } = foreign.tools;
  foreign.tools.intercept = (response, body, request) =>
    request.method === 'GET'
      ? response.writeHead(302, { location: guarded.issuer }).end()
      : intercept!(response, body, request);
  expect(await call('foreign', strict)).toContain('the address is in a private network');
  expect(guarded.seen).toEqual([]);
  expect(await call('direct', strict)).toBe('ok');
});
