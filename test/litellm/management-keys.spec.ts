import { EMBEDDED, type Deployment } from '../support/deployment';
import { MASTER_KEY } from '../support/gateway';
import { CENT, sha256, spendAll, startLitellm, type Call } from '../support/litellm-rig';
import { eventually } from '../support/wait';

const DECLARED = 'sk-declared-in-the-config-0123';
let d: Deployment;
let call: Call;

const generate = async (fields: object = {}, key?: string) => {
  const made = await call('/key/generate', fields, key);
  expect(made).toMatchObject({ http: 200 });
  return made;
};
const usable = async (key: string) => {
  const names = ['m', 'other', 'grouped'];
  const outcomes = await Promise.all(names.map((name) => d.outcome(key, name)));
  return names.filter((_, i) => outcomes[i] === 'ok');
};
const countKeys = async () => (await call('/key/list')).total_count;

beforeAll(async () => ({ d, call } = await startLitellm(EMBEDDED, { keys: { declared: { key: DECLARED, rpm: 9 } } })));

test('a generated key is a Sluice key, with its limits and what is left of its budget', async () => {
  const fields = {
    key_alias: 'first',
    models: ['m'],
    max_budget: 0.05,
    budget_duration: '30d',
    spend: 0.03,
    rpm_limit: 50,
  };
  const made = await generate({
    ...fields,
    tpm_limit: '9000',
    max_parallel_requests: 3,
    soft_budget: 0.025,
    duration: '2h',
    tags: ['a'],
    metadata: { app: 'x' },
  });
  expect(made).toMatchObject({
    ...fields,
    tpm_limit: 9000,
    token: sha256(made.key),
    token_id: sha256(made.key),
    created_by: 'master',
  });
  expect(made).toMatchObject({ key_name: `sk-...${made.key.slice(-4)}`, metadata: { app: 'x', tags: ['a'] } });
  expect(Date.parse(made.expires) - Date.parse(made.created_at)).toBe(7_200_000);
  expect((await d.admin('GET keys')).data.find(({ name }: any) => name === 'first')).toMatchObject({
    ...{ models: ['m'], rpm: 50, tpm: 9000, max_concurrent: 3 },
    budget: { usd: 0.05, period: 'month', alerts: [50], spent_usd: 0.03, resets_at: made.budget_reset_at },
  });
  expect(await spendAll(d, made.key)).toMatch(/^2 then 429/);
  expect((await call('/key/info', undefined, made.key)).info.spend).toBe(0.05);
});

test.each([
  [[], ['m', 'other', 'grouped']],
  [
    ['all-proxy-models', 'm'],
    ['m', 'other', 'grouped'],
  ],
  [['all-team-models'], ['m', 'other', 'grouped']],
  [['no-default-models'], []],
  [
    ['beta', 'oth*'],
    ['other', 'grouped'],
  ],
])('the models %j allow %j, and are shown as they were given', async (models, expected) => {
  const made = await generate({ models });
  expect([made.models, await usable(made.key)]).toEqual([models, expected]);
});

test("a list that the admin API has emptied is not shown as LiteLLM's empty one", async () => {
  const { key, id } = await d.key({ models: [] });
  expect((await call(`/key/info?key=${key}`)).info.models).toEqual(['no-default-models']);
  await call('/key/update', { key, models: ['all-proxy-models'] });
  await d.admin(`PATCH keys/${id}`, { models: ['m'] });
  expect((await call(`/key/info?key=${key}`)).info.models).toEqual(['m']);
});

