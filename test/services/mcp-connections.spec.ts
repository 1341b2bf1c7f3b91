import { ConnectionsRig, SCIM_TOKEN } from '../support/connections-rig';
import { bearer } from '../support/deployment';
import { connect } from '../support/mcp';
import { eventually, gate, sleep } from '../support/wait';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();
const rig = new ConnectionsRig(backend);
const refreshes = () => rig.server.grants('refresh_token').length;

/** Makes the server refuse every token so far, and holds the refresh that follows until the gate opens. */
function holdRefresh() {
  const [held, before] = [gate(), refreshes()];
  rig.server.accessTokens.clear();
  rig.server.onToken = () => held.opened;
  return { open: held.open, before, begun: () => eventually(() => expect(refreshes()).toBe(before + 1)) };
}

test('calls on both replicas wait for one refresh', async () => {
  const [ann, refresh] = [await rig.connected(), holdRefresh()];
  const calls = rig.d.replicas.flatMap((replica) => [1, 2, 3, 4].map(() => ann.call(replica)));
  await refresh.begun();
  await sleep(500);
  refresh.open();
  expect(new Set(await Promise.all(calls))).toEqual(new Set(['ok']));
  expect(refreshes()).toBe(refresh.before + 1);
});

test('a refresh that finishes after a disconnect is revoked, and does not bring the connection back', async () => {
  const [{ server }, ann, refresh] = [rig, await rig.connected(), holdRefresh()];
  const call = ann.call();
  await refresh.begun();
  await ann.disconnect();
  expect(await call).toMatch(/^403 /);
  refresh.open();
  await eventually(() => {
    expect(server.accessTokens.size).toBe(1);
    expect(server.seen.map(({ form }) => form.token)).toContain([...server.accessTokens][0]);
  });
  expect([await ann.status(), await ann.call()]).toEqual(['not_connected', expect.stringMatching(/^403 /)]);
});

test('a second after a disconnect, a block, a deactivation or a deletion, no call or stream has the token', async () => {
  const { d, server } = rig;
  const people = [await rig.connected(), await rig.connected(), await rig.connected(), await rig.connected()] as const;
  const scim = (method: string, path: string, body: object) =>
    d.first.send(`/scim/v2/${path}`, body, { method, ...bearer(SCIM_TOKEN) });
  await scim('POST', 'Users', { userName: people[2].email });
  const { intercept } = server.tools;
  let streams = 0;
  server.tools.intercept = (response, body, request) => {
    if (body?.method === 'subscriptions/listen') {
      streams++;
      response.on('close', () => streams--);
    }
    return intercept!(response, body, request);
  };
  for (const person of people) {
    for (const replica of d.replicas) expect(await person.call(replica)).toBe('ok');
    await (await connect([d.last], '/mcp/notes', 'stateless', person.key)).listen({ toolsListChanged: true });
  }
  expect(streams).toBe(4);
  await people[0].disconnect();
  await d.admin(`PATCH users/${people[1].id}`, { blocked: true });
  await scim('PATCH', `Users/${people[2].id}`, { Operations: [{ op: 'replace', path: 'active', value: false }] });
  await d.admin(`DELETE users/${people[3].id}`);
  await sleep(1000);
  expect(streams).toBe(0);
  for (const person of people) for (const replica of d.replicas) expect(await person.call(replica)).toMatch(/^40[13] /);
});

test("a disconnect closes a joined stream that is waiting for another server's refresh", async () => {
  const [{ d, server }, ann, held] = [rig, await rig.connected(), gate()];
  const { authorization_url } = await ann.browser.json('POST mcp-connections/mail/start');
  server.lifetime = 2;
  await ann.browser.json('POST mcp-connections/mail/finish', server.consent(authorization_url));
  server.onToken = () => held.opened;
  const client = await connect([d.last], '/mcp', 'stateless', ann.key);
  const { closed } = await client.listen({ toolsListChanged: true });
  await sleep(2500);
  expect(await Promise.race([closed, sleep(0, 'open')])).toBe('open');
  await ann.disconnect();
  expect(await Promise.race([closed, sleep(1000, 'open')])).not.toBe('open');
  held.open();
});

test('another replica refreshes once the lease of a dead one has run out', async () => {
  const [{ d, server }, ann, refresh] = [rig, await rig.connected(), holdRefresh()];
  const lost = ann.call(d.last).catch(() => 'lost');
  await refresh.begun();
  d.replicas.pop()!.child.kill('SIGKILL');
  server.onToken = undefined;
  const call = ann.call(d.first);
  await sleep(500);
  expect([await lost, refreshes()]).toEqual(['lost', refresh.before + 1]);
  const table = `${d.env!.SLUICE_DATABASE_SCHEMA}.mcp_connections`;
  await servers.postgres.query(`update ${table} set leased_until = leased_until - 20000`);
  expect(await call).toBe('ok');
});

test('a stream closes while the database hangs, since a block would go unnoticed', async () => {
  const ann = await rig.connected();
  const client = await connect([rig.d.last], '/mcp/notes', 'stateless', ann.key);
  const { closed } = await client.listen({ toolsListChanged: true });
  servers.postgres.signal('SIGSTOP');
  const outcome = await Promise.race([closed, sleep(2500, 'open')]).finally(() => servers.postgres.signal('SIGCONT'));
  expect(outcome).not.toBe('open');
});

test('no token is used while the database is down', async () => {
  const ann = await rig.connected();
  expect(await ann.call()).toBe('ok');
  await servers.postgres.crash();
  await sleep(1000);
  expect(await ann.call()).toContain('database is unavailable');
});
