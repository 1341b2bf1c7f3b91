import { Injectable } from '@nestjs/common';
import { Database, sql, type Insert, type Sql } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';
import { TARGET_COLUMNS, USAGE_COLUMNS } from './amounts';
import { readDailyUsage, type HourlyUsage, type LimitedAccount } from './daily-usage.repository';
import type { Rollup } from './rollup';
import type { Rollups } from './rollups';
import { HOUR_MS } from './row-groups';

export const DIMENSIONS = ['span', 'start', 'team', 'key_id', 'model'];
const TAG_DIMENSIONS = [...DIMENSIONS, 'tag'];
const TARGET_DIMENSIONS = ['span', 'start', 'team', 'user_id', 'model', 'provider', 'target_model'];

/**
 * Returns an insert that adds the rollup's amounts to the rows with the same `keys`, or creates those rows. A
 * transaction must write all its rollups with one `insertAll`, in the order that `LedgerWriter` does, or it can deadlock.
 */
export function addRollup(table: string, keys: readonly string[], sums: readonly string[], rollup: Rollup): Insert {
  const added = sums.map((name) => `${name} = old.${name} + excluded.${name}`);
  const then = `on conflict (${keys.join(',')}) do update set ${added.join(',')}`;
  return { table, columns: [...keys, ...sums], then, rows: rollup.toRows() };
}

export function addUsageRollups({
  usage,
  tagUsage,
  targetUsage,
}: Pick<Rollups, 'usage' | 'tagUsage' | 'targetUsage'>): Insert[] {
  return [
    addRollup('sluice.usage', DIMENSIONS, USAGE_COLUMNS, usage),
    addRollup('sluice.tag_usage', TAG_DIMENSIONS, USAGE_COLUMNS, tagUsage),
    addTargetRollup(targetUsage),
  ];
}

export function addTargetRollup(targetUsage: Rollup): Insert {
  return addRollup('sluice.target_usage', TARGET_DIMENSIONS, TARGET_COLUMNS, targetUsage);
}

export function isHourlyBefore(time: number): Sql {
  return sql`span = ${HOUR_MS / 1000} and start < ${time}`;
}

/** The hourly and daily sums: `usage` by key, `tag_usage` by key and tag, and `target_usage` by user and target. */
@Injectable()
export class RollupsRepository {
  constructor(private readonly database: Database) {}

  /**
   * Returns, for each account, the hours in which it used any of `rpd` or `tpd`, oldest first, starting with the hour
   * that contains `since`. Requests that are still in a journal are not included.
   */
  dailyLimitUsage(accounts: readonly LimitedAccount[], since: number): Promise<HourlyUsage[][]> {
    return readDailyUsage(this.database, accounts, since);
  }

  async deleteHourlyBefore(time: number): Promise<void> {
    const tables = { usage: DIMENSIONS, tag_usage: TAG_DIMENSIONS, target_usage: TARGET_DIMENSIONS };
    for (const [table, key] of Object.entries(tables))
      await deleteInBatches(this.database, `sluice.${table}`, key.join(), isHourlyBefore(time));
  }
}
