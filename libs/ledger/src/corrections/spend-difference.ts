import { DAY_MS, accountOf } from '@sluice/core';
import type { Session } from '@sluice/storage';
import { Rollup } from '../rollups/rollup';
import { rollUp } from '../rollups/rollups';
import { findResets } from '../rollups/spend-resets.repository';
import type { StoredRow } from '../rows/stored-row';

/**
 * Returns what each holder's spend changes by when the rows `before` become the rows `after`. A request that ended before
 * a reset of a holder's spend is no longer part of that spend, and so does not change it. `rolledUp` is the
 * difference between the rows' rollups of spend, and is changed in place.
 */
export async function spendDifference(
  session: Session,
  rolledUp: Rollup,
  before: readonly StoredRow[],
  after: readonly StoredRow[],
): Promise<Rollup> {
  const whole = withoutUncounted(rolledUp, before, after);
  const holders = whole.toRows().map(([holder]) => String(holder));
  const resets = await findResets(session, holders, Math.min(...after.map(({ time }) => time)));
  if (resets.length === 0) return whole;
  const replaced = new Rollup();
  after.forEach((row, i) => {
    const isReset = (holder: string): boolean =>
      resets.some(
        (reset) => reset.holder === holder && reset.start <= row.time && row.time + row.duration_ms <= reset.time,
      );
    const old = before.slice(i, i + 1);
    replaced.addFrom(withoutUncounted(rollUp([row]).spend.subtract(rollUp(old).spend), old, [row]), isReset);
  });
  return whole.subtract(replaced);
}

/** Takes out of `difference` the requests from before the upgrade that were never part of their user's spend. */
function withoutUncounted(difference: Rollup, before: readonly StoredRow[], after: readonly StoredRow[]): Rollup {
  after.forEach(({ outside_user_spend, user_id, time, cost }, i) => {
    if (!outside_user_spend || user_id === null) return;
    difference.add([accountOf('user', user_id), time - (time % DAY_MS)], [(before[i]?.cost ?? 0) - (cost ?? 0)]);
  });
  return difference;
}
