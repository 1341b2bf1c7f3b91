import { Injectable } from '@nestjs/common';
import { accountOf, type Account } from '@sluice/core';
import { Database, Sql, join, sql, type Insert } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';
import { HOUR_MS, SUM_NAMES, type Rollup } from './rollups';

const BATCH = 500;
const COLUMNS = { key: new Sql('key_id'), team: new Sql('team') } as const;

export const DIMENSIONS = ['span', 'start', 'team', 'key_id', 'model'];

/** Returns an insert that adds the rollup's amounts to the rows with the same `keys`, or creates those rows. */
export function addRollup(table: string, keys: readonly string[], sums: readonly string[], rollup: Rollup): Insert {
  const added = sums.map((name) => `${name} = old.${name} + excluded.${name}`);
  const then = `on conflict (${keys.join(',')}) do update set ${added.join(',')}`;
  return { table, columns: [...keys, ...sums], then, rows: rollup.toRows() };
}

export function addUsageRollups(usage: Rollup, tagUsage: Rollup): Insert[] {
  return [
    addRollup('sluice.usage', DIMENSIONS, [...SUM_NAMES, 'exempt_requests', 'exempt_tokens'], usage),
    addRollup('sluice.tag_usage', [...DIMENSIONS, 'tag'], SUM_NAMES, tagUsage),
  ];
}

export function isHourlyBefore(time: number): Sql {
  return sql`span = ${HOUR_MS / 1000} and start < ${time}`;
}

/** What one account used of its daily limits in one hour. */
export interface HourlyUsage {
  /** The start of the hour, in epoch milliseconds. */
  readonly start: number;
  /** The number of requests, without internal calls and the bills of jobs. */
  readonly requests: number;
  /** The number of input and output tokens, without internal calls. The bills of jobs are included. */
  readonly tokens: number;
}

/** The hourly and daily sums: the table `usage`, and `tag_usage`, which has the same sums for each tag. */
@Injectable()
export class RollupsRepository {
  constructor(private readonly database: Database) {}

  /**
   * Returns, for each account, the hours in which it used any of `rpd` or `tpd`, oldest first, starting with the hour
   * that contains `since`. Requests that are still in a journal are not included.
   */
  async dailyLimitUsage(accounts: readonly Pick<Account, 'kind' | 'id'>[], since: number): Promise<HourlyUsage[][]> {
    // Listing the hours lets the primary key be used as far as `team`. The next hour allows for a clock that is ahead.
    const hours: number[] = [];
    for (let start = since - (since % HOUR_MS); start <= Math.max(Date.now(), since) + HOUR_MS; start += HOUR_MS)
      hours.push(start);
    const found = new Map<string, HourlyUsage[]>(accounts.map(({ kind, id }) => [accountOf(kind, id), []]));
    for (const kind of ['key', 'team'] as const) {
      const column = COLUMNS[kind];
      // Without the hint, SQLite reads every key's sums for these hours.
      const hint = new Sql(kind === 'key' && this.database.kind === 'sqlite' ? 'indexed by usage_by_key' : '');
      const ids = new Set(accounts.filter((account) => account.kind === kind).map(({ id }) => id));
      for (const left = [...ids]; left.length > 0;) {
        const rows = await this.database.rows<HourlyUsage & { id: string }>(sql`
          select ${column} as id, start, sum(requests - exempt_requests) as requests,
            sum(input_tokens + output_tokens - exempt_tokens) as tokens
          from sluice.usage ${hint}
          where span = 3600 and start in (${join(hours)}) and ${column} in (${join(left.splice(0, BATCH))})
          group by 1, 2 order by 2`);
        for (const { id, start, requests, tokens } of rows)
          found.get(accountOf(kind, id))?.push({ start, requests, tokens });
      }
    }
    return accounts.map(({ kind, id }) => found.get(accountOf(kind, id)) ?? []);
  }

  async deleteHourlyBefore(time: number): Promise<void> {
    await deleteInBatches(this.database, 'sluice.usage', DIMENSIONS.join(), isHourlyBefore(time));
    await deleteInBatches(this.database, 'sluice.tag_usage', `${DIMENSIONS.join()},tag`, isHourlyBefore(time));
  }
}
