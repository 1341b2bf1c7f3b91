import { Injectable } from '@nestjs/common';
import { DAY_MS, firstRequestIdAt } from '@sluice/core';
import {
  Database,
  Sql,
  allOf,
  equals,
  join,
  sql,
  type DatabaseKind,
  type Insert,
  type Session,
  type SqlValue,
} from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';
import { SUM_NAMES, type UsageTotals } from '../rollups/amounts';
import { AttemptsSql, MODEL_OF_ROW, type TargetFilter } from './attempts.repository';
import type { ReportedRow, StoredRow } from './stored-row';

/** The SQL for what one request adds to each sum of a rollup. `amountsOf` computes the same from a row. */
export const SUMS: Readonly<Record<keyof UsageTotals, string>> = {
  requests: '1',
  errors: "case when outcome = 'error' then 1 else 0 end",
  input_tokens: 'coalesce(input_tokens, 0)',
  cache_read_tokens: 'coalesce(cache_read_tokens, 0)',
  cache_write_tokens: 'coalesce(cache_write_tokens, 0)',
  output_tokens: 'coalesce(output_tokens, 0)',
  reasoning_tokens: 'coalesce(reasoning_tokens, 0)',
  cost: 'coalesce(cost, 0)',
  estimated_requests: 'estimated',
  unpriced_requests: 'unpriced',
  cache_hits: "case when cache = 'hit' then 1 else 0 end",
  saved: 'coalesce(saved, 0)',
  histogram_requests: '1',
};

/** The columns that a filter can match by equality. */
const EXACT = [
  'id',
  'team',
  'key_id',
  'model',
  'endpoint',
  'outcome',
  'status',
  'end_user',
  'client_request_id',
  'cache',
] as const;

export interface RequestFilter extends TargetFilter, Partial<Record<(typeof EXACT)[number], string | number>> {
  readonly from: number | undefined;
  readonly to: number | undefined;
  readonly tag?: string;
  /** A user's id. */
  readonly user?: string;
  /** Matches the requests of any of these keys. */
  readonly keyIds?: readonly string[];
  readonly hasFailed?: boolean;
  /** The number of requests to skip. */
  readonly offset?: number;
  /** The id of the last request of the previous page. */
  readonly after: string | undefined;
  readonly limit: number;
}

/** The sums of one end user for one day, key and model. */
export type EndUserSums = UsageTotals &
  Record<'end_user' | 'team' | 'key_id' | 'model', string> & { readonly day: number };

/** Returns one insert for each set of optional columns, so that the many rows without them bind fewer values. */
export function insertRequests(rows: readonly ReportedRow[]): Insert[] {
  const shapes: ReportedRow[][] = [[], [], [], []];
  for (const row of rows)
    shapes[Number(row.details !== undefined) + 2 * Number(row.report_model !== undefined)]?.push(row);
  return shapes.map((alike) => ({
    table: 'sluice.requests',
    // The default of `backfill` marks the rows of earlier releases, which do not name that column.
    columns: [...Object.keys(alike[0] ?? {}), 'backfill'],
    then: '',
    rows: alike.map((row) => {
      const values = Object.values(row) as SqlValue[];
      values.push(null);
      return values;
    }),
  }));
}

/** Returns those of the request ids that are already stored. */
export async function findStoredIds(session: Session, ids: readonly string[]): Promise<Set<string>> {
  const rows = await session.rows<{ id: string }>(sql`select id from sluice.requests where id in (${join(ids)})`);
  return new Set(rows.map(({ id }) => id));
}

/** Returns the SQL for a table `t` that has a `value` for each tag of the request `r`. */
export function eachTag(kind: DatabaseKind): string {
  return kind === 'postgres' ? 'json_array_elements_text(r.tags::json) as t(value)' : 'json_each(r.tags) as t';
}

export function hasTag(kind: DatabaseKind, tag: string | undefined): Sql | false {
  return tag !== undefined && sql`exists (select 1 from ${new Sql(eachTag(kind))} where t.value = ${tag})`;
}

@Injectable()
export class RequestsRepository {
  constructor(private readonly database: Database) {}

  async find(id: string): Promise<StoredRow | undefined> {
    return (await this.database.rows<StoredRow>(sql`select * from sluice.requests where id = ${id}`))[0];
  }

  /** Returns the matching requests, newest first. */
  list(filter: RequestFilter): Promise<StoredRow[]> {
    return this.report(sql`select * from sluice.requests as r where ${this.where(filter)}
      order by id desc limit ${filter.limit} offset ${filter.offset ?? 0}`);
  }

  async count(filter: RequestFilter): Promise<number> {
    const query = sql`select count(*) as count from sluice.requests as r where ${this.where(filter)}`;
    return (await this.report<{ count: number }>(query))[0]?.count ?? 0;
  }

  sumByEndUser(filter: RequestFilter): Promise<EndUserSums[]> {
    const columns = new Sql(`time - time % ${DAY_MS} as day, end_user, coalesce(team, '') as team, key_id,
      ${MODEL_OF_ROW} as model, ${SUM_NAMES.map((name) => `sum(${SUMS[name]}) as ${name}`).join(', ')}`);
    return this.report(sql`select ${columns} from sluice.requests as r
      where end_user is not null and ${this.where(filter)} group by 1, 2, 3, 4, 5 limit ${filter.limit}`);
  }

  deleteBefore(time: number): Promise<void> {
    return deleteInBatches(this.database, 'sluice.requests', 'id', sql`id < ${firstRequestIdAt(time)} order by id`);
  }

  private report<Row>(query: Sql): Promise<Row[]> {
    return this.database.report((session) => session.rows<Row>(query));
  }

  private where(filter: RequestFilter): Sql {
    const { from, to, tag, after, keyIds, hasFailed } = filter;
    return allOf(
      ...EXACT.map((column) => equals(column, filter[column])),
      equals('user_id', filter.user),
      new AttemptsSql(this.database.kind).has(filter, 'isCounted'),
      from !== undefined && sql`id >= ${firstRequestIdAt(from)}`,
      to !== undefined && sql`id < ${firstRequestIdAt(to)}`,
      after !== undefined && sql`id < ${after}`,
      hasTag(this.database.kind, tag),
      keyIds && (keyIds.length === 0 ? sql`false` : sql`key_id in (${join(keyIds)})`),
      hasFailed !== undefined && (hasFailed ? sql`outcome = 'error'` : sql`outcome <> 'error'`),
    );
  }
}
