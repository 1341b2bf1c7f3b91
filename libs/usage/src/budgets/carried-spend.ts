import { DAY_MS, type NanoUsd } from '@sluice/core';
import { Sql, sql, type Session } from '@sluice/storage';

/** Spend from outside the ledger is dated a millisecond into its period. That counts, and keeps it apart from any day's. */
const IS_CARRIED = new Sql(`day % ${DAY_MS} = 1`);

/** How much of `total`, which an account has spent elsewhere since `start`, has yet to be carried in. */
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

/** Counts it against the budget of the period that begins at `start`. No report shows it, since it has no requests. */
export async function carrySpend(session: Session, account: string, start: number, cost: NanoUsd): Promise<void> {
  if (cost <= 0) return;
  await session.run(sql`insert into sluice.spend as old (holder, day, cost) values (${account}, ${start + 1}, ${cost})
    on conflict (holder, day) do update set cost = old.cost + excluded.cost`);
}
