import { Injectable } from '@nestjs/common';
import { accountOf, type Account } from '@sluice/core';
import { Database, Sql, join, sql } from '@sluice/storage';
import { HOUR_MS } from '../ledger/rollups';

const BATCH = 500;
const COLUMNS = { key: new Sql('key_id'), team: new Sql('team') } as const;

/** What one holder used of its daily limits in one hour. */
export interface HourlyUsage {
  /** The start of the hour, in epoch milliseconds. */
  readonly start: number;
  /** Without the gateway's own calls and the bills of jobs. */
  readonly requests: number;
  /** Input and output, without the gateway's own calls. The bills of jobs are included. */
  readonly tokens: number;
}

/** Reads what counts against `rpd` and `tpd` from the hourly sums. Requests that are still in a journal are not in them. */
@Injectable()
export class DailyUsage {
  constructor(private readonly database: Database) {}

  /** For each holder, its hours with any use, oldest first, starting with the hour that contains `since`. */
  async read(holders: readonly Pick<Account, 'kind' | 'id'>[], since: number): Promise<HourlyUsage[][]> {
    // Listing the hours lets the primary key be used as far as `team`. The next hour allows for a clock that is ahead.
    const hours: number[] = [];
    for (let start = since - (since % HOUR_MS); start <= Math.max(Date.now(), since) + HOUR_MS; start += HOUR_MS)
      hours.push(start);
    const found = new Map<string, HourlyUsage[]>(holders.map(({ kind, id }) => [accountOf(kind, id), []]));
    for (const kind of ['key', 'team'] as const) {
      const column = COLUMNS[kind];
      // Without the hint, SQLite reads every key's sums for these hours.
      const hint = new Sql(kind === 'key' && this.database.kind === 'sqlite' ? 'indexed by usage_by_key' : '');
      const ids = new Set(holders.filter((holder) => holder.kind === kind).map(({ id }) => id));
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
    return holders.map(({ kind, id }) => found.get(accountOf(kind, id)) ?? []);
  }
}
