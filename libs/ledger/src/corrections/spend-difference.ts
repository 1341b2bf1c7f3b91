import { DAY_MS, accountOf } from '@sluice/core';
import type { Session } from '@sluice/storage';
import { Rollup } from '../rollups/rollup';
import { rollUp } from '../rollups/rollups';
import { findResets } from '../rollups/spend-resets.repository';
import type { StoredRow } from '../rows/stored-row';

/**
 * Returns what each holder's spend changes by when the rows `before` become the rows `after`. A request that ended before
 * a reset of a holder's spend is no longer part of that spend, and so does not change it.
 */
export async function spendDifference(
  session: Session,
  before: readonly StoredRow[],
  after: readonly StoredRow[],
): Promise<Rollup> {
  const whole = spendOf(after).subtract(spendOf(before));
  const holders = new Set(whole.toRows().map(([holder]) => String(holder)));
  const resets = await findResets(session, [...holders], Math.min(...after.map(({ time }) => time)));
  if (resets.length === 0) return whole;
  const replaced = new Rollup();
  after.forEach((row, i) => {
    const isReset = (holder: string): boolean =>
      resets.some(
        (reset) => reset.holder === holder && reset.start <= row.time && row.time + row.duration_ms <= reset.time,
      );
    replaced.addFrom(spendOf([row]).subtract(spendOf(before.slice(i, i + 1))), isReset);
  });
  return whole.subtract(replaced);
}

function spendOf(rows: readonly StoredRow[]): Rollup {
  const { spend } = rollUp(rows);
  for (const { outside_user_spend, user_id, time, cost } of rows)
    if (outside_user_spend && user_id !== null && cost)
      spend.add([accountOf('user', user_id), time - (time % DAY_MS)], [-cost]);
  return spend;
}
