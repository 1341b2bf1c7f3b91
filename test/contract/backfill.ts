import 'reflect-metadata';
import { newRequestId } from '@sluice/core';
import { Reports, type Retention } from '@sluice/ledger';
import { Database, MIGRATIONS, sql } from '@sluice/storage';
import { Backfill } from '../../libs/ledger/src/backfill/backfill';
import { RollupReportsRepository } from '../../libs/ledger/src/reports/rollup-reports.repository';
import { RequestsRepository } from '../../libs/ledger/src/rows/requests.repository';

const DAY = 86_400_000;
const kept = Math.floor(Date.now() / DAY - 1) * DAY;
const pruned = kept - 200 * DAY;

/** Writes as the release with schema 3 does. Each request costs 10, and all but a pruned day's have a row. */
function storeAsOldRelease(database: Database, day: number, count: number, provider: string) {
  const attempts = JSON.stringify([{ provider, model: 'real', outcome: 'ok', status: 200, duration_ms: 1 }]);
  const request = { key_id: 'k', team: 't', end_user: 'acme', tags: '["x"]', endpoint: 'chat', model: 'm', stream: 0 };
  const result = {
    status: 200,
    outcome: 'ok',
    duration_ms: 1,
    input_tokens: 1,
    estimated: 0,
    cost: 10,
    unpriced: 0,
    attempts,
  };
  const rows = Array.from({ length: day === pruned ? 0 : count }, (_, i) => ({
    id: newRequestId(day + i),
    time: day + i,
    ...request,
    ...result,
  }));
  const sums = {
    ...{
      span: 86_400,
      start: day,
      team: 't',
      key_id: provider,
      model: 'm',
      requests: count,
      errors: 0,
      input_tokens: count,
    },
    ...{ cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 0, reasoning_tokens: 0, cost: 10 * count },
    ...{ estimated_requests: 0, unpriced_requests: 0 },
  };
  const tables = { requests: rows, usage: [sums], tag_usage: [{ ...sums, tag: 'x' }] };
  return database.use((session) =>
    session.insertAll(
      Object.entries(tables).map(([table, all]) => ({
        ...{ table: `sluice.${table}`, columns: Object.keys(all[0] ?? {}), then: '' },
        rows: all.map((row) => Object.values(row)),
      })),
    ),
  );
}

export function backfillContract(fresh: () => Parameters<typeof Database.open>[0]) {
  test('what an earlier release stored, before and during a rollout, is counted once by provider and in spend', async () => {
    const target = fresh();
    const old = await Database.open(target, MIGRATIONS.slice(0, 3));
    await storeAsOldRelease(old, pruned, 7, 'a');
    await storeAsOldRelease(old, kept, 2500, 'a');
    const database = await Database.open(target);
    await storeAsOldRelease(old, kept, 3, 'b');
    const reports = (backfill: object) =>
      new Reports(
        new RequestsRepository(database),
        new RollupReportsRepository(database),
        { catchUp: () => undefined } as any,
        { horizon: kept - DAY } as Retention,
        { others: () => ({}) } as any,
        backfill as Backfill,
      );
    const report = async (backfill: object, from?: number, group: 'provider' | 'end_user' = 'provider') =>
      (await reports(backfill).usage({ from }, { groups: [group], after: undefined, limit: 10 })).groups.map(
        ({ values, sums }) => [values[0], sums.requests, sums.cost],
      );
    const known = [
      ['a', 2500, 25_000],
      ['b', 3, 30],
    ];
    try {
      const unfinished = { covers: () => false };
      expect(await report(unfinished, kept)).toEqual(known);
      await expect(report(unfinished)).rejects.toMatchObject({ code: 'ledger_behind' });
      for (let done = false; !done;)
        done = (await Promise.all([1, 2].map(() => new Backfill(database).covers(0)))).every(Boolean);
      const backfill = new Backfill(database);
      expect(await report(backfill)).toEqual([...known, ['unknown', 7, 70]]);
      await expect(report(backfill, pruned, 'end_user')).rejects.toMatchObject({ code: 'beyond_retention' });
      const spend = await database.rows<any>(sql`select holder, sum(cost) as cost from sluice.spend group by 1`);
      expect(Object.fromEntries(spend.map(({ holder, cost }) => [holder, cost]))).toEqual({
        ...{ 'organization:all': 25_100, 'tag:x': 25_100, 'customer:acme/team:t': 25_030 },
        ...{ 'provider:a': 25_000, 'provider:a,real': 25_000, 'provider:b': 30, 'provider:b,real': 30 },
      });
    } finally {
      await Promise.all([old, database].map((one) => one.onApplicationShutdown()));
    }
  });
}
