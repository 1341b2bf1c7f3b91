import { CENT_PRICE, cents, propagated, spendCent, spendCents } from '../support/cents';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';

export function usersContract(backend: Backend) {
  let d: Deployment;

  beforeAll(async () => {
    const { config } = await Upstream.start();
    const models = { '*': { targets: [{ provider: 'a', price: CENT_PRICE }] } };
    const organization = { user_budget: cents(5000), user_limits: { rpm: 30 } };
    d = await Deployment.start(backend, { config: { ...config, models, organization, teams: { declared: {} } } });
  });
  afterAll(() => d.stop());

  test("a user's budget covers all the user's keys, in any team or none", async () => {
    const [one, two] = [await d.team(), await d.team()];
    const { id, email } = await d.user({ teams: [one, two], budget: cents(3) });
    const keys = [
      await d.key({ user: id, team: one }),
      await d.key({ user: id, team: two }),
      await d.key({ user: id }),
    ];
    for (const { key } of keys) expect(await spendCent(d.last, key)).toBe('a');
    for (const { key } of keys) expect(await spendCent(d.first, key)).toBe(`429 insufficient_quota user:${email}`);
    await eventually(async () => expect((await d.admin(`GET users/${id}`)).budget).toMatchObject({ spent_usd: 0.03 }));
    expect((await d.admin(`GET keys?user=${id}`)).data).toHaveLength(3);
  });

  test("a member's budget applies in that team only, and the membership's own replaces the team's default", async () => {
    const [team, other] = [await d.team({ member_budget: cents(1) }), await d.team()];
    const { id, email } = await d.user({ teams: [team, other] });
    const [inside, outside] = [await d.key({ user: id, team }), await d.key({ user: id, team: other })];
    const refused = `429 insufficient_quota member:${email} in ${team}`;
    expect(await spendCents(d, 2, inside.key)).toEqual(['a', refused]);
    expect(await spendCents(d, 2, outside.key)).toEqual(['a', 'a']);
    expect((await d.admin(`GET teams/${team}/members`)).data).toMatchObject([
      { user: id, budget: { is_default: true } },
    ]);
    await d.admin(`PUT teams/${team}/members/${id}`, { budget: cents(2) });
    await propagated(d);
    expect(await spendCents(d, 2, inside.key)).toEqual(['a', refused]);
  });

  test("the organization's defaults apply to a user field by field", async () => {
    const [plain, own] = [await d.user(), await d.user({ rpm: 2 })];
    expect([plain.budget, own.budget]).toMatchObject([{ usd: 50, is_default: true }, { is_default: true }]);
    const limitOf = async ({ id }: any) =>
      (await d.last.chat('m', {}, bearer((await d.key({ user: id })).key))).headers.get('x-ratelimit-limit-requests');
    expect([await limitOf(plain), await limitOf(own)]).toEqual(['30', '2']);
  });

  test('a refused model names the account that does not allow it', async () => {
    const team = await d.team({ models: ['x', 'y'] });
    const { id, email } = await d.user({ teams: [team], models: ['y', 'z'] });
    const { key } = await d.key({ user: id, team });
    expect(await Promise.all(['x', 'y', 'z'].map((model) => spendCent(d.last, key, { model })))).toEqual([
      `403 model_not_allowed user:${email}`,
      'a',
      `403 model_not_allowed team:${team}`,
    ]);
  });

  test("blocking a user stops the user's keys, also in the admin API, and no other key of the team", async () => {
    const { id } = await d.user({ teams: ['declared'] });
    const own = [await d.key({ user: id, team: 'declared' }), await d.key({ user: id, role: 'admin' })];
    const other = await d.key({ team: 'declared' });
    for (const { key } of own) await d.becomes(key, 'ok');
    expect(await d.admin(`PATCH users/${id}`, { blocked: true })).toMatchObject({ status: 'blocked' });
    for (const { key } of own) await d.becomes(key, '403 user_blocked');
    expect(await d.admin(`PATCH users/${id}`, { blocked: false }, own[1].key)).toMatchObject({ http: 403 });
    expect(await d.outcome(other.key)).toBe('ok');
    await d.admin(`PATCH users/${id}`, { blocked: null });
    await d.becomes(own[0].key, 'ok');
  });

  test('deleting a user revokes the keys, and a new user with the address inherits nothing', async () => {
    const { id, email } = await d.user({ budget: cents(1) });
    const { key } = await d.key({ user: id });
    expect(await spendCent(d.last, key)).toBe('a');
    expect(await d.admin(`DELETE users/${id}`)).toMatchObject({ status: 'deleted' });
    await d.becomes(key, '401 key_revoked');
    expect(await d.admin(`GET users/${id}`)).toMatchObject({ http: 404 });
    expect((await d.admin('POST keys', { name: 'k', user: id })).error.code).toBe('user_not_found');
    const next = await d.user({ email, budget: cents(1) });
    expect(await spendCent(d.last, (await d.key({ user: next.id })).key)).toBe('a');
  });

  test("leaving a team stops the user's keys in it, and a new team with its name has no members", async () => {
    const team = await d.team();
    const { id } = await d.user({ teams: [team] });
    const [inside, outside] = [await d.key({ user: id, team }), await d.key({ user: id })];
    await d.admin(`DELETE teams/${team}/members/${id}`);
    await d.becomes(inside.key, '403 not_a_member');
    expect(await d.outcome(outside.key)).toBe('ok');
    expect((await d.admin('POST keys', { name: 'k', user: id, team })).error.code).toBe('not_a_member');
    await d.admin(`PATCH users/${id}`, { teams: [team] });
    await d.becomes(inside.key, 'ok');
    await d.admin(`DELETE keys/${inside.id}`);
    await d.admin(`DELETE teams/${team}`);
    await d.team({ name: team });
    expect((await d.admin(`GET users/${id}`)).teams).toEqual([]);
  });

  test("a team admin sees only its team's members, and cannot take a key away from its user", async () => {
    const [team, other] = [await d.team(), await d.team()];
    const [member, stranger] = [await d.user({ teams: [team, other] }), await d.user({ teams: [other] })];
    const { key: admin } = await d.key({ team, role: 'team_admin' });
    expect((await d.admin('GET users', undefined, admin)).data).toMatchObject([{ id: member.id, teams: [team] }]);
    expect(await d.admin(`GET users/${stranger.id}`, undefined, admin)).toMatchObject({ http: 404 });
    expect(await d.admin(`GET teams/${other}/members`, undefined, admin)).toMatchObject({ http: 404 });
    expect(await d.admin('POST keys', { name: 'k', user: stranger.id }, admin)).toMatchObject({ http: 400 });
    const key = await d.admin('POST keys', { name: 'k', user: member.id }, admin);
    expect(await d.admin(`PATCH keys/${key.id}`, { user: null }, admin)).toMatchObject({ http: 403 });
  });

  test('a team admin can neither drop a further budget that an admin set, nor add an increase', async () => {
    const team = await d.team();
    const { key: admin } = await d.key({ team, role: 'team_admin' });
    const { id } = await d.key({ team, budget: cents(5), budgets: [cents(2, { model: 'x' })] });
    const change = async (fields: object) => (await d.admin(`PATCH keys/${id}`, fields, admin)).http;
    expect(await change({ budgets: null })).toBe(403);
    expect(await change({ budgets: [cents(2, { model: 'y' })] })).toBe(403);
    expect(await change({ budget: cents(5, { increase: { usd: 1, expires_at: '2100-01-01' } }) })).toBe(403);
    expect(await change({ budgets: [cents(1, { model: 'x' }), cents(1, { period: 'day' })] })).toBe(200);
  });

  test('an address is one address in any case, and mistakes are named', async () => {
    const { id } = await d.user({ email: ' Ann.Lee@Example.COM ', name: 'Ann Lee' });
    for (const query of ['email=ANN.LEE@example.com', 'search=n.LEE@', 'search=ann%20l'])
      expect((await d.admin(`GET users?${query}`)).data).toMatchObject([{ id, email: 'ann.lee@example.com' }]);
    const errorOf = async (fields: object) => {
      const { error } = await d.admin('POST users', fields);
      return `${error.code} ${error.param}`;
    };
    expect(await errorOf({ email: 'ann.lee@example.com' })).toBe('user_exists null');
    expect(await errorOf({})).toBe('missing_field email');
    expect(await errorOf({ email: 'Ann <a@example.com>' })).toBe('invalid_value email');
    expect(await errorOf({ name: 'a', teams: ['absent'] })).toBe('team_not_found teams');
    expect(await errorOf({ name: 'a', budgets: [{ usd: 1, perod: 'day' }] })).toBe('unknown_field budgets.0.perod');
    expect(await errorOf({ name: 'a', budgets: [{ usd: -1, period: 'day' }] })).toBe('invalid_value budgets.0.usd');
    expect(await errorOf({ name: 'a', budgets: [null] })).toBe('invalid_value budgets');
    expect(await errorOf({ name: 'a', budget: cents(1), budgets: [cents(2)] })).toBe('invalid_value budgets');
    expect((await d.admin(`GET audit?target=${id}`)).data).toMatchObject([{ action: 'user.create' }]);
  });

  test("a user's budget and block survive a crash", async () => {
    const [spender, blocked] = [await d.user({ budget: cents(2) }), await d.user({ blocked: true })];
    const [first, second] = [await d.key({ user: spender.id }), await d.key({ user: blocked.id })];
    expect(await spendCents(d, 2, first.key)).toEqual(['a', 'a']);
    await d.restart('SIGKILL');
    expect(await d.outcome(first.key, 'm', { max_tokens: 5 })).toBe('429 insufficient_quota');
    expect(await d.outcome(second.key)).toBe('403 user_blocked');
  });
}
