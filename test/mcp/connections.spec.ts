import { Browser } from '../support/browser';
import { ConnectionsRig, ENCRYPTION_KEY, callTool } from '../support/connections-rig';
import { EMBEDDED, bearer } from '../support/deployment';
import { eventually } from '../support/wait';

const rig = new ConnectionsRig(EMBEDDED);

test("a key uses its own user's connection, until that is disconnected", async () => {
  const [{ d, server }, ann, bob] = [rig, await rig.connected(), await rig.person()];
  expect(await ann.call()).toBe('ok');
  expect(await bob.call()).toMatch(/^403 .*Connect your account.*https:\/\/console\.test\/console\/connections/);
  expect(await callTool(d.last, 'notes')).toMatch(/^403 .*this credential has none/);
  expect((await d.admin('GET mcp-connections')).data).toMatchObject([{ email: ann.email, status: 'connected' }]);
  expect(await bob.browser.outcome('GET mcp-connections')).toBe('403 role_required');
  expect(await bob.browser.outcome(`DELETE mcp-connections/notes/users/${ann.id}`)).toMatch(/^404 /);

  expect(await ann.disconnect()).toEqual({ revoked: true });
  expect(await ann.call()).toMatch(/^403 /);
  const revoked = server.seen.filter(({ path }) => path === '/revoke').map(({ form }) => form.token);
  expect(revoked.sort()).toEqual([...server.accessTokens, ...server.refreshTokens]);
  const audit = JSON.stringify(await d.admin('GET audit'));
  expect(audit).toMatch(/mcp_connection\.delete.*mcp_connection\.create/);
  expect(audit + d.first.stdout + d.first.stderr).not.toMatch(/(?:access|refresh)-[\da-f]{8}/);
});

test('a state works once, for its own user and browser, and from its own issuer', async () => {
  const [ann, bob] = [await rig.person(), await rig.person()];
  const begin = async () => rig.server.consent(await ann.start());
  for (const iss of ['https://other.test', undefined])
    expect(await ann.finish({ ...(await begin()), iss })).toBe('400 wrong_issuer');
  expect(await ann.finish({ ...(await begin()), error: 'access_denied' })).toBe('400 not_authorized');
  const [response, elsewhere] = [await begin(), await new Browser(rig.d.first).as(ann.account)];
  expect(await bob.finish(response)).toBe('400 invalid_state');
  expect(await elsewhere.outcome('POST mcp-connections/notes/finish', response)).toBe('400 invalid_state');
  expect((await Promise.all([ann.finish(response), ann.finish(response)])).sort()).toEqual(['400 invalid_state', 'ok']);
  expect(rig.server.seen.filter(({ path }) => path === '/register')).toHaveLength(1);
});

test.each([
  [{ authorization_endpoint: 'javascript:alert(1)' }, 'is not an HTTP or HTTPS URL'],
  [{ code_challenge_methods_supported: ['plain'] }, 'does not offer PKCE'],
  [{ issuer: 'https://other.test' }, 'names another issuer'],
])('no browser is sent to an issuer with %j', async (metadata, message) => {
  const { browser } = await rig.person();
  rig.server.metadata = metadata;
  expect((await browser.json('POST mcp-connections/notes/start')).error.message).toContain(message);
});

test('a connection survives a failed refresh, and not a refused one', async () => {
  const [{ server }, ann] = [rig, await rig.connected()];
  server.accessTokens.clear();
  server.onToken = () => [500, { error: 'invalid_grant' }];
  expect(await ann.call()).toContain('refused with status 500');
  expect(await ann.status()).toBe('connected');
  server.onToken = undefined;
  await eventually(async () => expect(await ann.call()).toBe('ok'));
  server.accessTokens.clear();
  server.refreshTokens.clear();
  expect(await ann.call()).toMatch(/^403 .*Connect again/);
  expect(await ann.status()).toBe('expired');
});

test("a key that a team admin has rotated cannot use its user's connection", async () => {
  const [{ d }, ann, team] = [rig, await rig.connected(), await rig.d.team({ tools: ['notes/*'] })];
  await d.admin(`PUT teams/${team}/members/${ann.id}`, {});
  const [own, lead] = [await d.key({ team, user: ann.id }), await d.key({ team, role: 'team_admin' })];
  expect(await callTool(d.last, 'notes', bearer(own.key).headers)).toBe('ok');
  const { key } = await d.admin(`POST keys/${own.id}/rotate`, {}, lead.key);
  expect(await callTool(d.last, 'notes', bearer(key).headers)).toMatch(/^403 .*mcp_key_delegated/);
});

test("a deleted user's tokens are deleted", async () => {
  const [{ d }, ann] = [rig, await rig.connected()];
  await d.admin(`DELETE users/${ann.id}`);
  expect((await d.admin(`GET mcp-connections?user=${ann.id}`)).data).toEqual([]);
});

test('tokens survive a rotation of the key, and are not sent to a changed URL', async () => {
  const [{ d, server }, ann] = [rig, await rig.connected()];
  const before = await d.admin('GET encryption');
  const env = { ...d.env, SLUICE_ENCRYPTION_KEY: 'cd'.repeat(32) };
  await d.restart('SIGTERM', undefined, { env: { ...env, SLUICE_OTHER_ENCRYPTION_KEYS: ENCRYPTION_KEY } });
  expect(await d.admin('GET encryption')).toMatchObject({ values: before.values, is_rotated: false });
  const after = await d.admin('POST encryption/rotate');
  expect(after.values).toEqual({ [after.key_id]: before.values[before.key_id] });
  await d.restart('SIGTERM', undefined, { env });
  expect(await ann.call()).toBe('ok');
  await d.restart('SIGTERM', undefined, { env, config: rig.config(`${server.tools.url}/moved`) });
  expect(await ann.call()).toMatch(/^403 .*Connect again/);
});