test.each<[string, object]>([
  ['model_max_budget.m.time_period', { model_max_budget: { m: { budget_limit: 1, time_period: '2d' } } }],
  ['model_max_budget.m.rpm_limit', { model_max_budget: { m: { rpm_limit: 1 } } }],
  ['budget_limits', { max_budget: 1, budget_limits: [{ max_budget: 2 }] }],
  ['temp_budget_increase', { temp_budget_increase: 1, temp_budget_expiry: '2999-01-01' }],
  ['temp_budget_expiry', { max_budget: 1, temp_budget_increase: 1 }],
  ['model_rpm_limit', { model_rpm_limit: { m: 0 } }],
  ['metadata.model_tpm_limit', { metadata: { model_tpm_limit: { m: 5 } } }],
  ['metadata.logging', { metadata: { logging: [{ callback_name: 'langfuse' }] } }],
  ['allowed_routes', { allowed_routes: ['/embeddings'] }],
  ['key_type', { key_type: 'read_only' }],
  ['permissions', { permissions: { get_spend_routes: true } }],
  ['aliases', { aliases: { big: 'm' } }],
  ['guardrails', { guardrails: ['lakera'] }],
  ['guardrails', { metadata: { guardrails: ['lakera'] } }],
  ['budget_duration', { max_budget: 1, budget_duration: '12h' }],
  ['budget_id', { budget_id: 'tier' }],
  ['organization_id', { organization_id: 'acme' }],
  ['rpm_limit', { rpm_limit: 0 }],
  ['rpm_limit_type', { rpm_limit_type: 'dynamic' }],
  ['max_budget', { max_budget: -1 }],
  ['max_budgets', { max_budgets: 1 }],
  ['duration', { duration: 'soon' }],
  ['expires', { expires: '2030-01-01' }],
  ['models', { models: 'm' }],
  ['metadata', { metadata: { big: 'x'.repeat(5000) } }],
  ['key_alias', { key_alias: 'a\0b' }],
  ['key', { key: 'sk-short' }],
  ['role', { role: 'admin' }],
  ['team_id', { team_id: 'absent' }],
])('%s is refused by name, and no key is made: %j', async (param, fields) => {
  const before = await countKeys();
  expect(await call('/key/generate', { spend: 1, ...fields })).toMatchObject({ http: 400, error: { param } });
  expect(await countKeys()).toBe(before);
});

test("clients' empty defaults are accepted, and so are restrictions that hold", async () => {
  const defaults = {
    aliases: {},
    config: {},
    permissions: {},
    model_max_budget: {},
    allowed_routes: [],
    budget_id: null,
  };
  const made = await generate({ ...defaults, auto_rotate: false, key_type: 'llm_api', guardrails: ['pii'] });
  expect(made).toMatchObject({
    key_alias: null,
    allowed_routes: ['llm_api_routes'],
    metadata: { guardrails: ['pii'] },
  });
  expect((await call('/key/generate', '')).http).toBe(200);
});

test('an update changes what it names, by key or hash, and takes back what info gave', async () => {
  const { key, token } = await generate({
    models: ['m'],
    max_budget: 5,
    budget_duration: '1mo',
    rpm_limit: 5,
    duration: '1d',
    user_id: 'u',
  });
  const changed = await call('/key/update', {
    key: token,
    max_budget: 7,
    rpm_limit: null,
    duration: null,
    models: null,
  });
  expect(changed).toMatchObject({
    key: token,
    max_budget: 7,
    budget_duration: '1mo',
    rpm_limit: null,
    expires: null,
    models: ['m'],
    user_id: 'u',
  });
  await d.outcome(key, 'm', CENT);
  const { info } = await call(`/key/info?key=${key}`);
  expect(await call('/key/update', { ...info, key, tpm_limit: 900 })).toMatchObject({
    ...info,
    tpm_limit: 900,
    http: 200,
  });
  expect(await call('/key/update', { key, spend: -1 })).toMatchObject({ http: 400, error: { param: 'spend' } });
  expect(await call('/key/update', { key, max_budget: null })).toMatchObject({
    max_budget: null,
    budget_duration: '1mo',
  });
  expect(await call('/key/update', { key, max_budget: 1 })).toMatchObject({ max_budget: 1, budget_duration: '1mo' });
});

test('a key is blocked, unblocked, regenerated and deleted', async () => {
  const { key } = await generate({ key_alias: 'cycle' });
  expect(await call('/key/block', { key })).toMatchObject({ blocked: true });
  expect(await d.outcome(key)).toBe('403 key_blocked');
  expect(await call('/key/unblock', { key })).toMatchObject({ blocked: false });
  expect(await d.outcome(key)).toBe('ok');
  const second = await call(`/key/${key}/regenerate`, { rpm_limit: 40, grace_period: '1h' });
  expect(second).toMatchObject({ key_alias: 'cycle', rpm_limit: 40, spend: 0.01, token: sha256(second.key) });
  expect([await d.outcome(key), await d.outcome(second.key)]).toEqual(['ok', 'ok']);
  const chosen = 'sk-chosen-for-the-third-time';
  expect((await call('/key/regenerate', { key: second.token, new_key: chosen, aliases: { a: 'b' } })).http).toBe(400);
  expect(await d.outcome(second.key)).toBe('ok');
  expect((await call('/key/regenerate', { key: second.token, new_key: chosen })).key).toBe(chosen);
  expect([await d.outcome(second.key), await d.outcome(chosen)]).toEqual(['401 key_rotated', 'ok']);
  expect((await call('/key/delete', { keys: [chosen, 'sk-absent'] })).error.param).toBe('keys[1]');
  expect((await call('/key/delete', { keys: [chosen, DECLARED] })).http).toBe(409);
  expect(await d.outcome(chosen)).toBe('ok');
  expect(await call('/key/delete', { keys: null, key_aliases: ['cycle'] })).toEqual({
    deleted_keys: ['cycle'],
    http: 200,
  });
  expect([await d.outcome(chosen), (await call(`/key/info?key=${chosen}`)).http]).toEqual(['401 key_revoked', 404]);
  await generate({ key_alias: 'cycle' });
});

