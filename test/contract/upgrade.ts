import 'reflect-metadata';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RollupsRepository } from '@sluice/ledger';
import { Database } from '@sluice/storage';
import { Deployment, bearer } from '../support/deployment';
import { BIN, ROOT, scratch } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';
import { json } from '../support/wire';

/** Soon after the fixtures were recorded. The gateway's clock is set to it, so nothing in them ever expires. */
const NOW = '2026-12-03T10:30:00Z';

interface Restored {
  readonly env: Record<string, string>;
  readonly target: Parameters<typeof Database.open>[0];
}

/** `restore` loads a dump into an empty database. See `test/fixtures/schema-3/record.mjs` for what it holds. */
export function upgradeContract(
  kind: 'sqlite' | 'postgres',
  restore: (dump: string, dataDir: string) => Promise<Restored>,
) {
  const fixture = join(ROOT, 'test/fixtures/schema-3', kind);
  const made = JSON.parse(readFileSync(join(fixture, 'made.json'), 'utf8'));
  let d: Deployment;
  let upstream: Upstream;
  let restored: Restored;
  const get = (path: string, key: string) => d.first.send(path, undefined, bearer(key));
  const byTeam = async (query = '') =>
    (await d.admin(`GET usage?group_by=team${query}`)).data
      .map((row: any) => [row.team, row.requests, row.cost_usd])
      .sort();

  beforeAll(async () => {
    upstream = await Upstream.start();
    upstream.onGet = (response, url) => json(response, { id: url.split('/').at(-1), status: 'in_progress' });
    const cwd = scratch();
    cpSync(join(fixture, 'journal'), join(cwd, '.sluice/journal'), { recursive: true });
    restored = await restore(readFileSync(join(fixture, 'dump.sql'), 'utf8'), join(cwd, '.sluice'));
    const config = {
      providers: { a: upstream.provider('a', { type: 'openai' }) },
      models: { m: { targets: [{ provider: 'a', model: 'real', price: { input: 0, output: 2000 } }] } },
      teams: { filed: {} },
      keys: { 'filed-key': { key: 'sk-declared-for-filed', team: 'filed' } },
    };
    const command = [process.execPath, '--import', join(ROOT, 'test/support/set-clock.mjs'), BIN];
    const env = { CLOCK_START: NOW, SLUICE_JOB_POLL_INTERVAL: '200ms' };
    d = await Deployment.start({ replicas: 1, fresh: () => restored.env }, { cwd, config, command, env });
  });
  afterAll(() => d.stop());

  test('the ledger has every stored request, those in the journal, and the one that was open', async () => {
    expect(await d.admin('GET usage')).toMatchObject({ requests: made.stored + 3, cost_usd: 0.095, errors: 1 });
    const { data } = await d.admin('GET requests');
    expect(data).toHaveLength(made.stored + 3);
    expect(data.slice(0, 3)).toMatchObject([
      { id: made.unshipped[1], team: 'search', cost_usd: 0.01 },
      { id: made.unshipped[0], team: 'search', cost_usd: 0.01 },
      { error_code: 'gateway_lost', team: 'search', usage_estimated: true },
    ]);
  });

  test('teams that shared a name are apart in the daily sums, the hourly sums and the requests', async () => {
    const all = [
      ['filed#1', 1, 0.01],
      ['filed', 1, 0.01],
      ['gone', 1, 0.01],
      ['retired', 1, 0.01],
      ['search#1', 3, 0.02],
      ['search', 8, 0.035],
    ];
    expect(await byTeam()).toEqual(all);
    expect(await byTeam('&from=2026-12-01T09:00:00Z&to=2026-12-03T11:00:00Z')).toEqual(all);
    expect(await byTeam('&from=2026-12-03T10:00:00Z&to=2026-12-03T10:20:00Z')).toEqual([
      all[1],
      ['search#1', 1, 0.01],
      all[5],
    ]);
    expect(await byTeam('&tag=prod&team=search%231')).toEqual([['search#1', 2, 0.02]]);
    expect((await d.admin('GET teams/search')).budget).toMatchObject({ usd: 5, spent_usd: 0.035 });
    expect((await d.admin(`GET keys/${made.second.id}`)).budget).toMatchObject({ usd: 1, spent_usd: 0.035 });
  });

  test('latency from before the histograms is read from the requests', async () => {
    for (const step of ['day', 'hour']) {
      expect(await d.admin(`GET usage/series?step=${step}&from=2026-12-01`)).toMatchObject({
        timed_requests: made.stored + 1,
        untimed_requests: 0,
        latency_p50_ms: expect.any(Number),
      });
    }
  });

  test("daily limits count the last day's requests, but not a job's bill", async () => {
    const database = await Database.open(restored.target);
    const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.parse(NOW));
    const usage = await new RollupsRepository(database).dailyLimitUsage(
      [{ kind: 'team', id: 'search' }],
      Date.now() - 86_400_000,
    );
    clock.mockRestore();
    await database.onApplicationShutdown();
    const { input_tokens, output_tokens } = await d.admin('GET usage?team=search');
    expect(usage).toEqual([
      [{ start: Date.parse('2026-12-03T10:00:00Z'), requests: 7, tokens: input_tokens + output_tokens }],
    ]);
  });

  test('the audit trail, logged content and the console session are there', async () => {
    expect((await d.admin('GET audit')).data).toHaveLength(made.audit);
    expect((await d.admin(`GET requests/${made.firstRequest}/content`)).prompt).toContain('of the first team');
    const me = await fetch(`${d.first.url}/admin/v1/me`, { headers: { cookie: made.cookie } });
    expect(await me.json()).toMatchObject({ method: 'master_key', role: 'admin' });
  });

  test('the recreated team has its own files, content, keys and audit entries, and none of the first', async () => {
    const asLead = (route: string) => d.admin(route, undefined, made.lead.key);
    expect((await get(`/v1/files/${made.secondFile}`, made.second.key)).status).toBe(200);
    expect((await get(`/v1/files/${made.firstFile}`, made.second.key)).status).toBe(404);
    expect((await asLead(`GET requests/${made.secondRequest}/content`)).prompt).toContain('of the second team');
    for (const path of [
      `requests/${made.firstRequest}`,
      `requests/${made.firstRequest}/content`,
      `keys/${made.first.id}`,
    ])
      expect(await asLead(`GET ${path}`)).toMatchObject({ http: 404 });
    expect((await asLead('GET audit')).data.map(({ action }: any) => action)).toEqual([
      ...Array(3).fill('key.create'),
      'team.create',
    ]);
  });

  test('the unbilled batch is billed once to its team when it ends', async () => {
    const usage = { input_tokens: 3, output_tokens: 20, total_tokens: 23 };
    upstream.onGet = (response) => json(response, { id: made.unbilledBatch, status: 'completed', usage });
    const bills = async () =>
      (await d.admin('GET requests?endpoint=job&team=search')).data.map(({ cost_usd }: any) => cost_usd);
    await eventually(async () => expect(await bills()).toEqual([0.02, 0.005]));
  });

  test('each key works or is refused as it was', async () => {
    const { first, second, limited, rotated } = made;
    const keys = [second.key, rotated.key, rotated.newKey, 'sk-declared-for-filed', first.key, limited.key];
    expect(await Promise.all(keys.map((key) => d.outcome(key, 'm', { max_tokens: 5 })))).toEqual([
      ...Array(4).fill('ok'),
      '401 key_revoked',
      '403 key_blocked',
    ]);
    await d.usage('team=filed', { requests: 2 });
  });

  test("an old key's restrictions count as an admin's", async () => {
    const change = async (fields: object) =>
      (await d.admin(`PATCH keys/${made.limited.id}`, fields, made.lead.key)).http;
    const changes = [{ blocked: false }, { rpm: 11 }, { rpm: 5 }, { rpm: 10 }];
    const statuses = [];
    for (const fields of changes) statuses.push(await change(fields));
    expect(statuses).toEqual([403, 403, 200, 200]);
  });

  test.each(['gone', 'retired'])('a new team named "%s" starts with nothing', async (name) => {
    await d.team({ name, budget: { usd: 1, period: 'total' } });
    expect((await d.admin(`GET teams/${name}`)).budget.spent_usd).toBe(0);
    expect(await d.admin(`GET usage?team=${name}`)).toMatchObject({ requests: 0 });
    expect(await d.admin(`GET usage?team=${name}%231`)).toMatchObject({ requests: 1 });
  });

  test('latency whose requests are past their retention is reported as missing', async () => {
    const env = { ...restored.env, CLOCK_START: '2026-12-03T10:40:00Z', SLUICE_LEDGER_RETENTION: '1d' };
    await d.restart('SIGTERM', undefined, { env });
    expect(await d.admin('GET usage/series?step=day&from=2026-12-01')).toMatchObject({
      untimed_requests: 5,
      data: [{ requests: 5, untimed_requests: 5, latency_p50_ms: null }, {}, { untimed_requests: 0 }],
    });
  });
}
