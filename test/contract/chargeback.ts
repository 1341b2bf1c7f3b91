import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newRequestId } from '@sluice/core';
import { CENT_PRICE, cents, propagated, spendCent, spendCents } from '../support/cents';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { MASTER_KEY } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { completion, json } from '../support/wire';

const DAY = 86_400_000;
const day = Math.floor(Date.now() / DAY - 3) * DAY;
const iso = (time: number) => new Date(time).toISOString();
const BULK = 4000;

const used = (output_tokens: number, cost_usd: number | null, more: object = {}) => ({
  ...{ input_tokens: 10, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens, reasoning_tokens: 0 },
  ...{ usage_estimated: false, cost_usd, price_version: cost_usd === null ? undefined : 'old', ...more },
});
const at = (provider: string, model: string, more: object = {}) => ({
  provider,
  model,
  outcome: 'ok',
  status: 200,
  ...more,
});
const line = (time: number, fields: object, ...attempts: object[]) =>
  JSON.stringify({
    ...{ time: iso(time), id: newRequestId(time), endpoint: 'chat', key_id: 'past', team: 'past', model: 'two' },
    ...{ status: 200, outcome: 'ok', duration_ms: 5, ...fields, attempts },
  });

/** The requests of one past day. Today `a/real` costs 2 cents for 10 output tokens, and `b/spare` costs 1 cent. */
const PAST = [
  // A billed failure, an unbilled one and a fallback.
  line(
    day + 1,
    { user: 'ann', end_user: 'acme', tags: ['x', 'y'], ...used(20, 0.3, { input_tokens: 20, usage_estimated: true }) },
    at('a', 'real', { outcome: 'timeout', ...used(10, 0.1, { usage_estimated: true }) }),
    at('c', 'down', { outcome: 'provider' }),
    at('b', 'spare', used(10, 0.2)),
  ),
  line(day + 2, { user: 'ann', ...used(10, null) }, at('a', 'real')),
  line(day + 3, { user: 'bob', end_user: 'acme', cache: 'hit', cost_usd: 0, saved_usd: 0.5 }),
  line(day + 4, { user: 'bob', outcome: 'error', status: 502 }, at('c', 'down', { outcome: 'provider' })),
  line(day + 5, used(10, 0.7, { price_version: 'provider' }), at('a', 'real')),
  line(day + 6, used(10, 0.4), at('gone', 'real')),
  line(
    day + 7,
    { model: 'made\0up', model_pattern: '*', outcome: 'error' },
    at('a', 'made\0up\ud800', { status: 404 }),
  ),
];

