import 'reflect-metadata';
import type { Outbox, S3Export } from '@sluice/exports';
import { LedgerWriter, Reports, RollupsRepository, Timings, type Retention } from '@sluice/ledger';
import { Database, sql } from '@sluice/storage';
import { Backfill } from '../../libs/ledger/src/backfill/backfill';
import { RollupReportsRepository } from '../../libs/ledger/src/reports/rollup-reports.repository';
import { LatencyRepository } from '../../libs/ledger/src/rollups/latency.repository';
import { RequestsRepository } from '../../libs/ledger/src/rows/requests.repository';
import { toRow } from '../../libs/ledger/src/rows/row';
import { journalLine } from './ledger';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const NO_WEBHOOKS = { messages: () => ({ table: '', columns: [], then: '', rows: [] }) } as unknown as Outbox;
const NO_S3 = { lines: () => ({ table: '', columns: [], then: '', rows: [] }) } as unknown as S3Export;
const KEEP_ALL = { horizon: 0 } as Retention;

/** The writer and the readers of the rollups on a real database, which `fresh` names. */
export function rollupsContract(fresh: () => Parameters<typeof Database.open>[0]) {
  const hour = Math.floor(Date.now() / HOUR - 2) * HOUR;
  let database: Database;
  /** Each call is a process of its own, with nothing remembered. */
  const store = async (lines: string[]) =>
    expect(await new LedgerWriter(database, NO_WEBHOOKS, NO_S3).store(() => lines.map(toRow))).toEqual([]);
  const failure = (key_id: string, model: string, status: number) =>
    journalLine(hour, { key_id, model, model_pattern: '*', outcome: 'error', input_tokens: undefined }).replace(
      '"outcome":"ok","status":200',
      `"outcome":"provider","status":${status}`,
    );
  /** The same from the hourly sums and from the requests. */
  async function errorsByModel(key_id: string) {
    const [ledger, replicas] = [{ catchUp: () => undefined }, { others: () => ({}) }] as any[];
    const reports = new Reports(
      new RequestsRepository(database),
      new RollupReportsRepository(database),
      ledger,
      KEEP_ALL,
      replicas,
      new Backfill(database),
    );
    const [sums, rows] = await Promise.all(
      [HOUR, 1].map(async (length) => {
        const filter = { key_id, from: hour, to: hour + length };
        const { groups } = await reports.usage(filter, { groups: ['model'], after: undefined, limit: 1000 });
        return Object.fromEntries(groups.map(({ values, sums }) => [values[0], sums.errors]));
      }),
    );
    expect(rows).toEqual(sums);
    return sums!;
  }

  beforeAll(async () => (database = await Database.open(fresh())));
  afterAll(() => database.onApplicationShutdown());

  test('several batches in one transaction are stored whole, or not at all if one repeats a stored row', async () => {
    const writer = new LedgerWriter(database, NO_WEBHOOKS, NO_S3);
    const batch = (size: number) =>
      Array.from({ length: size }, (_, i) => journalLine(hour + i, { key_id: `together${i % 3}`, cost_usd: 1 }));
    const loads = (...batches: string[][]) => batches.map((lines) => () => lines.map(toRow));
    const stored = batch(4);
    expect(await writer.storeTogether(loads(stored, batch(150)))).toBe(2);
    expect(await writer.storeTogether(loads(batch(7), stored))).toBe(0);
    const counts = await database.rows<{ count: number }>(sql`
      select count(*) as count from sluice.requests where key_id like 'together%'
      union all select sum(requests) from sluice.usage where key_id like 'together%' and span = 86400
      union all select sum(durations) from sluice.latency where key_id like 'together%'
      union all select sum(cost) / 1000000000 from sluice.spend where holder like 'key:together%'`);
    expect(counts.map(({ count }) => Number(count))).toEqual([154, 154, 154, 154]);
  });

  test.each([
    ['NULL', 'null', '', ' a ', '{a,b}', 'a"b', 'back\\slash', '\\"', "it's ?", 'sluice.keys', 'é😀\u2028'],
    ['line\nbreak', 'tab\t', '\u0001', '\\n', 'NULL', '"', undefined],
  ])('texts that look like syntax are stored as they are (%#)', async (...texts) => {
    const key_id = `texts${texts.length}`;
    await store(texts.map((end_user, i) => journalLine(hour + i, { key_id, end_user, duration_ms: i + (i % 2) / 4 })));
    expect(
      await database.rows(sql`select end_user, duration_ms from sluice.requests where key_id = ${key_id} order by id`),
    ).toEqual(texts.map((text, i) => ({ end_user: text ?? null, duration_ms: i + (i % 2) / 4 })));
  });

  test('histograms from many batches merge into the percentiles of all requests, for every step and filter', async () => {
    const times = Array.from({ length: 1000 }, (_, i) => 1.013 ** i);
    const lines = times.map((ms, i) =>
      journalLine(hour + i * 50, {
        key_id: 'timed',
        team: 'timed',
        tags: ['t'],
        duration_ms: ms,
        first_token_ms: ms / 2,
      }),
    );
    for (let at = 0; at < 1000; at += 250) await store(lines.slice(at, at + 250));
    const steps = [60_000, HOUR, DAY].map((span) => ({
      from: hour - (hour % span),
      to: hour - (hour % span) + span,
      requests: 1000,
      histogram_requests: 1000,
    }));
    for (const filter of [
      { team: 'timed' },
      { key_id: 'timed' },
      { tag: 't', model: 'm' },
      { key_id: 'timed', tag: 't' },
    ]) {
      const found = await new Timings(new LatencyRepository(database), KEEP_ALL).of(filter, steps);
      expect(
        found.map((step) => [
          step?.durations.total,
          step?.durations.percentile(50),
          step?.durations.percentile(95),
          step?.firstTokens.percentile(50),
        ]),
      ).toEqual(
        Array(3).fill([1000, ...[times[499]!, times[949]!, times[499]! / 2].map((ms) => Number(ms.toPrecision(2)))]),
      );
    }
  });

  test('under a wildcard, the failures of a model that has been served count under that model', async () => {
    await store([journalLine(hour, { key_id: 'another', model: 'real', model_pattern: '*' })]);
    await store([failure('served', 'real', 500), failure('served', 'real', 400), failure('served', 'misspelt', 404)]);
    expect(await errorsByModel('served')).toEqual({ real: 2, '*': 1 });
  });

  test('so do those of a model that is down from its first request, but made-up names stay bounded', async () => {
    const madeUp = Array.from({ length: 300 }, (_, i) => failure('down', `made-up-${i}`, 500));
    const estimated = madeUp.map((_, i) =>
      journalLine(hour, {
        key_id: 'down',
        model: `cut-${i}`,
        model_pattern: '*',
        outcome: 'error',
        usage_estimated: true,
      }),
    );
    await store([failure('down', 'new', 503), ...madeUp, ...estimated]);
    const errors = await errorsByModel('down');
    expect(errors).toMatchObject({ new: 1, '*': 581 });
    expect(Object.keys(errors)).toHaveLength(21);
  });

  test("daily usage leaves out the gateway's own calls, and counts a job's bill only by its tokens", async () => {
    const line = (time: number, fields: object = {}) =>
      journalLine(time, { key_id: 'daily', team: 'daily', ...fields });
    await store([
      line(hour - 2 * DAY),
      line(hour),
      line(hour + 1, { model: 'other', key_id: 'sibling' }),
      line(hour + 2, { parent_id: 'r', endpoint: 'embeddings' }),
      line(hour + HOUR, { parent_id: 'r', endpoint: 'job', output_tokens: 90 }),
    ]);
    const holders = [
      { kind: 'team', id: 'daily' },
      { kind: 'key', id: 'unused' },
      { kind: 'key', id: 'daily' },
    ] as const;
    const bill = { start: hour + HOUR, requests: 0, tokens: 100 };
    expect(await new RollupsRepository(database).dailyLimitUsage(holders, Date.now() - DAY)).toEqual([
      [{ start: hour, requests: 2, tokens: 30 }, bill],
      [],
      [{ start: hour, requests: 1, tokens: 15 }, bill],
    ]);
  });

  test("requests journalled under a config team's name during an outage are stored under its id", async () => {
    await database.use((session) =>
      session.run(sql`insert into sluice.team_ids values ('reused', 2, 'reused#2', 'config', ${hour})`),
    );
    const line = (time: number, endpoint: string) => journalLine(time, { key_id: 'outage', team: 'reused', endpoint });
    await store([line(hour - 1, 'chat'), line(hour + 1, 'chat'), line(hour + 2, 'job')]);
    expect(await database.rows(sql`select team from sluice.requests where key_id = 'outage' order by id`)).toEqual(
      ['reused', 'reused#2', 'reused'].map((team) => ({ team })),
    );
  });
}
