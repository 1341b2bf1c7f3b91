import { EMBEDDED, type Deployment } from '../support/deployment';
import { MASTER_KEY, runToEnd } from '../support/gateway';
import { pricedConfig, startLitellm, type Call } from '../support/litellm-rig';

const url = 'http://127.0.0.1:9/mcp';
const mcp_servers = { github: { url, litellm_names: ['id-1'] }, wiki: { url, litellm_groups: ['docs'] } };
let d: Deployment;
let call: Call;
let team: string;
let lead: string;

const patch = (id: string, fields: object, key?: string) => d.admin(`PATCH keys/${id}`, fields, key);
const stateOf = async (id: string) => {
  const { tools, tools_only_limit } = await d.admin(`GET keys/${id}`);
  return `${tools_only_limit ? 'limits' : 'grants'} ${JSON.stringify(tools)}`;
};
const idOf = async (name: string) => (await d.admin(`GET keys?name=${name}`)).data[0].id as string;

beforeAll(async () => {
  ({ d, call } = await startLitellm(EMBEDDED, { mcp_servers, teams: { declared: { tools: 'github/*, wiki' } } }));
  team = await d.team({ tools: ['github/*'] });
  lead = (await d.key({ team, role: 'team_admin' })).key;
});

test('keys, teams, users, memberships and the organization take tools, and customers and tags refuse them', async () => {
  const [tools, user] = [['wiki/get_*'], await d.user()];
  for (const route of [`PATCH users/${user.id}`, `PUT teams/${team}/members/${user.id}`, 'PATCH organization']) {
    expect(await d.admin(route, { tools })).toMatchObject({ http: 200, tools });
    expect(await d.admin(route, { tools: null })).toMatchObject({ http: 200, tools: null });
  }
  expect((await d.admin('GET teams/declared')).tools).toEqual(['github/*', 'wiki']);
  expect((await d.key()).tools).toBeNull();
  expect(await d.admin('POST tags', { name: 't', tools })).toMatchObject({ http: 400, error: { param: 'tools' } });
  expect(await d.admin('POST customers', { id: 'c', tools })).toMatchObject({ http: 400, error: { param: 'tools' } });
  expect(JSON.stringify(await d.admin('GET audit'))).toContain('"tools":{"from":null,"to":["wiki/get_*"]}');
});

test.each([
  ['github__search', 'Write "github/search"'],
  ['mcp__github__search', 'Write "github/search"'],
  ['github / search', 'Write "github/search"'],
  ['github/a, wiki/b', 'Write "github/a", "wiki/b"'],
  ['github/', 'Write "github/*"'],
  ['/search', 'Write "*/search"'],
  [7, 'a list of up to 500 patterns'],
])('the pattern %j is refused', async (pattern, hint) => {
  const { http, error } = await d.admin('POST keys', { name: 'k', tools: [pattern] });
  expect([http, error.message]).toEqual([400, expect.stringContaining(hint)]);
});

test("a team admin's list only limits, until an admin changes that list", async () => {
  const { id } = await d.admin('POST keys', { name: 'own', tools: ['wiki/*', '*/*'] }, lead);
  expect((await patch(id, { tools_only_limit: null }, lead)).http).toBe(400);
  const steps = [
    () => patch(id, { rpm: 5 }),
    () => d.admin(`POST keys/${id}/rotate`, {}),
    () => patch(id, { tools: ['*/*'] }, lead),
    () => patch(id, { tools: ['*/*'], rpm: 6 }),
    async () => patch(id, { team: await d.team() }),
    () => patch(id, { team: null }),
  ];
  for (const step of steps) expect(await step()).toMatchObject({ http: 200, tools_only_limit: true });
  await patch(id, { tools: ['wiki/*'] });
  expect(await stateOf(id)).toBe('grants ["wiki/*"]');
});

test("a team admin can narrow an admin's list, and cannot loosen or clear it", async () => {
  const { id } = await d.key({ team, tools: ['github/get_*'] });
  for (const tools of [null, ['github'], ['github/*'], ['*/get_a'], ['github/get*'], ['github/get_a', 'wiki/a']])
    expect(await patch(id, { tools }, lead)).toMatchObject({ http: 403, error: { param: 'tools' } });
  await patch(id, { tools: ['github/get_a*'] }, lead);
  expect(await stateOf(id)).toBe('grants ["github/get_a*"]');
  expect((await patch(id, { tools: ['github/get_*'] }, lead)).http).toBe(200);
});

