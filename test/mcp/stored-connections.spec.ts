import { hash, randomBytes, sign } from 'node:crypto';
import { join } from 'node:path';
import { ProtectedServer } from '../support/authorization-server';
import { Browser } from '../support/browser';
import { ConnectionsRig, callTool } from '../support/connections-rig';
import { EMBEDDED, bearer } from '../support/deployment';
import { scratch } from '../support/gateway';
import { rsaKeys } from '../support/rsa-keys';
import { eventually } from '../support/wait';

const rig = new ConnectionsRig(EMBEDDED);
const DELEGATED = /^403 .*mcp_key_delegated/;
const NOT_CONNECTED = /^403 .*mcp_not_connected/;
const callWith = (key: string, server = 'notes') => callTool(rig.d.last, server, bearer(key).headers);

const { publicKey, privateKey } = rsaKeys();

beforeAll(async () => {
  const folder = scratch({ 'keys.json': JSON.stringify({ keys: [publicKey.export({ format: 'jwk' })] }) });
  const jwt = { mail: { issuer: 'mail', audience: 'sluice', jwks_file: join(folder, 'keys.json'), user: 'email' } };
  const config = { ...rig.config(rig.server.tools.url), jwt };
  await rig.d.restart('SIGTERM', undefined, { config, env: { ...rig.d.env, SLUICE_LITELLM: 'true' } });
});

function jwtFor(email: string) {
  const parts = [{ alg: 'RS256' }, { iss: 'mail', aud: 'sluice', exp: 9e9, sub: email, email, email_verified: true }];
  const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${text}.${sign('sha256', Buffer.from(text), privateKey).toString('base64url')}`;
}

async function teamWithLead() {
  const [{ d }, ann, team] = [rig, await rig.connected(), await rig.d.team({ tools: ['notes/*'] })];
  await d.admin(`PUT teams/${team}/members/${ann.id}`, {});
  return { d, ann, team, lead: (await d.key({ team, role: 'team_admin' })).key as string };
}

async function connectedTo(name: string, fields: object = {}) {
  const [{ d, server }, { id, browser }] = [rig, await rig.person()];
  await d.admin('POST mcp-servers', { name, url: server.tools.url, oauth: 'user', ...fields });
  const { authorization_url } = await browser.json(`POST mcp-connections/${name}/start`);
  expect(await browser.outcome(`POST mcp-connections/${name}/finish`, server.consent(authorization_url))).toBe('ok');
  const { key } = await d.key({ user: id, tools: ['*'] });
  expect(await callWith(key, name)).toBe('ok');
  return key as string;
}

test("a JWT and a login's token use their own user's connection, until it is disconnected", async () => {
  const [{ d }, ann, bob] = [rig, await rig.connected(), await rig.person()];
  for (const { id } of [ann, bob]) await d.admin(`PATCH users/${id}`, { tools: ['notes/*'] });
  const [verifier, terminal] = [randomBytes(32).toString('base64url'), new Browser(d.last)];
  const { code } = await ann.browser.json('POST logins', { challenge: hash('sha256', verifier, 'base64url') });
  const { secret } = await terminal.json('POST terminal/login', { code, verifier });
  const tokens: string[] = [jwtFor(ann.email), (await terminal.json('POST terminal/token', { secret })).token];
  for (const token of tokens) await eventually(async () => expect(await callWith(token)).toBe('ok'));
  expect(await callWith(jwtFor(bob.email))).toMatch(NOT_CONNECTED);
  await ann.disconnect();
  for (const token of tokens) expect(await callWith(token)).toMatch(NOT_CONNECTED);
});

test('a key that is given to a user later cannot use their connection until it is rotated', async () => {
  const { d, ann, team, lead } = await teamWithLead();
  const { id, key } = await d.admin('POST keys', { name: 'shared', team }, lead);
  await d.admin(`PATCH keys/${id}`, { user: ann.id });
  expect(await callWith(key)).toMatch(DELEGATED);
  expect(await callWith((await d.admin(`POST keys/${id}/rotate`, { grace: '1h' })).key)).toMatch(DELEGATED);
  expect(await callWith((await d.admin(`POST keys/${id}/rotate`, { grace: '0s' })).key)).toBe('ok');
});

test("a team admin's key for a member is delegated, also through LiteLLM's routes", async () => {
  const { d, ann, team, lead } = await teamWithLead();
  const post = async (path: string, body: object, key: string) => {
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    return (await (
      await fetch(d.last.url + path, { method: 'POST', headers, body: JSON.stringify(body) })
    ).json()) as any;
  };
  const made = await d.admin('POST keys', { name: 'for-ann', team, user: ann.id }, lead);
  const generated = await post('/key/generate', { team_id: team, user_id: ann.id }, lead);
  const regenerated = await post('/key/regenerate', { key: (await d.key({ team, user: ann.id })).key }, lead);
  for (const { key } of [made, generated, regenerated]) expect(await callWith(key)).toMatch(DELEGATED);
  expect(await post('/key/generate', { team_id: team }, made.key)).toHaveProperty('error');
});

test('a stored server loses its connections when it is deleted, and sends none to another URL', async () => {
  const [{ d, server }, key, other] = [rig, await connectedTo('wiki'), await ProtectedServer.start()];
  const { version } = (await d.admin('GET catalog/versions')).data[0];
  await d.admin('PATCH mcp-servers/wiki', { url: other.tools.url });
  expect(await callWith(key, 'wiki')).toMatch(NOT_CONNECTED);
  expect(other.seen).toEqual([]);
  await d.admin('POST catalog/rollbacks', { version });
  expect(await callWith(key, 'wiki')).toBe('ok');
  await d.admin('DELETE mcp-servers/wiki');
  await d.admin('POST mcp-servers', { name: 'wiki', url: server.tools.url, oauth: 'user' });
  await eventually(async () => expect(await callWith(key, 'wiki')).toMatch(NOT_CONNECTED));
  await d.admin('DELETE mcp-servers/wiki');
  await d.admin('POST catalog/rollbacks', { version });
  expect(await callWith(key, 'wiki')).toMatch(NOT_CONNECTED);
});

test("a test of an unsaved definition sends neither a client's secret nor a user's token to a new address", async () => {
  const [{ d, server }, other] = [rig, await ProtectedServer.start()];
  await connectedTo('tickets', { client_id: 'sluice', client_secret: 'stored-client-secret' });
  const { url } = other.tools;
  for (const definition of [
    { url },
    { url, client_secret: '[redacted]' },
    { oauth: 'client-credentials', token_url: url },
  ])
    expect((await d.admin('POST mcp-server-tests', { name: 'tickets', definition })).error.code).toBe(
      'credential_required',
    );
  const ann = await rig.person();
  await d.admin('POST mcp-servers', { name: 'files', url: server.tools.url, oauth: 'user' });
  const { authorization_url } = await ann.browser.json('POST mcp-connections/files/start');
  await ann.browser.json('POST mcp-connections/files/finish', server.consent(authorization_url));
  const { key } = await d.key({ user: ann.id, role: 'admin' });
  const test = (definition: object) => d.admin('POST mcp-server-tests', { name: 'files', definition }, key);
  expect(await test({ price: 1 })).toMatchObject({ ok: true });
  expect(await test({ url })).toMatchObject({ ok: false, error_code: 'mcp_not_connected' });
  expect(other.seen).toEqual([]);
});
