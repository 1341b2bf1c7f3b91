import { bearer, type Backend, type Deployment } from '../support/deployment';
import { body } from '../support/gateway';
import { CENT, pricedConfig, spendAll, startLitellm, type Call } from '../support/litellm-rig';
import { eventually } from '../support/wait';

const SPENT = 'then 429 insufficient_quota';

/** Teams, users, budgets and spend, whose queries must agree on both databases. */
export function managementContract(backend: Backend) {
  let d: Deployment;
  let call: Call;
  const refusalType = async (key: string, model = 'm') =>
    (await body(d.last.chat(model, CENT, bearer(key)))).error.type;
  const members = async (id: string) => (await call(`/team/info?team_id=${id}`)).team_info.members_with_roles;

  beforeAll(async () => ({ d, call } = await startLitellm(backend, { teams: { declared: {} } })));

  test("a team's models and budget hold for its keys, until it is changed, blocked or deleted", async () => {
    const fields = { team_alias: 'Search', models: ['m'], max_budget: 0.02, budget_duration: '7d', rpm_limit: 99 };
    const { team_id, ...team } = await call('/team/new', fields);
    expect(team).toMatchObject({ ...fields, spend: 0, blocked: false, http: 200 });
    const { key, token } = await call('/key/service-account/generate', { team_id });
    expect([await d.outcome(key, 'other'), await spendAll(d, key)]).toEqual([
      '403 model_not_allowed',
      '2 then 429 insufficient_quota',
    ]);
    const changed = await call('/team/update', { team_id, max_budget: 100, models: [] });
    expect(changed).toMatchObject({ team_id, data: { ...fields, max_budget: 100, models: [] } });
    await d.becomes(key, 'ok', 'other');
    expect(await call(`/team/info?team_id=${team_id}`)).toMatchObject({
      team_info: { team_alias: 'Search' },
      keys: [{ token, team_id }],
    });
    expect((await call('/team/block', { team_id })).blocked).toBe(true);
    await d.becomes(key, '403 team_blocked');
    expect((await call('/team/unblock', { team_id })).blocked).toBe(false);
    for (const [other, status] of [
      ['absent', 404],
      ['declared', 409],
    ])
      expect((await call('/team/delete', { team_ids: [team_id, other] })).http).toBe(status);
    await d.becomes(key, 'ok');
    expect(await call('/team/delete', { team_ids: [team_id] })).toEqual({ deleted_teams: [team_id], http: 200 });
    await d.becomes(key, '401 key_revoked');
    expect((await call(`/team/info?team_id=${team_id}`)).http).toBe(404);
  });

  test("ids that do not fit Sluice's names each get a team of their own, under a name that never changes", async () => {
    const ids = [
      'Data Science',
      'Data/Science',
      'user.ada',
      '..',
      '团队',
      'x'.repeat(100),
      'Data-Science.f25168f39ae8524b',
    ];
    for (const team_id of ids) {
      expect(await call('/team/new', { team_id, team_alias: `odd ${team_id}` })).toMatchObject({ team_id, http: 200 });
      expect(await call('/key/generate', { team_id })).toMatchObject({ team_id });
      expect((await call(`/key/list?team_id=${encodeURIComponent(team_id)}`)).total_count).toBe(1);
    }
    expect((await d.admin('GET teams/Data-Science.f25168f39ae8524b')).http).toBe(200);
    expect((await call('/team/new', { team_id: ids[0] })).http).toBe(409);
    expect((await call('/user/info?user_id=ada')).http).toBe(404);
    const page = await call('/v2/team/list?team_alias=ODD&page_size=4&page=2&sort_by=team_id');
    expect(page).toMatchObject({ total: 7, page: 2, page_size: 4, total_pages: 2 });
    expect(page.teams.map(({ team_id }: any) => team_id)).toEqual(ids.toSorted().slice(4));
  });

  test('members are added at once without loss, changed, and removed with their keys', async () => {
    const team_id = 'crew';
    await call('/team/new', { team_id, members_with_roles: [{ role: 'admin', user_id: 'a' }] });
    await call('/user/new', { user_id: 'known', user_email: 'known@example.com', auto_create_key: false });
    const add = (member: object) => call('/team/member_add', { team_id, member });
    await Promise.all(['b', 'c', 'd'].map((user_id) => add({ role: 'user', user_id })));
    expect((await add([{ role: 'user', user_email: 'known@example.com' }])).updated_users).toMatchObject([
      { user_id: 'known', user_email: 'known@example.com' },
    ]);
    expect((await add({ role: 'user', user_id: 'b' })).http).toBe(409);
    expect(
      await call('/team/member_update', { team_id, user_email: 'known@example.com', role: 'admin' }),
    ).toMatchObject({ team_id, user_id: 'known' });
    const [leaving, staying] = [
      await call('/key/generate', { team_id, user_id: 'b' }),
      await call('/key/generate', { team_id, user_id: 'c' }),
    ];
    await call('/team/member_delete', { team_id, user_id: 'b' });
    expect((await call('/team/member_delete', { team_id, user_id: 'b' })).http).toBe(404);
    expect((await members(team_id)).map(({ user_id, role }: any) => `${user_id} ${role}`).sort()).toEqual([
      'a admin',
      'c user',
      'd user',
      'known admin',
    ]);
    await d.becomes(leaving.key, '401 key_revoked');
    expect(await d.outcome(staying.key)).toBe('ok');
    expect(await call('/team/list?user_id=c')).toMatchObject([{ team_id, keys: [{ token: staying.token }] }]);
  });

  test("a user's budget covers all their keys, made before or after, and their models those with no team", async () => {
    const user_id = 'ada@example.com';
    await call('/team/new', { team_id: 'lab' });
    const earlier = await call('/key/generate', { user_id });
    const user = await call('/user/new', {
      user_id,
      models: ['m'],
      max_budget: 0.03,
      teams: ['lab'],
      key_alias: 'ada',
    });
    expect(user).toMatchObject({ user_id, max_budget: 0.03, teams: ['lab'], key_alias: 'ada', team_id: null });
    const [later, inTeam] = [
      await call('/key/generate', { user_id }),
      await call('/key/generate', { user_id, team_id: 'lab' }),
    ];
    await d.sync();
    expect(await d.outcome(earlier.key, 'other')).toBe('403 model_not_allowed');
    const before = (await call(`/user/info?user_id=${user_id}`)).user_info.spend;
    expect([before, await d.outcome(earlier.key, 'm', CENT), await d.outcome(user.key, 'm', CENT)]).toEqual([
      0,
      'ok',
      'ok',
    ]);
    expect([await spendAll(d, later.key), await d.outcome(inTeam.key, 'other', CENT)]).toEqual([
      '1 then 429 insufficient_quota',
      '429 insufficient_quota',
    ]);
    await eventually(async () =>
      expect(await call(`/user/info?user_id=${user_id}`)).toMatchObject({
        user_info: { spend: 0.03, teams: ['lab'] },
        keys: { length: 4 },
        teams: [{ team_id: 'lab' }],
      }),
    );
    expect((await d.admin(`GET users?search=${user_id}`)).data).toMatchObject([
      { budget: { usd: 0.03 }, models: null, personal_models: ['m'], teams: ['lab'] },
    ]);
    const update = { user_id, max_budget: 50, user_email: 'Ada@example.com' };
    expect(await call('/user/update', { ...update, spend: 0.01 })).toMatchObject({ data: { ...update, spend: 0.01 } });
    await d.becomes(inTeam.key, 'ok', 'other');
    expect(await call('/user/list?user_email=ADA&team=lab')).toMatchObject({
      total: 1,
      users: [{ user_id, key_count: 1 }],
    });
    await call('/user/update', { user_email: user_id, blocked: true });
    await d.becomes(inTeam.key, '403 user_blocked');
    expect(await refusalType(inTeam.key)).toBe('auth_error');
    await call('/user/update', { user_id, blocked: false });
    await call('/key/update', { key: inTeam.key, team_id: null });
    await d.becomes(inTeam.key, '403 model_not_allowed', 'other');
    expect(await refusalType(inTeam.key, 'other')).toBe('user_model_access_denied');
    expect((await call('/user/new', { user_id })).http).toBe(409);
    expect((await call('/user/delete', { user_ids: [user_id, 'absent'] })).http).toBe(404);
    expect(await (await d.first.send('/user/delete', { user_ids: [user_id] })).json()).toBe(1);
    await d.becomes(later.key, '401 key_revoked');
    expect(await call('/spend/logs?user_id=absent')).toEqual([]);
  });

  test('a user is refused whole, has rate limits in every team, and loses a role with their keys', async () => {
    await call('/team/new', { team_id: 'fast' });
    expect((await call('/user/new', { user_id: 'bo', duration: 'soon' })).error.param).toBe('duration');
    expect((await call('/user/new', { user_id: 'bo', teams: ['absent'] })).http).toBe(404);
    const user = await call('/user/new', { user_id: 'bo', rpm_limit: 1, models: ['no-default-models', 'm'] });
    expect(await d.outcome(user.key)).toBe('403 model_not_allowed');
    const inTeam = await call('/key/generate', { user_id: 'bo', team_id: 'fast' });
    expect(await spendAll(d, inTeam.key)).toMatch(/^1 then 429 rate_limit/);
    expect(await members('fast')).toEqual([]);
    expect((await call('/team/member_add', { team_id: 'fast', member: { role: 'user', user_id: 'bo' } })).http).toBe(
      200,
    );
    expect((await call('/key/list', undefined, user.key)).http).toBe(403);
    const { key, user_id } = await call('/user/new', { user_role: 'proxy_admin' });
    expect((await call('/user/list?role=proxy_admin', undefined, key)).users).toMatchObject([{ user_id }]);
    await call('/user/update', { user_id, user_role: 'internal_user' });
    expect((await call('/key/list', undefined, key)).http).toBe(403);
  });

  /** Sends a one-cent request with more headers. Returns `ok` or the error's code. */
  async function send(key: string, headers: object) {
    const { error } = await body(d.first.chat('m', CENT, bearer(key, headers)));
    return error?.sluice_code ?? 'ok';
  }

  test("a member has the team's default budget, or one of their own", async () => {
    const team_id = 'shares';
    await call('/team/new', { team_id, team_member_budget: 0.01, team_member_rpm_limit: 70 });
    const member = { role: 'user', user_email: 'rich@example.com' };
    const added = await call('/team/member_add', { team_id, member, max_budget_in_team: 0.05 });
    const [{ user_id }] = added.updated_users;
    expect(await call('/team/member_update', { team_id, user_id, max_budget_in_team: 0.02 })).toMatchObject({
      max_budget_in_team: 0.02,
      rpm_limit: 70,
    });
    const keys = [
      await call('/key/generate', { team_id, user_id }),
      await call('/key/generate', { team_id, user_id: 'usual' }),
    ];
    expect([await spendAll(d, keys[0].key), await spendAll(d, keys[1].key)]).toEqual([`2 ${SPENT}`, `1 ${SPENT}`]);
    await eventually(async () =>
      expect((await call(`/team/info?team_id=${team_id}`)).team_memberships).toMatchObject([
        { user_id, team_id, spend: 0.02, litellm_budget_table: { max_budget: 0.02 } },
        { user_id: 'usual', spend: 0.01, litellm_budget_table: { max_budget: 0.01, rpm_limit: 70 } },
      ]),
    );
    const twice = { team_id: 'twice', members_with_roles: [member, member] };
    expect([(await call('/team/new', twice)).http, (await call('/team/info?team_id=twice')).http]).toEqual([409, 404]);
  });

  test("a customer's budget spans teams and counts earlier spend, and the customer can be blocked", async () => {
    const [user_id, headers] = ['acme/1', { 'x-litellm-customer-id': 'acme/1' }];
    const [one, two] = [(await d.key({ team: await d.team() })).key, (await d.key()).key];
    expect([await send(one, headers), await send(two, headers)]).toEqual(['ok', 'ok']);
    expect(await call(`/end_user/info?end_user_id=${user_id}`)).toMatchObject({
      spend: 0.02,
      litellm_budget_table: null,
    });
    expect(await call('/customer/new', { user_id, alias: 'Acme', max_budget: 0.03 })).toMatchObject({ spend: 0.02 });
    expect([await send(one, headers), await send(two, headers)]).toEqual(['ok', 'insufficient_quota']);
    expect(await call('/customer/update', { user_id, spend: 0.01 })).toMatchObject({ alias: 'Acme', spend: 0.01 });
    await call('/customer/block', { user_ids: [user_id, 'unseen'] });
    expect([await send(two, headers), await send(two, { 'x-sluice-user': 'unseen' })]).toEqual([
      'customer_blocked',
      'customer_blocked',
    ]);
    await call('/customer/unblock', { user_ids: [user_id] });
    expect(await send(two, headers)).toBe('ok');
    expect((await call('/customer/new', { user_id })).http).toBe(409);
    expect((await call('/customer/new', { user_id: 'eu', allowed_model_region: 'eu' })).error.param).toBe(
      'allowed_model_region',
    );
    expect((await call('/customer/delete', { user_ids: ['unseen'] })).deleted_customers).toBe(1);
    expect(await call('/customer/list')).toMatchObject([{ user_id, blocked: false, spend: 0.02 }]);
    expect((await call('/customer/info?end_user_id=unseen')).http).toBe(404);
  });

  test('a change to a reusable budget reaches the keys, customers and tags that have no value of their own', async () => {
    const budget_id = 'tier';
    await call('/budget/new', {
      budget_id,
      max_budget: 0.01,
      budget_duration: '30d',
      rpm_limit: 50,
      tpm_limit: 90_000,
    });
    const { key } = await call('/key/generate', { budget_id, rpm_limit: 40, metadata: { nul: '\0' } });
    const bystander = await call('/key/generate', { metadata: { budget_id } });
    await call('/customer/new', { user_id: 'tiered', budget_id });
    await call('/tag/new', { name: 'Tiered', budget_id });
    const tagged = () => send(bystander.key, { 'x-litellm-tags': 'Tiered' });
    expect([await send(key, {}), await send(key, {}), await tagged(), await tagged()]).toEqual([
      'ok',
      'insufficient_quota',
      'ok',
      'insufficient_quota',
    ]);
    await call('/key/update', { key, temp_budget_increase: 0.01, temp_budget_expiry: '2999-01-01T00:00:00.123456' });
    const change = { max_budget: 0.02, rpm_limit: 60, tpm_limit: null };
    await call('/budget/update', { budget_id, ...change });
    expect([await send(key, {}), await send(key, {}), await send(key, {}), await tagged()]).toEqual([
      'ok',
      'ok',
      'insufficient_quota',
      'ok',
    ]);
    expect((await call(`/key/info?key=${key}`)).info).toMatchObject({
      ...change,
      budget_id,
      rpm_limit: 40,
      budget_duration: '30d',
      metadata: { temp_budget_increase: 0.01 },
    });
    expect((await call('/customer/info?end_user_id=tiered')).litellm_budget_table).toMatchObject(change);
    expect((await call('/tag/info', { names: ['Tiered'] })).Tiered).toMatchObject({
      spend: 0.02,
      litellm_budget_table: change,
    });
    expect((await call(`/key/info?key=${bystander.key}`)).info.max_budget).toBeNull();
    expect((await call('/key/generate', { tags: ['Tiered'] })).error.param).toBe('tags');
    expect((await call('/budget/delete', { id: budget_id })).http).toBe(409);
    expect(await call('/key/update', { key, budget_id: null })).toMatchObject({ max_budget: null, rpm_limit: 40 });
    await call('/customer/delete', { user_ids: ['tiered'] });
    await call('/tag/delete', { name: 'Tiered' });
    expect(await call('/budget/info', { budgets: [budget_id] })).toMatchObject([change]);
    expect([(await call('/budget/delete', { id: budget_id })).http, await call('/budget/list')]).toEqual([200, []]);
  });

  test('a key can have a budget for a model, several periods and a temporary increase', async () => {
    const fields = {
      model_max_budget: { m: { budget_limit: 0.01, time_period: '1d' } },
      budget_limits: [{ max_budget: 0.03, budget_duration: '7d' }],
    };
    const made = await call('/key/generate', fields);
    expect(made).toMatchObject(fields);
    expect([await spendAll(d, made.key), await spendAll(d, made.key, 'other')]).toEqual([`1 ${SPENT}`, `2 ${SPENT}`]);
    expect(await call('/key/update', { key: made.key, model_max_budget: {} })).toMatchObject({
      budget_limits: fields.budget_limits,
    });
    const raised = (temp_budget_expiry: string) =>
      call('/key/generate', { max_budget: 0.01, temp_budget_increase: 0.01, temp_budget_expiry });
    const [now, past] = [await raised('2999-01-01T00:00:00+02:00'), await raised('2020-01-01')];
    expect([await spendAll(d, now.key), await spendAll(d, past.key)]).toEqual([`2 ${SPENT}`, `1 ${SPENT}`]);
  });

  test("only an admin resets spend, which is audited and leaves the ledger's figures", async () => {
    const team_id = 'resettable';
    await call('/team/new', { team_id, max_budget: 1, budget_duration: '30d' });
    const { key, token } = await call('/key/generate', { team_id, max_budget: 0.03, spend: 0.01 });
    const lead = (await d.key({ team: team_id, role: 'team_admin' })).key;
    expect([await send(key, {}), await send(key, {}), await send(key, {})]).toEqual(['ok', 'ok', 'insufficient_quota']);
    expect((await call('/key/update', { key, spend: 0 }, lead)).http).toBe(403);
    expect((await call('/key/update', { key, spend: 0.03 }, lead)).http).toBe(200);
    expect((await call(`/key/${token}/reset_spend`, { reset_to: 1 })).error.param).toBe('reset_to');
    expect(await call(`/key/${token}/reset_spend`, { reset_to: 0.02 })).toMatchObject({
      spend: 0.02,
      previous_spend: 0.03,
    });
    expect([await send(key, {}), await send(key, {})]).toEqual(['ok', 'insufficient_quota']);
    expect((await d.admin('GET audit?action=key.reset_spend')).data).toMatchObject([
      { team: team_id, changes: { spent_usd: { from: 0.03, to: 0.02 } } },
    ]);
    expect((await call('/team/update', { team_id, spend: 0.5 })).data.spend).toBe(0.5);
    expect((await call('/global/spend/reset', {})).status).toBe('success');
    expect(await call(`/team/info?team_id=${team_id}`)).toMatchObject({
      team_info: { spend: 0 },
      keys: [{ spend: 0 }, { spend: 0 }],
    });
    expect(await d.admin(`GET usage?team=${team_id}`)).toMatchObject({ cost_usd: 0.03 });
  });

  test('a repricing changes only the spend that came after a reset', async () => {
    const own = await startLitellm(backend);
    const from = new Date().toISOString();
    const { team_id } = await own.call('/team/new', { max_budget: 1 });
    const { key, token } = await own.call('/key/generate', { team_id, max_budget: 1 });
    const spend = async (requests: number) => {
      expect(await own.d.outcome(key, 'm', CENT)).toBe('ok');
      await own.d.usage(`team=${team_id}`, { requests });
    };
    await spend(1);
    await spend(2);
    expect(await own.call(`/key/${token}/reset_spend`, { reset_to: 0 })).toMatchObject({ previous_spend: 0.02 });
    await spend(3);
    // Sending back the current figure resets nothing.
    expect((await own.call('/team/update', { team_id, spend: 0.03 })).http).toBe(200);

    for (const [output, ofKey, ofTeam] of [
      [1000, 0.005, 0.015],
      [8000, 0.04, 0.12],
    ] as const) {
      const config = await pricedConfig();
      config.models.m.targets[0]!.price.output = output;
      await own.d.restart('SIGTERM', undefined, { config });
      const repricing = await own.d.admin('POST repricings', { from, to: '2999-01-01', reason: 'A new price.' });
      expect(repricing).toMatchObject({ changed_requests: 3 });
      expect(await own.call(`/team/info?team_id=${team_id}`)).toMatchObject({
        team_info: { spend: ofTeam },
        keys: [{ spend: ofKey }],
      });
    }
    await own.d.stop();
  });

  describe('spend', () => {
    let [a, b, viewer, firstId, today, dates]: any[] = [];

    beforeAll(async () => {
      await call('/team/new', { team_id: 'Big Spenders', team_alias: 'big' });
      a = await call('/key/generate', {
        team_id: 'Big Spenders',
        user_id: 'spender',
        key_alias: 'spend-a',
        metadata: { nul: '\0' },
      });
      b = await call('/key/generate', { user_id: 'spender' });
      viewer = (await d.key({ role: 'viewer', team: await d.team() })).key;
      const labels = { 'x-sluice-tags': 'red,blue', 'x-sluice-user': 'customer-1' };
      firstId = (await d.last.chat('m', CENT, bearer(a.key, labels))).headers.get('x-request-id');
      await d.outcome(a.key, 'other', CENT);
      await d.outcome(b.key, 'm', CENT);
      await eventually(async () => expect(await call('/spend/logs?user_id=spender')).toHaveLength(3));
      // Past requests stay with the user who made them.
      await call('/key/update', { key: a.key, user_id: 'successor' });
      await call('/key/delete', { keys: [b.key] });
      today = (await call(`/spend/logs?request_id=${firstId}`))[0].startTime.slice(0, 10);
      dates = `start_date=${today}&end_date=${today}`;
    });

    test('logs are rows, or with dates a total for each day', async () => {
      expect(await call(`/spend/logs?request_id=${firstId}`)).toMatchObject([
        {
          ...{
            request_id: firstId,
            api_key: a.token,
            call_type: 'acompletion',
            spend: 0.01,
            completion_tokens: 5,
            model: 'real',
            model_group: 'm',
          },
          ...{
            user: 'spender',
            team_id: 'Big Spenders',
            end_user: 'customer-1',
            request_tags: ['red', 'blue'],
            status: 'success',
          },
        },
      ]);
      expect(await call(`/spend/logs?api_key=${b.key}&${dates}&summarize=false`)).toMatchObject([
        { api_key: b.token, team_id: '' },
      ]);
      expect(await call('/spend/logs?api_key=sk-absent')).toEqual([]);
      expect(await call(`/spend/logs?user_id=spender&${dates}`)).toEqual([
        {
          startTime: today,
          spend: 0.03,
          [a.token]: 0.02,
          [b.token]: 0.01,
          users: { spender: 0.03 },
          models: { m: 0.02, other: 0.01 },
        },
      ]);
    });

    test('the second version filters and pages', async () => {
      const times = `start_date=${today} 00:00:00&end_date=${today} 23:59:59`;
      expect(await call(`/spend/logs/v2?${times}&user_id=spender&page_size=2&page=2`)).toMatchObject({
        data: [{ request_id: firstId }],
        total: 3,
        page: 2,
        page_size: 2,
        total_pages: 2,
      });
      const totals = [];
      for (const filter of [
        'team_id=Big Spenders',
        'key_alias=spend-a&model=m',
        'end_user=customer-1',
        'user_id=spender&status_filter=failure',
        'user_id=spender&status_filter=success',
      ])
        totals.push((await call(`/spend/logs/v2?${dates}&${filter}`)).total);
      expect(totals).toEqual([2, 1, 1, 0, 3]);
      expect((await call('/spend/logs/v2?min_spend=1')).error.param).toBe('min_spend');
      expect((await call('/spend/logs/v2?start_date=2026-02-31&end_date=2026-03-01')).error.param).toBe('start_date');
    });

    test.each([
      ['user', 'user_id=spender', 'spender', 3],
      ['team', 'team_ids=Big Spenders', 'Big Spenders', 2],
      ['tag', 'tags=red', 'red', 1],
      ['customer', 'end_user_ids=customer-1,customer-2', 'customer-1', 1],
    ])('daily activity by %s', async (kind, filter, entity, requests) => {
      const metrics = {
        spend: requests / 100,
        api_requests: requests,
        successful_requests: requests,
        failed_requests: 0,
        completion_tokens: 5 * requests,
      };
      const { results, metadata } = await call(`/${kind}/daily/activity?${dates}&${filter}`);
      expect(results).toMatchObject([
        { date: today, metrics, breakdown: { entities: { [entity]: { metrics } }, providers: { a: { metrics } } } },
      ]);
      expect(results[0].breakdown.api_keys[a.token].metadata).toEqual({
        key_alias: 'spend-a',
        team_id: 'Big Spenders',
      });
      expect(metadata).toMatchObject({
        total_spend: metrics.spend,
        total_api_requests: requests,
        total_tokens: results[0].metrics.total_tokens,
        has_more: false,
      });
      expect((await call(`/${kind}/daily/activity?${dates}`, undefined, viewer)).results).toEqual([]);
    });

    test("another team's viewer sees none of it", async () => {
      for (const query of ['', dates, `request_id=${firstId}`, `api_key=${a.token}`, 'user_id=spender'])
        expect(await call(`/spend/logs?${query}`, undefined, viewer)).toEqual([]);
      expect((await call('/spend/logs/v2', undefined, viewer)).total).toBe(0);
      for (const path of ['/spend/logs/v2?team_id=Big Spenders', `/team/daily/activity?${dates}&team_ids=Big Spenders`])
        expect((await call(path, undefined, viewer)).http).toBe(403);
    });
  });
}
