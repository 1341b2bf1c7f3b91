import { Deployment, EMBEDDED } from '../support/deployment';

let d: Deployment;

beforeAll(async () => {
  const target = (model: string) => ({ targets: [{ provider: 'p', model }] });
  const config = {
    providers: { p: { type: 'openai-compatible', base_url: 'http://127.0.0.1:9/v1' } },
    models: {
      embedder: target('e'),
      fast: { ...target('f'), groups: ['cheap'] },
      smart: { ...target('s'), aliases: ['best'] },
      'p/*': target('*'),
    },
    teams: { declared: { models: ['smart'] } },
  };
  d = await Deployment.start(EMBEDDED, { config });
});

afterAll(() => d.stop());

test('of several changes to one version of an account, exactly one is made', async () => {
  const team = await d.team();
  const [key, user, member] = [await d.key(), await d.user(), await d.user({ teams: [team] })];
  await d.admin('POST customers', { id: 'c' });
  await d.admin('POST tags', { name: 't' });
  await d.admin('POST provider-budgets', { name: 'p' });
  for (const route of [
    `PATCH keys/${key.id}`,
    `PATCH teams/${team}`,
    `PATCH users/${user.id}`,
    `PUT teams/${team}/members/${member.id}`,
    'PATCH customers/c',
    'PATCH tags/t',
    'PATCH provider-budgets/p',
    'PATCH organization',
  ]) {
    const read = () => d.admin(route.replace(/^\w+/, 'GET'));
    const { version } = await read();
    const change = (usd: number, if_version?: unknown) =>
      d.admin(route, { budget: { usd, period: 'day' }, if_version });
    const replies = await Promise.all([1, 2, 3].map((usd) => change(usd, version)));
    expect([route, replies.map((reply) => reply.error?.code ?? 'ok').sort()]).toEqual([
      route,
      ['ok', 'version_conflict', 'version_conflict'],
    ]);
    const made = replies.find(({ http }) => http === 200);
    expect(made.version).toBeGreaterThan(version);
    expect(await read()).toMatchObject({ version: made.version, budget: { usd: made.budget.usd } });
    expect([(await change(4, version)).http, (await change(4, 'x')).http, (await change(4)).http]).toEqual([
      409, 400, 200,
    ]);
  }
  expect(JSON.stringify(await d.admin('GET audit'))).not.toContain('if_version');
  expect((await d.admin('GET teams/declared')).version).toBeNull();
  const join = () => d.admin(`PUT teams/${team}/members/${user.id}`, { if_version: 0 });
  expect([(await join()).http, (await join()).http]).toEqual([200, 409]);
});

test('a key that cannot work is made with a warning, unless it must be usable', async () => {
  const blocked = await d.team({ blocked: true });
  const user = (await d.user({ models: ['cheap'] })).id;
  const cases: [fields: object, example: string | null, warning?: RegExp][] = [
    [{}, 'fast'],
    [{ team: 'declared' }, 'smart'],
    [{ user }, 'fast'],
    [{ models: ['best'] }, 'best'],
    [{ models: ['p/one'] }, 'p/one'],
    [{ models: ['p/gpt-*'] }, null],
    [{ models: ['embedder'] }, null],
    [{ models: [], role: 'viewer' }, null],
    [{ models: [] }, null, /list of models is empty/],
    [{ models: ['fsat'] }, null, /none of its models exists/],
    [{ models: ['fast'], team: 'declared' }, null, /the team "declared" allows none/],
    [{ models: ['smart'], user }, null, /the user .* allows none/],
    [{ expires_at: '2020-01-01' }, 'fast', /already expired/],
    [{ team: blocked }, 'fast', /is blocked/],
  ];
  for (const [i, [fields, example_model, warning]] of cases.entries()) {
    const advice = { example_model, warnings: warning ? [expect.stringMatching(warning)] : [] };
    const key = await d.admin('POST keys', { name: 'k', ...fields });
    expect([fields, key]).toMatchObject([fields, { http: 201, ...advice }]);
    expect(await d.admin(`POST keys/${key.id}/rotate`, {})).toMatchObject(advice);
    const strict = await d.admin('POST keys', { name: `strict-${i}`, ...fields, if_usable: true });
    expect(strict.error?.code).toBe(warning && 'key_unusable');
    expect((await d.admin(`GET keys?name=strict-${i}`)).data).toHaveLength(warning ? 0 : 1);
    const { id, version } = await d.admin('POST keys', { name: 'plain' });
    const changed = await d.admin(`PATCH keys/${id}`, { ...fields, name: 'changed', if_usable: true });
    expect(changed.error?.code).toBe(warning && 'key_unusable');
    expect((await d.admin(`GET keys/${id}`)).version === version).toBe(warning !== undefined);
  }
});