export function chargebackContract(backend: Backend, loseCounters: () => unknown = () => undefined) {
  let d: Deployment;
  let upstream: Upstream;
  let config: any;
  const rows = async (query: string, ...fields: string[]) => {
    const report = await d.admin(`GET ${query}`);
    expect(report).toMatchObject({ http: 200 });
    return report.data.map((row: any) => fields.map((field) => row[field]));
  };
  /** The same day from the daily sums, the hourly sums and the requests. */
  const pastDay = async (query: string, ...fields: string[]) => {
    const [daily, ...others] = await Promise.all(
      [DAY, 3_600_000, 1000].map((ms) => rows(`usage?from=${iso(day)}&to=${iso(day + ms)}&${query}`, ...fields)),
    );
    expect(others).toEqual([daily, daily]);
    return daily;
  };
  const spentOf = async (route: string) => (await d.admin(`GET ${route}`)).budget.spent_usd;

  beforeAll(async () => {
    upstream = await Upstream.start();
    config = {
      providers: { a: upstream.provider('a'), b: upstream.provider('b') },
      models: {
        '*': { targets: [{ provider: 'a', price: CENT_PRICE }] },
        two: { targets: [{ provider: 'a', model: 'real', price: CENT_PRICE }], fallbacks: ['spare'] },
        spare: { targets: [{ provider: 'b', price: { input: 0, output: 1000 } }] },
        'late/*': { targets: [{ provider: 'b', model: '*' }] },
      },
      teams: { past: { budget: { usd: 100, period: 'total' } } },
      provider_budgets: { a: { budget: { usd: 1000, period: 'total' } } },
    };
    d = await Deployment.start(backend, { config, env: { SLUICE_RESERVED_OUTPUT_TOKENS: '2' } });
    await d.restart('SIGKILL', () => {
      const bulk = Array.from({ length: BULK }, (_, i) =>
        line(day + DAY + i, { team: 'bulk', ...used(10, 0.01) }, at('a', 'real')),
      );
      const folder = join(d.first.cwd, '.sluice/journal');
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, '000000000900.jsonl'), ['{"sluice_journal":1}', ...PAST, ...bulk, ''].join('\n'));
    });
    await d.usage('', { requests: PAST.length + BULK });
  });
  afterAll(() => d.stop());

  test('each billed attempt counts under its own provider, and each request once, from every source', async () => {
    const figures = ['requests', 'errors', 'output_tokens', 'cost_usd', 'estimated_requests', 'unpriced_requests'];
    expect(await pastDay('group_by=provider,target_model', 'provider', 'target_model', ...figures)).toEqual([
      [null, null, 1, 0, 0, 0, 0, 0],
      ['a', '*', 1, 1, 0, 0, 0, 0],
      ['a', 'real', 2, 0, 30, 0.8, 1, 1],
      ['b', 'spare', 1, 0, 10, 0.2, 0, 0],
      ['c', 'down', 1, 1, 0, 0, 0, 0],
      ['gone', 'real', 1, 0, 10, 0.4, 0, 0],
    ]);
    expect(await pastDay('group_by=user', 'user', 'requests', 'cost_usd')).toEqual([
      [null, 3, 1.1],
      ['ann', 2, 0.3],
      ['bob', 2, 0],
    ]);
    expect(await pastDay('user=ann&provider=a&group_by=tag,key,end_user', 'tag', 'end_user', 'cost_usd')).toEqual([
      ['x', 'acme', 0.1],
      ['y', 'acme', 0.1],
    ]);
    expect(await pastDay('end_user=acme&group_by=user', 'user', 'cache_hits')).toEqual([
      ['ann', 0],
      ['bob', 1],
    ]);
    const pages = await d.pages('usage?team=past&group_by=user,provider&limit=2');
    expect(
      pages
        .flat()
        .map(({ user, provider }) => `${user} ${provider}`)
        .join(),
    ).toBe('null a,null gone,ann a,ann b,bob null,bob c');
    const csv = await (await d.first.send('/admin/v1/usage?user=ann&group_by=user,provider&format=csv')).text();
    expect(csv).toMatch(/^user,user_name,provider,requests,.*\r\nann,ann,a,1,.*\r\nann,ann,b,1,.*\r\n$/);
    expect(await rows('requests?team=past&provider=c', 'user')).toEqual([['bob']]);
    expect(await rows('requests?user=ann&provider=a&target_model=real', 'end_user')).toEqual([[null], ['acme']]);
    expect(await d.admin(`GET usage/series?from=${iso(day)}&step=day&user=ann&provider=b`)).toMatchObject({
      ...{ requests: 1, cost_usd: 0.2, timed_requests: 1, latency_p50_ms: 5 },
    });
  });

  test('a repricing corrects rows, sums and budgets once, keeps the originals, and guesses nothing', async () => {
    const body = { from: iso(day), to: iso(day + DAY), reason: 'The price was wrong.' };
    const figures = {
      ...{ http: 201, status: 'completed', requests: 7, changed_requests: 2, newly_priced_requests: 1 },
      ...{ skipped_requests: 1, skipped: { no_target: 1 }, cost_before_usd: 1.4, cost_after_usd: 1.15 },
    };
    expect(await d.admin('POST repricings', { ...body, dry_run: true })).toMatchObject(figures);
    expect(await d.admin('POST repricings', { ...body, dry_run: true, model: 'spare' })).toMatchObject({
      requests: 1,
      difference_usd: -0.19,
    });
    expect([
      await spentOf('teams/past'),
      await rows('repricings'),
      await rows('audit?action=repricing.create'),
    ]).toEqual([1.4, [], []]);

    const { id, ...made } = await d.admin('POST repricings', body);
    expect(made).toMatchObject(figures);
    expect(await d.admin('POST repricings', body)).toMatchObject({ changed_requests: 0, difference_usd: 0 });
    expect(await pastDay('user=ann&group_by=provider', 'cost_usd', 'unpriced_requests')).toEqual([
      [0.04, 0],
      [0.01, 0],
    ]);
    expect(await pastDay('group_by=tag', 'cost_usd')).toEqual([[0.03], [0.03]]);
    expect(await pastDay('group_by=key', 'cost_usd', 'unpriced_requests')).toEqual([[1.15, 0]]);
    expect([await spentOf('teams/past'), await spentOf('provider-budgets/a')]).toEqual([1.15, 40.74]);
    expect(
      await rows('requests?user=ann', 'cost_usd', 'original_cost_usd', 'original_unpriced', 'repricing_id'),
    ).toEqual([
      [0.02, null, true, id],
      [0.03, 0.3, false, id],
    ]);
    expect((await rows('audit?action=repricing.create', 'target', 'actor'))[1]).toEqual([id, 'master']);
    expect(await d.admin('POST repricings', { ...body, from: '2001-01-01' })).toMatchObject({
      error: { code: 'beyond_retention' },
    });
  });

  test('an adjustment reaches every account of its key once, and is reported apart from providers', async () => {
    const team = await d.team({ budget: cents(9), customer_budget: cents(9) });
    const user = await d.user({ teams: [team], budget: cents(1) });
    const { id, key } = await d.key({ team, user: user.id });
    const refused = `429 insufficient_quota user:${user.email}`;
    expect(await spendCents(d, 2, key, { user: 'acme' })).toEqual(['a', refused]);
    await d.usage(`user=${user.id}`, { requests: 1 });
    const credit = { key_id: id, customer: 'acme', usd: -0.01, reason: 'A bad response.' };
    const copies = await Promise.all([1, 2, 3].map(() => d.admin('POST adjustments', credit)));
    expect(copies.map(({ repeated }) => repeated).sort()).toEqual([false, true, true]);
    const accounts = [`users/${user.id}`, `teams/${team}`, `customers/acme?team=${team}&effective=true`];
    expect(await Promise.all(accounts.map(spentOf))).toEqual([0, 0, 0]);
    expect([await spendCent(d.first, key), await spendCent(d.first, key)]).toEqual(['a', refused]);

    const charge = (usd: number, name: string) =>
      d.first.send(
        '/admin/v1/adjustments',
        { team, usd, reason: 'Support.' },
        { headers: { 'idempotency-key': name } },
      );
    const statuses = [];
    for (const [usd, name] of [
      [2, 'one'],
      [2, 'one'],
      [2, 'two'],
      [3, 'two'],
    ] as const)
      statuses.push((await charge(usd, name)).status);
    expect(statuses).toEqual([201, 201, 201, 409]);
    expect(
      await rows(`usage?team=${team}&group_by=user,provider`, 'user_name', 'provider', 'cost_usd', 'adjustment_usd'),
    ).toEqual([
      [null, null, 0, 4],
      [user.email, null, 0, -0.01],
      [user.email, 'a', 0.02, 0],
    ]);
    expect(await d.admin(`GET usage?team=${team}&provider=a`)).toMatchObject({ adjustment_usd: 0 });
    expect(await rows(`adjustments?user=${user.id}`, 'team', 'customer', 'usd')).toEqual([[team, 'acme', -0.01]]);
    expect(await rows(`audit?action=adjustment.create&team=${team}`, 'target')).toEqual([[team], [team], [id]]);

    const wrong = [
      {},
      { team, key_id: id },
      { key_id: 'no' },
      { user: 'no' },
      { team: 'no' },
      { team, usd: 0 },
      { team, time: '2999-01-01' },
    ];
    for (const fields of wrong)
      expect(await d.admin('POST adjustments', { usd: 1, reason: 'r', ...fields })).toMatchObject({ http: 400 });
    const viewer = await d.key({ team: await d.team(), role: 'team_admin' });
    expect([
      (await d.admin('GET adjustments', undefined, viewer.key)).data,
      (await d.admin('GET refusals', undefined, viewer.key)).data,
      (await d.admin('GET repricings', undefined, viewer.key)).http,
      (await d.admin('POST adjustments', credit, viewer.key)).http,
    ]).toEqual([[], [], 403, 403]);
  });

  test('refusals are counted by account and reason, and made-up names stay bounded', async () => {
    const team = await d.team({ customer_limits: { tpm: 1 }, models: ['m'] });
    const { key } = await d.key({ team });
    await propagated(d);
    await Promise.all(Array.from({ length: 105 }, (_, i) => spendCent(d.first, key, { user: `made-up-${i}` })));
    await spendCent(d.first, key, { model: 'two' });
    await d.first.send('/v1/chat/completions', '{', bearer(key));
    for (const bad of ['sk-one', 'sk-two']) await spendCent(d.first, bad);
    const counts = await rows(`refusals?team=${team}&limit=1000`, 'account', 'reason', 'refusals');
    expect(counts).toHaveLength(103);
    expect([...counts.slice(0, 2), counts.at(-1)]).toEqual([
      [null, 'invalid_json', 1],
      ['customer:*', 'request_exceeds_limit', 5],
      [`team:${team}`, 'model_not_allowed', 1],
    ]);
    expect(await rows('refusals?reason=invalid_api_key&group_by=key,team', 'key_id', 'team', 'refusals')).toEqual([
      [null, null, 2],
    ]);
  });

  test('a crash loses no daily limit of any account and no step of a repricing, which knows all of the usage', async () => {
    const team = await d.team({ member_limits: { rpd: 1 } });
    const [limited, member] = [await d.user({ rpd: 1 }), await d.user({ teams: [team] })];
    await d.admin('POST tags', { name: 'daily', rpd: 1 });
    await d.admin('POST customers', { id: 'all/of us', shared: true, rpd: 1 });
    const asks = [
      [`user:${limited.email}`, (await d.key({ user: limited.id })).key, {}],
      [`member:${member.email} in ${team}`, (await d.key({ user: member.id, team })).key, {}],
      ['tag:daily', MASTER_KEY, { tags: 'daily' }],
      ['customer:all/of us', MASTER_KEY, { user: 'all/of us' }],
      ['customer:own', (await d.key({ team: await d.team({ customer_limits: { rpd: 1 } }) })).key, { user: 'own' }],
    ] as const;
    await propagated(d);
    for (const [, key, ask] of asks) expect(await spendCent(d.first, key, ask)).toBe('a');
    const usage = { prompt_tokens: 10, completion_tokens: 5, prompt_tokens_details: { audio_tokens: 4 } };
    const { model } = upstream.lane((response) => json(response, { ...completion('b'), usage, service_tier: 'flex' }));
    const unpriced = await d.row(await d.first.chat(`late/${model}`));
    expect(unpriced).toMatchObject({ unpriced: true });
    const { requests: today } = await d.admin(`GET usage?from=${iso(day + 2 * DAY)}`);

    const body = { from: iso(day + DAY), to: iso(day + 2 * DAY), reason: 'Interrupted.' };
    d.admin('POST repricings', body).catch(() => undefined);
    const { id } = await eventually(async () => {
      const [latest] = (await d.admin('GET repricings')).data;
      expect(latest).toMatchObject({ reason: body.reason, status: 'running' });
      expect(latest.requests).toBeGreaterThan(0);
      return latest;
    });
    config.models['late/*'].targets[0].price = {
      input: 1000,
      output: 2000,
      audio_input: 10_000,
      tiers: { flex: { factor: 0.5 } },
    };
    await d.restart('SIGKILL', loseCounters, { config: { ...config, organization: { rpd: today + 1 } } });

    for (const [account, key, ask] of asks)
      expect(await spendCent(d.last, key, ask)).toBe(`429 rate_limit_exceeded ${account}`);
    expect(await spendCents(d, 2, MASTER_KEY)).toEqual(['a', expect.stringMatching(/^429 \w+ organization:/)]);
    const late = { from: unpriced.time, to: '2999-01-01', reason: 'It had no price.', model };
    expect(await d.admin('POST repricings', late)).toMatchObject({ newly_priced_requests: 1, cost_after_usd: 0.028 });
    expect((await d.admin(`GET requests/${unpriced.id}/cost`)).charges[0].lines.map(({ item }: any) => item)).toEqual([
      'input',
      'output',
      'audio_input',
    ]);
    await eventually(
      async () =>
        expect(await d.admin(`GET repricings/${id}`)).toMatchObject({
          status: 'completed',
          changed_requests: BULK,
          difference_usd: 40,
        }),
      20_000,
    );
    expect(await rows('usage?team=bulk&group_by=provider', 'requests', 'cost_usd')).toEqual([[BULK, 80]]);
    expect(await d.first.metric('sluice_cost_usd_total', { target: '*' })).toBe(0.01);
  }, 60_000);
}
