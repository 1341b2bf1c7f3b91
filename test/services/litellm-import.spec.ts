import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { Deployment, EMBEDDED, bearer } from '../support/deployment';
import { body, refusal, runToEnd, scratch } from '../support/gateway';
import { CENT, litellmCaller, pricedConfig, sha256, spendAll, type Call } from '../support/litellm-rig';
import { eventually } from '../support/wait';
import { LitellmTables, dump, secretOf } from './litellm-tables';
import { PostgresServer } from './postgres-server';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();
const [PAST, FUTURE] = ['2020-01-01T00:00:00', '2999-01-01T00:00:00'];
const SPENT = 'then 429 insufficient_quota';
let config: object;

beforeAll(async () => (config = await pricedConfig({ teams: { declared: {} } })));

// A zone far from UTC shows whether Prisma's times are misread.
const attempt = (url: string, env: object, flags: string[] = [], cwd?: string) =>
  runToEnd({
    args: ['import', 'litellm', '--database-url', url, ...flags],
    config,
    cwd,
    env: { TZ: 'Pacific/Auckland', ...env },
  });

async function run(...args: Parameters<typeof attempt>) {
  const { code, stdout, stderr } = await attempt(...args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

/** What one section of a report says of a key. */
const said = (report: string, section: string, alias: string) =>
  report
    .split('\n\n')
    .find((part) => part.startsWith(`${section}:`))
    ?.split('\n')
    .find((line) => line.includes(`key "${alias}"`));

const BLOCKED: Record<string, [fields: object, reason: string]> = {
  'was-blocked': [{ blocked: true }, 'blocked in LiteLLM'],
  'per-model': [{ model_max_budget: { m: { budget_limit: 1, time_period: '2h' } } }, 'model_max_budget'],
  'in-metadata': [{ metadata: { model_rpm_limit: { m: 1 } } }, 'metadata.model_rpm_limit'],
  routes: [{ allowed_routes: ['/embeddings'] }, 'allowed_routes'],
  guarded: [{ metadata: { guardrails: ['lakera'] } }, '"lakera"'],
  hourly: [{ max_budget: 1, budget_duration: '1h' }, 'budget_duration'],
  zero: [{ rpm_limit: 0 }, 'rpm_limit'],
  aliased: [{ aliases: { other: 'm' } }, 'aliases'],
  newer: [{ allowed_ips: ['10.0.0.1'] }, 'allowed_ips is not known'],
  'by-budget-row': [{ budget_id: 'per-model' }, 'model_max_budget'],
  'by-permission': [{ object_permission_id: 'tools' }, 'object_permission.blocked_tools'],
  'by-team': [{ team_id: 'strict' }, 'its team "strict": budget_duration'],
  'by-team-alias': [{ team_id: 'aliasing' }, 'model_aliases'],
  orphan: [{ team_id: 'gone' }, 'its team "gone" does not exist'],
  'name-taken': [{ team_id: 'declared' }, 'exists in Sluice already'],
  'by-user': [{ user_id: 'picky' }, 'its user "picky": model_max_budget'],
  'org-1': [{ organization_id: 'acme' }, 'its organization "acme": max_budget is shared'],
  'org-2': [{ team_id: 'of-acme' }, 'its organization "acme": max_budget is shared'],
  'by-project': [{ project_id: 'closed' }, 'its project "closed": is blocked'],
  'by-policy': [{}, 'the policy "hipaa"'],
  'by-tag': [{ max_budget: 1, metadata: { tags: ['capped'] } }, 'its tag "capped": max_budget would be a second'],
};

describe('into the same PostgreSQL, under two running replicas with Valkey', () => {
  let [d, call, tables, env, report, dryReport, before]: [
    Deployment,
    Call,
    LitellmTables,
    any,
    string,
    string,
    unknown,
  ] = [] as any;
  const info = async (alias: string) => (await call(`/key/info?key=${secretOf(alias)}`)).info;
  const outcome = (alias: string, model = 'm') => d.outcome(secretOf(alias), model, CENT);

  beforeAll(async () => {
    env = backend.fresh();
    tables = await LitellmTables.create(servers.postgres, 'public');
    await tables.run('alter table #VerificationToken add allowed_ips text[], add colour text');
    await tables.add(
      'BudgetTable',
      {
        budget_id: 'tier',
        max_budget: 0.04,
        rpm_limit: 70,
        tpm_limit: 8000,
        budget_duration: '7d',
        budget_reset_at: FUTURE,
      },
      { budget_id: 'per-model', model_max_budget: { m: { rpm_limit: 1 } } },
      { budget_id: 'small', max_budget: 0.03 },
    );
    await tables.add('ModelTable', { id: 1, aliases: { other: 'm' } });
    await tables.add(
      'TeamTable',
      {
        team_id: 'Search Team',
        team_alias: 'search',
        models: ['m', 'beta'],
        max_budget: 0.1,
        spend: 0.07,
        members_with_roles: [{ role: 'admin', user_id: 'ada' }],
      },
      { team_id: 'open', models: [] },
      { team_id: 'shares', metadata: { team_member_budget_id: 'small' } },
      { team_id: 'frozen', blocked: true },
      { team_id: 'strict', max_budget: 5, budget_duration: '14d' },
      { team_id: 'aliasing', model_id: 1 },
      { team_id: 'of-acme', organization_id: 'acme' },
      { team_id: 'declared', max_budget: 1 },
    );
    await tables.add(
      'UserTable',
      { user_id: 'ada', models: ['m'], max_budget: 0.05, spend: 0.03, rpm_limit: 60, password: 'hash-of-a-password' },
      { user_id: 'teams-only', models: ['no-default-models'], max_budget: 0, budget_duration: '2h' },
      { user_id: 'picky', model_max_budget: { m: -1 } },
      { user_id: 'root', user_role: 'proxy_admin', user_email: 'Root@example.com' },
      { user_id: 'twin', user_email: 'root@example.com', max_budget: 1, spend: 2 },
      { user_id: 'litellm-proxy-budget', max_budget: 900, spend: 700, budget_duration: '30d', budget_reset_at: FUTURE },
    );
    await tables.add(
      'TeamMembership',
      { user_id: 'two-keys', team_id: 'open', budget_id: 'small' },
      { user_id: 'one-key', team_id: 'open', budget_id: 'small', spend: 0.02 },
    );
    await tables.add('OrganizationTable', { organization_id: 'acme', budget_id: 'small' });
    await tables.add('ProjectTable', { project_id: 'closed', blocked: true });
    await tables.add(
      'ObjectPermissionTable',
      { object_permission_id: 'tools', blocked_tools: ['shell'] },
      { object_permission_id: 'mcp', mcp_servers: ['a'] },
    );
    await tables.add('AccessGroupTable', { access_group_id: 'extra', access_model_names: ['other'] });
    await tables.add('PolicyAttachmentTable', { attachment_id: '1', policy_name: 'hipaa', keys: ['by-policy*'] });
    await tables.add('TagTable', { tag_name: 'capped', budget_id: 'small', spend: 0.02 });
    await tables.add(
      'EndUserTable',
      { user_id: 'banned', blocked: true },
      { user_id: 'fine', spend: 9 },
      { user_id: 'metered', budget_id: 'small', spend: 0.02 },
      { user_id: 'regional', allowed_model_region: 'eu' },
    );
    await tables.keys({
      plain: {
        ...{
          models: ['m'],
          max_budget: 0.05,
          spend: 0.03,
          budget_duration: '30d',
          budget_reset_at: FUTURE,
          expires: FUTURE,
          rpm_limit: 50,
          tpm_limit: 9000,
        },
        ...{
          max_parallel_requests: 2,
          colour: 'red',
          metadata: { app: 'x', guardrails: ['pii'], logging: [{ callback_vars: { secret: 'of-langfuse' } }] },
        },
      },
      lapsed: { max_budget: 0.02, spend: 0.02, budget_duration: '1d', budget_reset_at: PAST },
      tiered: { budget_id: 'tier', rpm_limit: 30, spend: 0.03 },
      slow: { rpm_limit: 1, budget_duration: '5h', allowed_routes: ['llm_api_routes'], object_permission_id: 'mcp' },
      grouped: { models: ['beta'], access_group_ids: ['extra'] },
      expired: { expires: PAST },
      'in-team': { team_id: 'Search Team', models: ['all-team-models'] },
      'in-frozen': { team_id: 'frozen' },
      personal: { user_id: 'ada' },
      'no-models': { user_id: 'teams-only', team_id: 'open' },
      'only-member': { team_id: 'open', user_id: 'one-key' },
      'member-1': { team_id: 'open', user_id: 'two-keys' },
      'member-2': { team_id: 'open', user_id: 'two-keys' },
      'ada-in-team': { team_id: 'open', user_id: 'ada' },
      'by-default': { team_id: 'shares', user_id: 'unlisted' },
      overspent: { team_id: 'open', user_id: 'twin' },
      'one-model': { model_max_budget: { m: { budget_limit: 0.01, time_period: '1d' } } },
      raised: { max_budget: 0.01, metadata: { temp_budget_increase: 0.02, temp_budget_expiry: FUTURE } },
      'of-admin': { user_id: 'root' },
      session: { team_id: 'litellm-dashboard' },
      unhashed: { token: 'sk-stored-in-the-clear' },
      ...Object.fromEntries(Object.entries(BLOCKED).map(([alias, [fields]]) => [alias, fields])),
    });
    before = await dump(servers.postgres, 'public');
    dryReport = await run(tables.url, env, ['--dry-run']);
    expect(
      await servers.postgres.query('select 1 from pg_namespace where nspname = $1', [env.SLUICE_DATABASE_SCHEMA]),
    ).toEqual([]);
    d = await Deployment.start({ ...backend, fresh: () => env }, { config, env: { SLUICE_LITELLM: 'true' } });
    call = litellmCaller(d);
    expect(await outcome('plain')).toBe('401 invalid_api_key');
    report = await run(tables.url, env);
  }, 60_000);

  test("LiteLLM's tables are untouched, and the dry run foretold the report", async () => {
    expect(await dump(servers.postgres, 'public')).toEqual(before);
    const lines = (text: string) => text.split('\n').slice(text.split('\n').indexOf(''), -2);
    expect(lines(dryReport)).toEqual(lines(report));
    expect(report).toContain('Imported keys: 40 of 40');
    expect(report).toContain('Keys: 40 new, 0 changed, 0 unchanged. Blocked: 21.');
  });

  test('a key answers with its models, limits and remaining budget intact', async () => {
    expect(await info('plain')).toMatchObject({
      ...{
        key_alias: 'plain',
        key_name: 'sk-...lain',
        models: ['m'],
        max_budget: 0.05,
        spend: 0.03,
        budget_duration: '30d',
      },
      ...{
        rpm_limit: 50,
        tpm_limit: 9000,
        max_parallel_requests: 2,
        expires: `${FUTURE}.000Z`,
        metadata: { app: 'x', guardrails: ['pii'] },
      },
    });
    expect([await outcome('plain', 'other'), await spendAll(d, secretOf('plain'))]).toEqual([
      '403 model_not_allowed',
      `2 ${SPENT}`,
    ]);
    expect(await spendAll(d, secretOf('slow'))).toMatch(/^1 then 429 rate_limit/);
    expect(await info('tiered')).toMatchObject({ rpm_limit: 30, tpm_limit: 8000, budget_duration: '7d' });
  });

  test.each([
    ['lapsed', 'm', `2 ${SPENT}`],
    ['tiered', 'm', `1 ${SPENT}`],
    ['in-team', 'other', '0 then 403 model_not_allowed'],
    ['in-team', 'grouped', `3 ${SPENT}`],
    ['in-frozen', 'm', '0 then 403 team_blocked'],
    ['personal', 'other', '0 then 403 model_not_allowed'],
    ['personal', 'm', `2 ${SPENT}`],
    ['ada-in-team', 'other', `0 ${SPENT}`],
    ['member-1', 'm', `3 ${SPENT}`],
    ['member-2', 'm', `0 ${SPENT}`],
    ['by-default', 'm', `3 ${SPENT}`],
    ['one-model', 'm', `1 ${SPENT}`],
    ['raised', 'm', `3 ${SPENT}`],
    ['only-member', 'm', `1 ${SPENT}`],
    ['no-models', 'm', 'no end'],
    ['grouped', 'other', 'no end'],
    ['grouped', 'm', '0 then 403 model_not_allowed'],
    ['expired', 'm', '0 then 401 key_expired'],
    ['session', 'm', '0 then 401 invalid_api_key'],
  ])('the key %s asking for %s: %s', async (alias, model, expected) =>
    expect(await spendAll(d, secretOf(alias), model)).toBe(expected),
  );

  test.each(Object.entries(BLOCKED))('the key %s is blocked and reported', async (alias, [, reason]) => {
    expect(await outcome(alias)).toBe(alias === 'orphan' ? '403 team_missing' : '403 key_blocked');
    expect(said(report, 'Blocked', alias)).toContain(reason);
  });

  test('customers, tags and the proxy keep their blocks, budgets and spend', async () => {
    const send = async (headers: object) =>
      (await body(d.last.chat('m', CENT, bearer(secretOf('of-admin'), headers)))).error?.sluice_code ?? 'ok';
    const outcomes = [];
    for (const id of ['banned', 'regional', 'fine', 'metered', 'metered'])
      outcomes.push(await send({ 'x-sluice-user': id }));
    for (let i = 0; i < 2; i++) outcomes.push(await send({ 'x-sluice-tags': 'capped' }));
    expect(outcomes.join(' ')).toBe('customer_blocked customer_blocked ok ok insufficient_quota ok insufficient_quota');
    expect(report).toContain('Customers: 3 new, 0 changed, 0 unchanged. Blocked: 2. With spend to add: 1.');
    const { budget } = await d.admin('PATCH organization', { budget: { usd: 900, period: 'month' } });
    expect(Math.floor(budget.spent_usd)).toBe(700);
  });

  test('what is left behind is reported, and no secret is copied', async () => {
    expect(report).toMatch(/budget "per-model": model_max_budget.m.rpm_limit[^]*proxy-wide max_budget/);
    expect(report).toMatch(/user "twin": max_budget is spent.*\n.*user "twin": it gets no address/);
    expect(report).toMatch(/"plain".*column colour is not known\n.*metadata.logging is not carried over/);
    expect(report).toMatch(/team "strict": budget_duration .* not held to that\n/);
    expect(report).toContain('and not when LiteLLM would: 2\n');
    expect(said(report, 'Not imported', 'unhashed')).toContain('not a SHA-256 hash');
    expect(said(report, 'Notes', 'of-admin')).toContain('no role');
    expect((await call('/key/list', undefined, secretOf('of-admin'))).http).toBe(403);
    expect((await call('/user/info?user_id=ada')).teams).toMatchObject([
      { team_id: 'Search Team', team_alias: 'search' },
    ]);
    expect(report + JSON.stringify(await dump(servers.postgres, env.SLUICE_DATABASE_SCHEMA))).not.toMatch(
      /of-langfuse|hash-of-a-password|in-the-clear/,
    );
  });

  test('a repeat with nothing new changes nothing', async () => {
    const { data } = await d.admin('GET audit?limit=1');
    expect((await d.admin('GET audit?action=key.create&limit=1')).data).toMatchObject([{ actor: 'sluice import' }]);
    expect(await run(tables.url, env)).toContain(
      'Keys: 0 new, 0 changed, 40 unchanged. Blocked: 21. With spend to add: 0.',
    );
    expect((await d.admin('GET audit?limit=1')).data).toEqual(data);
  });

  test("a repeat takes LiteLLM's changes, and undoes none of Sluice's", async () => {
    const names = ['blocked-here', 'revoked-here', 'rotated-here', 'edited', 'deleted', 'regenerated'];
    await tables.keys({
      ...Object.fromEntries(names.map((alias) => [alias, { rpm_limit: 100 }])),
      both: { max_budget: 0.1, spend: 0.02 },
    });
    await run(tables.url, env);
    await call('/key/block', { key: secretOf('blocked-here') });
    await call('/key/delete', { keys: [secretOf('revoked-here')] });
    const rotated = await call('/key/regenerate', { key: secretOf('rotated-here') });
    await call('/key/update', { key: secretOf('edited'), rpm_limit: 200, models: ['m'] });
    await call('/team/member_delete', { team_id: 'shares', user_id: 'unlisted' });
    await call('/user/delete', { user_ids: ['twin'] });
    const local = await call('/key/generate', { budget_id: 'tier' });
    for (const alias of ['routes', 'hourly']) await call('/key/unblock', { key: secretOf(alias) });
    expect([await outcome('both'), await outcome('both'), await outcome('regenerated')]).toEqual(['ok', 'ok', 'ok']);
    await eventually(async () => expect((await info('both')).spend).toBe(0.04));
    await tables.run(`update #VerificationToken set rpm_limit = 300, tpm_limit = 5000 where rpm_limit = 100;
      update #VerificationToken set spend = 0.07 where key_alias = 'both';
      update #VerificationToken set blocked = false where key_alias = 'was-blocked';
      update #VerificationToken set policies = '{new}' where key_alias = 'hourly';
      update #VerificationToken set token = '${sha256(secretOf('anew'))}' where key_alias = 'regenerated';
      update #BudgetTable set tpm_limit = 7000 where budget_id = 'tier';
      update #TeamTable set members_with_roles = '[]';
      delete from #VerificationToken where key_alias = 'deleted'`);

    const [dry, again] = [await run(tables.url, env, ['--dry-run']), await run(tables.url, env)];
    expect(/^Keys: .*/m.exec(dry)?.[0]).toBe(/^Keys: .*/m.exec(again)?.[0]);
    expect(again).toMatch(
      /user "unlisted" in team "shares": the membership has been ended[^]*user "twin": it has been deleted/,
    );
    expect((await call('/user/info?user_id=ada')).teams).toEqual([]);
    expect([(await info('tiered')).tpm_limit, (await call(`/key/info?key=${local.key}`)).info.tpm_limit]).toEqual([
      7000, 7000,
    ]);
    expect(said(again, 'Blocked', 'deleted')).toContain('deleted in LiteLLM');
    expect(said(again, 'Kept as in Sluice', 'edited')).toContain('rpm, changed on both sides');
    expect(said(again, 'Blocked only in Sluice', 'was-blocked')).toBeDefined();
    await d.becomes(secretOf('deleted'), '403 key_blocked');
    const expected = {
      ...{
        'blocked-here': '403 key_blocked',
        'revoked-here': '401 key_revoked',
        'rotated-here': '401 key_rotated',
        routes: 'ok',
      },
      ...{ hourly: '403 key_blocked', 'was-blocked': '403 key_blocked', regenerated: '401 invalid_api_key' },
    };
    for (const [alias, result] of Object.entries(expected))
      await eventually(async () => expect([alias, await outcome(alias)]).toEqual([alias, result]));
    expect(await d.outcome(rotated.key)).toBe('ok');
    expect(await info('anew')).toMatchObject({ key_alias: 'regenerated', spend: 0.01 });
    expect(await info('edited')).toMatchObject({ rpm_limit: 200, tpm_limit: 5000, models: ['m'] });
    expect((await info('both')).spend).toBe(0.09);
    // This is always refused, and the refusal tells what the counter in Valkey has.
    const tooDear = () => refusal(d.last.chat('m', { max_tokens: 1000 }, bearer(secretOf('both'))));
    await eventually(async () => expect((await tooDear()).message).toContain('$0.09'));
    expect(await spendAll(d, secretOf('both'))).toBe(`1 ${SPENT}`);
  }, 60_000);
});

test('into the embedded database, from an older LiteLLM in a schema of its own, in pages', async () => {
  const tables = await LitellmTables.create(servers.postgres, 'Old-One');
  await tables.run(`drop table #ProjectTable, #ObjectPermissionTable, #AccessGroupTable, #PolicyAttachmentTable, #TagTable;
    alter table #VerificationToken drop project_id, drop policies, drop allowed_routes, drop created_at, drop blocked;
    insert into #VerificationToken (token) select encode(sha256(('sk-bulk-' || i)::bytea), 'hex') from generate_series(1, 2100) i`);
  await tables.keys({ old: { max_budget: 0.03, spend: 0.01 } });
  const cwd = scratch();
  expect(await run(tables.url, {}, ['--dry-run'], cwd)).toContain('Keys: 2101 new');
  expect(existsSync(join(cwd, '.sluice'))).toBe(false);
  expect(await run(tables.url, {}, [], cwd)).toContain('Imported keys: 2000 of 2101');
  const stored = () => readFileSync(join(cwd, '.sluice/sluice.db')).toString('latin1');
  const before = sha256(stored());
  expect(await run(tables.url, {}, ['--dry-run'], cwd)).toContain('Keys: 0 new, 0 changed, 2101 unchanged');
  expect(sha256(stored())).toBe(before);

  const other = await LitellmTables.create(servers.postgres, 'another');
  await other.keys({ stranger: {} });
  expect(await run(other.url, {}, [], cwd)).toContain('Keys: 1 new, 0 changed, 0 unchanged. Blocked: 0.');
  await tables.run(
    `delete from #VerificationToken where token = '${sha256('sk-bulk-1')}'; alter schema "Old-One" rename to restored`,
  );
  expect(await run(tables.url.replace('Old-One', 'restored'), {}, [], cwd)).toMatch(/Keys: 0 new, .* Blocked: 1\./);
  const d = await Deployment.start(EMBEDDED, { config, cwd });
  expect([await spendAll(d, secretOf('old')), await d.outcome('sk-bulk-2100')]).toEqual([`2 ${SPENT}`, 'ok']);
  expect(await attempt(other.url, {}, [], cwd)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Stop it, import, and start it again'),
  });
}, 90_000);

test("a team that is imported under a deleted team's name has only LiteLLM's spend, and its keys work", async () => {
  const tables = await LitellmTables.create(servers.postgres, 'namesake');
  await tables.add('TeamTable', { team_id: 'search', max_budget: 0.03, spend: 0.01 });
  await tables.keys({ imported: { team_id: 'search' } });
  const d = await Deployment.start(EMBEDDED, { config });
  const { id, key } = await d.key({ team: await d.team({ name: 'search' }) });
  expect(await d.outcome(key, 'm', CENT)).toBe('ok');
  for (const path of [`keys/${id}`, 'teams/search']) await d.admin(`DELETE ${path}`);
  await d.restart('SIGTERM', async () => {
    await run(tables.url, {}, [], d.first.cwd);
    expect(await run(tables.url, {}, [], d.first.cwd)).toContain('Keys: 0 new, 0 changed, 1 unchanged');
  });
  expect(await spendAll(d, secretOf('imported'))).toBe(`2 ${SPENT}`);
});

test('there can be more users than teams, and the report on customers is bounded', async () => {
  const tables = await LitellmTables.create(servers.postgres, 'crowded');
  await tables.run(`insert into #UserTable (user_id) select 'u' || i from generate_series(1, 10001) i;
    insert into #EndUserTable (user_id, blocked) select 'c' || i, i % 2 = 0 from generate_series(1, 2100) i`);
  expect(await run(tables.url, {}, ['--dry-run'])).toMatch(
    /customers and budgets: 50\n[^]*Users: 10001 new[^]*Customers: 1050 new/,
  );
});

test('a source that cannot be read whole is refused with the cause, and without its password', async () => {
  const tables = await LitellmTables.create(servers.postgres, 'guarded');
  await tables.run(
    'create role partial login; grant usage on schema guarded to partial; grant select on #VerificationToken to partial',
  );
  const url = servers.postgres.url.replace('sluice@', 'sluice:hunter2@');
  const cases = [
    ['mysql://sluice:hunter2@127.0.0.1/x', 'expected a URL such as'],
    [`${url}?schema=absent`, 'the schema "absent" has no table'],
    [`${url}?sslmode=require`, 'does not support SSL'],
    [`${url}_absent`, 'does not exist'],
    [tables.url.replace('sluice@', 'partial:hunter2@'), 'permission denied for table LiteLLM_TeamTable'],
  ] as const;
  for (const [given, cause] of cases) {
    const { code, stdout, stderr, cwd } = await attempt(given, {});
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(cause) });
    expect([(stdout + stderr).includes('hunter2'), existsSync(join(cwd, '.sluice'))]).toEqual([false, false]);
  }
});

test("TLS is asked for and checked as Prisma's parameters say", async () => {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keySize: 2048,
    algorithm: 'sha256',
  });
  const folder = scratch({ cert, key });
  chmodSync(join(folder, 'key'), 0o600);
  const settings = ['ssl=on', `ssl_cert_file=${folder}/cert`, `ssl_key_file=${folder}/key`];
  const server = await PostgresServer.start(settings.flatMap((setting) => ['-c', setting]));
  await LitellmTables.create(server, 'public');
  const url = `${server.url.replace('127.0.0.1', 'localhost')}?sslmode=require`;
  const errors = [];
  for (const more of ['', `&sslaccept=strict&sslcert=${folder}/cert`, '&sslaccept=strict'])
    errors.push((await attempt(url + more, {}, ['--dry-run'])).stderr);
  expect(errors).toEqual(['', '', expect.stringMatching(/self.signed certificate/)]);
});