test('object_permission becomes tools, is shown again, and is updated field by field', async () => {
  const object_permission = {
    mcp_servers: ['id-1'],
    mcp_access_groups: ['docs'],
    mcp_tool_permissions: { github: ['search'] },
  };
  const made = await call('/key/generate', { key_alias: 'permitted', object_permission });
  const id = await idOf('permitted');
  expect([made.object_permission, await stateOf(id)]).toEqual([object_permission, 'grants ["github/search","wiki/*"]']);
  await call('/key/update', { key: made.key, object_permission: { mcp_access_groups: [] } });
  expect(await stateOf(id)).toBe('grants ["github/search"]');

  await patch(id, { tools: ['wiki/get_*'] });
  const shown = (await call(`/key/info?key=${made.key}`)).info.object_permission;
  expect(shown).toMatchObject({ mcp_servers: ['wiki'], mcp_tool_permissions: { wiki: ['get_*'] } });
  expect((await call('/key/update', { key: made.key, object_permission: shown })).http).toBe(200);
  expect(await stateOf(id)).toBe('grants ["wiki/get_*"]');

  const created = await call('/team/new', { team_id: 'permitted', object_permission });
  expect(created.object_permission).toEqual(object_permission);
  expect((await d.admin('GET teams/permitted')).tools).toEqual(['github/search', 'wiki/*']);
});

test.each([
  { mcp_servers: ['*'] },
  { mcp_access_groups: ['none'] },
  { mcp_tool_permissions: { wiki: ['*'] } },
  { vector_stores: ['a'] },
])('the object_permission %j is refused', async (object_permission) =>
  expect((await call('/key/generate', { object_permission })).http).toBe(400),
);

test("LiteLLM's routes let a team admin widen nothing", async () => {
  const own = await call('/key/generate', { key_alias: 'by-lead', object_permission: { mcp_servers: ['wiki'] } }, lead);
  await call('/key/update', { key: own.key, rpm_limit: 3, object_permission: own.object_permission });
  const partial = { key: own.key, object_permission: { mcp_tool_permissions: { github: ['a'] } } };
  expect((await call('/key/update', partial)).http).toBe(400);
  expect(await stateOf(await idOf('by-lead'))).toBe('limits ["wiki/*"]');
  const { key } = await d.key({ team, tools: ['github/*'] });
  for (const servers of [[], ['wiki']])
    expect((await call('/key/update', { key, object_permission: { mcp_servers: servers } }, lead)).http).toBe(403);
});

test('the CLI sets, empties and removes a list', async () => {
  const { id } = await d.key();
  const env = { SLUICE_URL: d.first.url, SLUICE_MASTER_KEY: MASTER_KEY };
  for (const [flag, tools] of [
    ['github/*,wiki/a', ['github/*', 'wiki/a']],
    ['none', []],
    ['inherit', null],
  ] as const) {
    expect(await runToEnd({ args: ['keys', 'update', id, '--tools', flag], env })).toMatchObject({ code: 0 });
    expect((await d.admin(`GET keys/${id}`)).tools).toEqual(tools);
  }
});

test('sluice check warns of an unknown server, and refuses a wrong pattern and tools on a tag', async () => {
  const check = async (more: object) =>
    runToEnd({ args: ['check'], config: await pricedConfig({ mcp_servers, ...more }) });
  const warned = await check({ organization: { tools: ['git*/a', 'gitlab/*'] } });
  expect(warned.code).toBe(0);
  expect(warned.stderr.match(/".*" in the tools of the \w+/g)).toEqual(['"gitlab/*" in the tools of the organization']);
  const { stderr } = await check({ teams: { a: { tools: ['github__search'] } }, tags: { t: { tools: ['wiki'] } } });
  expect(stderr).toContain('Write "github/search"');
  expect(stderr).toMatch(/tags\.t\.tools: unknown key/);
});
