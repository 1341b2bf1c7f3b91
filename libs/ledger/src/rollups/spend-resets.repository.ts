import { readInBatches } from '@sluice/accounts';
import { DAY_MS, SHARED_SCOPE, accountOf, customerId, type NanoUsd } from '@sluice/core';
import { join, sql, type Session } from '@sluice/storage';
import { holderStartsWith } from './customer-spend.repository';
import { correctSpend } from './spend.repository';

interface DailySpend {
  readonly day: number;
  readonly spent: NanoUsd;
}

/** At `time`, a figure that somebody gave replaced what the holder had spent since `start`. */
export interface SpendReset {
  readonly holder: string;
  readonly start: number;
  readonly time: number;
}

/**
 * Corrects a holder's spend since `start` to `target`, and returns what it was. A credit is taken from the earliest
 * days and never exceeds a day's spend, so that a budget with a shorter period cannot end up above its limit.
 */
export async function resetSpend(
  session: Session,
  { holder, start, time }: SpendReset,
  target: NanoUsd,
): Promise<NanoUsd> {
  const days = await session.rows<DailySpend>(sql`select day, cost + correction as spent from sluice.spend
    where holder = ${holder} and day >= ${start} order by day`);
  const before = days.reduce((sum, { spent }) => sum + spent, 0);
  if (target === before) return before;
  await session.run(sql`insert into sluice.spend_resets (holder, start, time) values (${holder}, ${start}, ${time})
    on conflict (holder, start) do update set time = excluded.time`);
  if (target > before) await correctSpend(session, holder, start, target - before);
  // Carried spend has a row of its own, and its corrections are on the row of its day.
  const byDay = new Map<number, NanoUsd>();
  for (const { day, spent } of days) byDay.set(day - (day % DAY_MS), (byDay.get(day - (day % DAY_MS)) ?? 0) + spent);
  let excess = before - target;
  for (const [day, spent] of byDay) {
    const credit = Math.min(spent, excess);
    if (credit <= 0) continue;
    await correctSpend(session, holder, day, -credit);
    excess -= credit;
  }
  return before;
}

/** Returns the resets of these holders' spend that were made after `since`. */
export function findResets(session: Session, holders: readonly string[], since: number): Promise<SpendReset[]> {
  return readInBatches(holders, (batch) =>
    session.rows<SpendReset>(sql`select holder, start, time from sluice.spend_resets
      where holder in (${join(batch)}) and time > ${since}`),
  );
}

/** Returns what a customer has spent each day since `start` in all scopes together, apart from its shared account. */
export function scopedSpendOf(session: Pick<Session, 'rows'>, code: string, start: number): Promise<DailySpend[]> {
  const prefix = accountOf('customer', customerId(code, ''));
  return session.rows(sql`select day, sum(cost + correction) as spent from sluice.spend
    where ${holderStartsWith(prefix)} and holder <> ${prefix + SHARED_SCOPE}
      and holder not like '%,%' and day >= ${start} group by day`);
}

/** Makes a customer's shared account include what the customer spent while it was not shared. */
export async function shareCustomerSpend(session: Session, code: string): Promise<void> {
  const holder = accountOf('customer', customerId(code, SHARED_SCOPE));
  for (const { day, spent } of await scopedSpendOf(session, code, 0)) {
    const [counted] = await session.rows<DailySpend>(
      sql`select day, cost + correction as spent from sluice.spend where holder = ${holder} and day = ${day}`,
    );
    if (spent > (counted?.spent ?? 0)) await correctSpend(session, holder, day, spent - (counted?.spent ?? 0));
  }
}