test('a secret or an alias that is in use is refused, even in a race', async () => {
  const { key } = await generate({ key: 'sk-my-own-key-0123456789' });
  expect(await d.outcome(key)).toBe('ok');
  for (const taken of [key, MASTER_KEY, DECLARED])
    expect(await call('/key/generate', { key: taken })).toMatchObject({
      http: 409,
      error: { sluice_code: 'key_exists' },
    });
  const raced = await Promise.all([1, 2, 3].map(() => call('/key/generate', { key_alias: 'raced' })));
  expect(raced.map(({ http }) => http).sort()).toEqual([200, 409, 409]);
});

test('the list filters and pages, newest first, and metadata cannot pass for a fact', async () => {
  const tokens = [];
  for (let i = 0; i < 3; i++) tokens.push((await generate({ user_id: 'lister', key_alias: `100%_"${i}` })).token);
  await generate({ metadata: { user_id: 'lister', name: '100%_"1', nul: '\0' } });
  expect(await call('/key/list?user_id=lister&size=2')).toEqual({
    keys: [tokens[2], tokens[1]],
    total_count: 3,
    current_page: 1,
    total_pages: 2,
    http: 200,
  });
  expect((await call('/key/list?user_id=lister&size=2&page=2')).keys).toEqual([tokens[0]]);
  expect((await call(`/key/list?key_alias=${encodeURIComponent('100%_"1')}`)).keys).toEqual([tokens[1]]);
  expect((await call(`/key/list?key_hash=${tokens[0]}&return_full_object=True`)).keys).toMatchObject([
    { key_alias: '100%_"0' },
  ]);
  expect((await call('/key/list?key_alias=declared')).keys).toEqual(['declared']);
  expect((await call('/key/list?status=deleted')).error.param).toBe('status');
});

test('a key with no role reads itself and nothing else', async () => {
  const [own, other] = [await generate(), await generate()];
  expect(await call('/key/info', undefined, own.key)).toMatchObject({ key: own.token, info: { spend: 0 } });
  expect(await call(`/key/info?key=${own.key}`, undefined, own.key)).toMatchObject({ key: own.key, http: 200 });
  expect((await call('/key/info', undefined, DECLARED)).info).toMatchObject({ key_alias: 'declared', rpm_limit: 9 });
  for (const asked of [other.token, 'sk-absent'])
    expect((await call(`/key/info?key=${asked}`, undefined, own.key)).http).toBe(403);
});

test('every route needs the role that the admin API asks for', async () => {
  const team = await d.team();
  const keys = [await d.key(), await d.key({ role: 'viewer' }), await d.key({ role: 'team_admin', team })];
  const activity = ['user', 'team', 'tag', 'customer'].map((kind) => `${kind}/daily/activity`);
  const needs = [
    [
      'key/list',
      'team/info',
      'team/list',
      'v2/team/list',
      'user/info',
      'spend/logs',
      'spend/logs/v2',
      'user/list',
      ...activity,
    ],
    ['generate', 'service-account/generate', 'update', 'delete', 'block', 'unblock', 'regenerate', 'x/regenerate'].map(
      (name) => `key/${name}`,
    ),
    [
      ...['user', 'customer', 'end_user', 'budget', 'tag'].flatMap((kind) => [
        `${kind}/new`,
        `${kind}/update`,
        `${kind}/delete`,
      ]),
      ...['customer/block', 'customer/unblock', 'key/x/reset_spend', 'global/spend/reset'],
      ...['new', 'update', 'delete', 'block', 'unblock', 'member_add', 'member_update', 'member_delete'].map(
        (name) => `team/${name}`,
      ),
    ],
  ];
  for (const [rank, paths] of needs.entries()) {
    for (const path of paths) {
      const statuses = [];
      for (const key of ['sk-wrong', ...keys.map(({ key }) => key)])
        statuses.push((await call(`/${path}`, rank === 0 ? undefined : '{', key)).http);
      expect([path, ...statuses.map((status) => status === 401 || status === 403)]).toEqual([
        path,
        true,
        true,
        rank >= 1,
        rank >= 2,
      ]);
    }
  }
});

