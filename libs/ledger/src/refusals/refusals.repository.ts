import { Injectable } from '@nestjs/common';
import { DAY_MS } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';
import type { Rollup } from '../rollups/rollup';
import { addRollup } from '../rollups/rollups.repository';

const KEY = ['start', 'team', 'user_id', 'key_id', 'account', 'reason'];

const VALUES = {
  hour: 'start',
  day: `start - start % ${DAY_MS}`,
  team: 'team',
  key: 'key_id',
  user: 'user_id',
  account: 'account',
  reason: 'reason',
} as const;

export type RefusalGrouping = keyof typeof VALUES;

export const REFUSAL_GROUPINGS = Object.keys(VALUES) as RefusalGrouping[];

export interface RefusalFilter extends Partial<Record<'team' | 'key_id' | 'user' | 'account' | 'reason', string>> {
  readonly from: number;
  readonly to: number;
}

export interface RefusalPage {
  readonly groups: readonly RefusalGrouping[];
  readonly after: readonly (string | number)[] | undefined;
  readonly limit: number;
}

export interface RefusalSums {
  readonly refusals: number;
  /** `values` are in the order of the groupings. A value that a refusal does not have is the empty string. */
  readonly groups: readonly { readonly values: readonly (string | number)[]; readonly refusals: number }[];
}

/** The hourly counts of refused requests. */
@Injectable()
export class RefusalsRepository {
  constructor(private readonly database: Database) {}

  async add(counts: Rollup): Promise<void> {
    await this.database.use((session) => session.insertAll([addRollup('sluice.refusals', KEY, ['refusals'], counts)]));
  }

  sum(
    { from, to, team, key_id, user, account, reason }: RefusalFilter,
    { groups, after, limit }: RefusalPage,
  ): Promise<RefusalSums> {
    const where = allOf(
      sql`start >= ${from} and start < ${to}`,
      ...Object.entries({ team, key_id, user_id: user, account, reason }).map(([column, value]) =>
        equals(column, value),
      ),
    );
    const values = new Sql(groups.map((group) => VALUES[group]).join());
    const named = new Sql(groups.map((group, i) => `${VALUES[group]} as g${i}`).join());
    const later = allOf(after && sql`(${values}) > (${join(after)})`);
    const page = sql`select ${named}, sum(refusals) as refusals from sluice.refusals where ${where} and ${later}
      group by ${values} order by ${values} limit ${limit}`;
    return this.database.report(async (session) => {
      type Row = { refusals: number } & Record<string, string | number>;
      const [total] = await session.rows<Row>(
        sql`select coalesce(sum(refusals), 0) as refusals from sluice.refusals where ${where}`,
      );
      const rows = groups.length === 0 ? [] : await session.rows<Row>(page);
      return {
        refusals: total?.refusals ?? 0,
        groups: rows.map((row) => ({ values: groups.map((_, i) => row[`g${i}`] ?? ''), refusals: row.refusals })),
      };
    });
  }

  deleteBefore(time: number): Promise<void> {
    return deleteInBatches(this.database, 'sluice.refusals', KEY.join(), sql`start < ${time}`);
  }
}
