import { Injectable } from '@nestjs/common';
import { readInBatches } from '@sluice/accounts';
import { DAY_MS, type NanoUsd } from '@sluice/core';
import { Database, Sql, join, sql, type Insert, type Session } from '@sluice/storage';
import type { Rollup } from './rollup';
import { addRollup } from './rollups.repository';

export interface SpendQuery {
  readonly account: string;
  /** The start of the first day to count. */
  readonly start: number;
}

/** The cost of requests as they were first recorded, and what repricings and adjustments have added to it. */
export interface Spend {
  readonly cost: NanoUsd;
  readonly correction: NanoUsd;
}

const NO_SPEND: Spend = { cost: 0, correction: 0 };

/** Each holder's spend by day. */
@Injectable()
export class SpendRepository {
  constructor(private readonly database: Database) {}

  /** Returns what each account has spent since its `start`. */
  async spentSince(queries: readonly SpendQuery[]): Promise<Spend[]> {
    const byStart = new Map<number, Map<string, Spend>>();
    for (const start of new Set(queries.map((query) => query.start))) {
      const found = new Map<string, Spend>();
      byStart.set(start, found);
      const accounts = queries.filter((query) => query.start === start).map(({ account }) => account);
      const rows = await readInBatches(accounts, (batch) =>
        this.database.rows<Spend & { holder: string }>(sql`
          select holder, sum(cost) as cost, sum(correction) as correction from sluice.spend
          where holder in (${join(batch)}) and day >= ${start} group by holder`),
      );
      for (const row of rows) found.set(row.holder, row);
    }
    return queries.map(({ account, start }) => byStart.get(start)?.get(account) ?? NO_SPEND);
  }

  /** Returns up to `limit` holders whose spend has been corrected, or carried over, since a time. */
  async correctedSince(time: number, limit: number): Promise<string[]> {
    const rows = await this.database.rows<{ holder: string }>(
      sql`select holder from sluice.spend where corrected_at >= ${time} limit ${limit}`,
    );
    return rows.map(({ holder }) => holder);
  }
}

export function addSpendRollup(spend: Rollup): Insert {
  return addRollup('sluice.spend', ['holder', 'day'], ['cost'], spend);
}

/** Returns an insert that adds the rollup's amounts as corrections. The original cost stays. */
export function addSpendCorrections(corrections: Rollup): Insert {
  const { table, then, rows } = addRollup('sluice.spend', ['holder', 'day'], ['correction'], corrections);
  const now = Date.now();
  return {
    table,
    then: `${then}, corrected_at = excluded.corrected_at`,
    columns: ['holder', 'day', 'correction', 'cost', 'corrected_at'],
    rows: rows.map((row) => [...row, 0, now]),
  };
}

/**
 * Spend that is carried over from another system is dated one millisecond into its budget period. It then counts
 * towards that period, and stays apart from every day's own spend.
 */
const IS_CARRIED = new Sql(`day % ${DAY_MS} = 1`);

/** Returns how much of `total`, which an account has spent elsewhere since `start`, is not yet carried over. */
export async function spendToCarry(
  session: Pick<Session, 'rows'>,
  account: string,
  start: number,
  total: NanoUsd,
): Promise<NanoUsd> {
  if (total <= 0) return 0;
  const [row] = await session.rows<{ cost: number | null }>(
    sql`select sum(cost) as cost from sluice.spend where holder = ${account} and day >= ${start} and ${IS_CARRIED}`,
  );
  return Math.max(total - (row?.cost ?? 0), 0);
}

/** Counts `cost` against the budget period that begins at `start`. No report shows it, since it has no requests. */
export async function carrySpend(session: Session, account: string, start: number, cost: NanoUsd): Promise<void> {
  if (cost <= 0) return;
  await session.run(sql`insert into sluice.spend as old (holder, day, cost, corrected_at)
    values (${account}, ${start + 1}, ${cost}, ${Date.now()})
    on conflict (holder, day) do update set cost = old.cost + excluded.cost, corrected_at = excluded.corrected_at`);
}

/** Adds `amount`, which is negative for a credit, to a holder's spend on the day of `time`. The original cost stays. */
export async function correctSpend(session: Session, holder: string, time: number, amount: NanoUsd): Promise<void> {
  await session.run(sql`insert into sluice.spend as old (holder, day, cost, correction, corrected_at)
    values (${holder}, ${time - (time % DAY_MS)}, 0, ${amount}, ${Date.now()})
    on conflict (holder, day) do update
    set correction = old.correction + excluded.correction, corrected_at = excluded.corrected_at`);
}