test("a team's admin is confined to its team, and cannot raise itself", async () => {
  const [team, foreign] = [await d.team({ models: ['m'] }), await d.team()];
  const { key: admin } = await d.key({ role: 'team_admin', team });
  const [theirs, guarded] = [
    await generate({ team_id: foreign, key_alias: 'theirs' }),
    await generate({ team_id: team, guardrails: ['pii'] }),
  ];
  await call('/user/new', { user_id: 'outsider', auto_create_key: false });
  const own = await generate({ user_id: 'unlimited', models: ['all-team-models'] }, admin);
  expect([own.team_id, await usable(own.key)]).toEqual([team, ['m']]);
  const attempts: [string, object | undefined, number][] = [
    ['/key/generate', { team_id: foreign }, 403],
    ['/key/generate', { user_id: 'outsider' }, 400],
    ['/key/update', { key: own.key, user_id: 'somebody' }, 403],
    ['/user/info?user_id=outsider', undefined, 404],
    ['/user/info?user_id=somebody', undefined, 404],
    [`/user/list?team=${foreign}`, undefined, 403],
    ['/customer/list', undefined, 403],
    ['/customer/info?end_user_id=a', undefined, 403],
    ['/budget/list', undefined, 403],
    ['/budget/info', { budgets: ['a'] }, 403],
    ['/tag/list', undefined, 403],
    ['/tag/info', { names: ['a'] }, 403],
    ['/provider/budgets', undefined, 403],
    ['/key/update', { key: own.key, team_id: null }, 403],
    ['/key/update', { key: own.key, team_id: null, user_id: null }, 403],
    ['/key/update', { key: guarded.key, guardrails: [] }, 403],
    ['/key/update', { key: admin, rpm_limit: 5 }, 403],
    ['/key/regenerate', { key: admin }, 403],
    ['/key/regenerate', { key: theirs.token }, 404],
    ['/key/block', { key: theirs.token }, 404],
    ['/key/delete', { key_aliases: ['theirs'] }, 404],
    [`/key/info?key=${theirs.token}`, undefined, 404],
    [`/key/list?team_id=${foreign}`, undefined, 403],
    [`/team/info?team_id=${foreign}`, undefined, 404],
  ];
  for (const [path, body, status] of attempts)
    expect([path, body, (await call(path, body, admin)).http]).toEqual([path, body, status]);
  expect((await call('/key/list', undefined, admin)).total_count).toBe(3);
  expect((await call('/team/list', undefined, admin)).map(({ team_id }: any) => team_id)).toEqual([team]);
  expect((await call('/user/info?user_id=unlimited', undefined, admin)).user_info).toEqual({
    user_id: 'unlimited',
    user_email: null,
    teams: [],
  });
  expect((await call('/user/list', undefined, admin)).users).toEqual([
    { user_id: 'unlimited', user_email: null, teams: [], key_count: 1 },
  ]);
});

test('the audit has the real actor beside the claimed one, and no key reaches it, a log or an error', async () => {
  const { id, key: admin } = await d.key({ role: 'admin' });
  const [secret, next] = ['sk-never-to-be-seen-0001', 'sk-never-to-be-seen-0002'];
  const by = { 'litellm-changed-by': 'master' };
  await call('/key/generate', { key: secret }, admin, by);
  await call(`/key/${secret}/regenerate`, { new_key: next }, admin, by);
  await call('/key/delete', { keys: [next] }, admin, by);
  const { data } = await d.admin(`GET audit?actor=${id}`);
  expect(data.map(({ action, changes }: any) => `${action} ${changes.on_behalf_of.to}`)).toEqual([
    'key.revoke master',
    'key.rotate master',
    'key.create master',
  ]);
  const errors = [
    await call('/key/generate', { key: secret }),
    await call('/key/generate', { [secret]: 1 }),
    await call('/key/generate', { guardrails: [secret] }),
    await call('/key/generate', { team_id: secret }),
    await call('/key/update', { key: secret }),
    await call('/key/delete', { key_aliases: [secret] }),
    await call(`/key/info?key=${secret}`),
    await call('/key/never-to-be-seen/regenerate', {}),
    await call('//key/never-to-be-seen/regenerate/'),
    await call('/key/never-to-be-seen/reset_spend', { reset_to: 0 }),
    await call(`/team/info?team_id=${secret}`),
  ];
  expect(errors.map(({ http }) => http)).toEqual([409, 400, 400, 400, 404, 404, 404, 404, 501, 404, 404]);
  await eventually(() => expect(d.first.logs().at(-1).route).toBe('GET /team/info'));
  expect(JSON.stringify([data, errors]) + d.first.stdout + d.first.stderr).not.toContain('never-to-be-seen');
});
