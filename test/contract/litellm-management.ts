import { bearer, type Backend, type Deployment } from '../support/deployment';
import { CENT, spendAll, startLitellm, type Call } from '../support/litellm-rig';
import { eventually } from '../support/wait';

/** Teams, users and spend, whose queries must agree on both databases. */
export function managementContract(backend: Backend) {
  let d: Deployment;
  let call: Call;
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
    const add = (member: object, more = {}) => call('/team/member_add', { team_id, member, ...more });
    await Promise.all(['b', 'c', 'd'].map((user_id) => add({ role: 'user', user_id })));
    expect((await add([{ role: 'user', user_email: 'known@example.com' }])).updated_users).toEqual([
      { user_id: 'known', user_email: 'known@example.com' },
    ]);
    expect((await add({ role: 'user', user_id: 'b' })).http).toBe(409);
    expect((await add({ role: 'user', user_id: 'e' }, { max_budget_in_team: 5 })).error.param).toBe(
      'max_budget_in_team',
    );
    expect((await call('/team/update', { team_id, team_member_budget: 5 })).error.param).toBe('team_member_budget');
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

  test("a user's budget and models are shared by their keys that have no team, made before or after", async () => {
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
    await d.becomes(earlier.key, '403 model_not_allowed', 'other');
    const before = (await call(`/user/info?user_id=${user_id}`)).user_info.spend;
    expect([before, await d.outcome(earlier.key, 'm', CENT), await d.outcome(user.key, 'm', CENT)]).toEqual([
      0,
      'ok',
      'ok',
    ]);
    expect([await spendAll(d, later.key), await d.outcome(inTeam.key, 'other')]).toEqual([
      '1 then 429 insufficient_quota',
      'ok',
    ]);
    await eventually(async () =>
      expect(await call(`/user/info?user_id=${user_id}`)).toMatchObject({
        user_info: { spend: 0.03, teams: ['lab'] },
        keys: { length: 4 },
        teams: [{ team_id: 'lab' }],
      }),
    );
    expect((await d.admin(`GET teams/user.${user_id}`)).budget.usd).toBe(0.03);
    await call('/key/update', { key: inTeam.key, team_id: null });
    await d.becomes(inTeam.key, '403 model_not_allowed', 'other');
    expect((await call('/user/new', { user_id })).http).toBe(409);
  });

  test('a user is refused whole, and rate limits are never dropped', async () => {
    await call('/team/new', { team_id: 'fast' });
    expect((await call('/user/new', { user_id: 'bo', duration: 'soon' })).error.param).toBe('duration');
    expect((await call('/user/new', { user_id: 'bo', teams: ['absent'] })).http).toBe(404);
    const user = await call('/user/new', { user_id: 'bo', rpm_limit: 5, models: ['no-default-models', 'm'] });
    expect(await d.outcome(user.key)).toBe('403 model_not_allowed');
    expect((await call('/key/generate', { user_id: 'bo', team_id: 'fast' })).error.param).toBe('user_id');
    expect((await call('/key/list', undefined, user.key)).http).toBe(403);
    expect((await call('/key/list', undefined, (await call('/user/new', { user_role: 'proxy_admin' })).key)).http).toBe(
      200,
    );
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
      await call('/key/delete', { keys: [b.key] });
      await eventually(async () => expect(await call('/spend/logs?user_id=spender')).toHaveLength(3));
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
      expect(results).toMatchObject([{ date: today, metrics, breakdown: { entities: { [entity]: { metrics } } } }]);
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
