import { Deployment, type Backend } from '../support/deployment';
import { startFake } from '../support/fake-deployment';
import { eventually } from '../support/wait';

const total = (usd: number, more = {}) => ({ usd, period: 'total', ...more });
const today = () => new Date().toISOString().slice(0, 10);

/** Writes a time with an offset, so that its text does not sort as the time does. */
const inHours = (hours: number, zone: number) =>
  `${new Date(Date.now() + (hours + zone) * 3_600_000).toISOString().slice(0, 19)}${zone < 0 ? '-' : '+'}${Math.abs(zone)}:00`;

/** The order, filters and search of keys, their effective state, and the search of the audit trail. */
export function keyListsContract(backend: Backend) {
  let d: Deployment;
  let ann: any;
  const keys: Record<string, any> = {};
  const names = async (query: string, key?: string) =>
    (await d.admin(`GET keys?${query}`, undefined, key)).data.map(({ name }: any) => name);
  const charge = async (fields: object, usd: number) =>
    expect(await d.admin('POST adjustments', { ...fields, usd, reason: 'A test' })).toMatchObject({ http: 201 });

  beforeAll(async () => {
    const { config: fake } = await startFake();
    const config = {
      providers: { fake },
      models: { m: { targets: [{ provider: 'fake', model: 'm', price: { input: 1, output: 1 } }] } },
      keys: { declared: { key: 'sk-declared-0123456789', expires_at: '2091-01-01', budget: total(10) } },
    };
    d = await Deployment.start({ ...backend, replicas: 1 }, { config });
    await d.team({ name: 'search', rpm: 500 });
    ann = await d.user({ email: 'ann@example.com', name: 'Ann Lee', teams: ['search'] });
    const fields = {
      half: { budget: total(2, { increase: { usd: 2, expires_at: inHours(1, -11) } }), expires_at: '2092-01-01' },
      full: { budget: total(100), budgets: [{ usd: 1, period: 'month' }], expires_at: '2090-01-01' },
      Élan: { team: 'search', user: ann.id, metadata: { name: 'half', odd: '\0 \ud800 \\u0000', budget: total(0) } },
    };
    for (const [name, more] of Object.entries(fields)) keys[name] = await d.key({ name, ...more });
    await charge({ key_id: keys.half.id }, 2);
    await charge({ key_id: keys.full.id }, 1);
    await d.row(await d.first.chat('m', {}, { headers: { authorization: `Bearer ${keys.Élan.key}` } }));
  });

  test.each([
    ['order=asc', 'declared half full Élan'],
    ['order=desc', 'Élan full half declared'],
    ['sort=expires', 'full declared half Élan'],
    ['sort=budget_used&order=desc', 'full half declared Élan'],
    ['sort=last_used', 'declared half full Élan'],
    ['sort=last_used&order=desc', 'Élan full half declared'],
  ])('%s holds across pages', async (query, expected) => {
    const pages = await d.pages(`keys?limit=1&${query}`);
    expect(
      pages
        .flat()
        .map(({ name }) => name)
        .join(' '),
    ).toBe(expected);
  });

  test('filters and searches cover declared and stored keys', async () => {
    const cases = {
      'expires_before=2091-06-01': 'declared full',
      'expires_after=2091-06-01&sort=expires': 'half Élan',
      'has_expiry=false': 'Élan',
      [`used_since=${today()}`]: 'Élan',
      'unused_since=1970-01-01': 'declared half full',
      'min_budget_used=50': 'half full',
      'min_budget_used=51&sort=budget_used': 'full',
      'search=HAL': 'half',
      'search=élan': 'Élan',
      'search=decl': 'declared',
      'search=Searc': 'Élan',
      'search=ANN@example': 'Élan',
      'search=ann lee': 'Élan',
      'search=%25': '',
      [`search=${keys.full.id}`]: 'full',
      [`search=…${keys.full.hint}`]: 'full',
      [`search=sk-sluice-...${keys.half.hint}`]: 'half',
    };
    const found: Record<string, string> = {};
    for (const query of Object.keys(cases)) found[query] = (await names(query)).join(' ');
    expect(found).toEqual(cases);
    expect(await d.admin(`GET keys/${keys.Élan.id}`)).toMatchObject({ last_used_on: today() });
    expect(await d.admin('GET keys?sort=name')).toMatchObject({ http: 400 });
  });

  test('the fullest budgets include those that users have by default', async () => {
    await d.admin('PATCH organization', { user_budget: total(4) });
    const [bob, replaced] = [await d.user(), await d.user({ budgets: [total(1000)] })];
    await charge({ user: bob.id }, 8);
    for (const user of [replaced, await d.user({ budgets: [total(1000)] })]) await charge({ user: user.id }, 20);
    const { data } = await d.admin('GET budgets?limit=2');
    expect(data).toMatchObject([
      { id: bob.id, used: 2 },
      { name: 'full', used: 1 },
    ]);
  });

  test('the audit trail is searched by name, address and time', async () => {
    const targets = async (query: string) =>
      (await d.admin(`GET audit?${query}`)).data.map(({ target }: any) => target);
    expect(await targets('search=élan')).toEqual([keys.Élan.id]);
    expect(await targets('search=Ann@example.com&action=user.create')).toEqual([ann.id]);
    expect(await targets('search=élan&from=2020-01-01&to=2090-01-01')).toEqual([keys.Élan.id]);
    expect([await targets('to=2020-01-01'), await targets('from=2090-01-01')]).toEqual([[], []]);
  });

  test('a key names the account that stops it, as its requests do', async () => {
    const team = await d.team({ budget: total(1) });
    const user = await d.user({ teams: [team] });
    const key = await d.key({ team, user: user.id });
    const expectStop = async (stop: object | null, outcome: RegExp) => {
      expect((await d.admin(`GET keys?team=${team}`)).data[0].stopped_by).toEqual(stop);
      await eventually(async () => expect(await d.outcome(key.key)).toMatch(outcome));
    };
    await expectStop(null, /ok/);
    await charge({ team }, 1);
    await expectStop({ kind: 'team', reason: 'over_budget' }, /^4/);
    await d.admin(`PATCH teams/${team}`, { blocked: true });
    await expectStop({ kind: 'team', reason: 'blocked' }, /team_blocked/);
    await d.admin(`PUT teams/${team}/members/${user.id}`, { blocked: true });
    await expectStop({ kind: 'member', reason: 'blocked' }, /member_blocked/);
    await d.admin(`PATCH users/${user.id}`, { blocked: true });
    await expectStop({ kind: 'user', reason: 'blocked' }, /user_blocked/);
  });

  test("a team admin sees neither the organization's policy nor another team's keys", async () => {
    await d.admin('PATCH organization', { rpm: 9876 });
    const lead = (await d.key({ team: 'search', role: 'team_admin' })).key;
    const limits = async (key?: string) =>
      (await d.admin(`GET keys/${keys.Élan.id}/policy`, undefined, key)).accounts.map(
        ({ kind, policy }: any) => `${kind} ${policy === null ? 'hidden' : policy.rpm}`,
      );
    const visible = ['key null', 'user null', 'member null', 'team 500'];
    expect(await limits()).toEqual([...visible, 'organization 9876']);
    expect(await limits(lead)).toEqual([...visible, 'organization hidden']);
    expect(await d.admin(`GET keys/${keys.half.id}/policy`, undefined, lead)).toMatchObject({ http: 404 });
    expect(await names('search=half&sort=budget_used', lead)).toEqual([]);
  });
}
