import { Injectable } from '@nestjs/common';
import { firstRequestIdAt } from '@sluice/core';
import {
  Database,
  Sql,
  allOf,
  equals,
  join,
  positionOf,
  sql,
  type DatabaseKind,
  type Insert,
  type Session,
  type SqlValue,
} from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';
import { type UsageTotals } from '../rollups/amounts';
import { AttemptsSql, type TargetFilter } from './attempts.repository';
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

/** The columns that a filter can match by equality, with and without an index. */
const INDEXED = ['id', 'team', 'key_id', 'end_user'] as const;
const UNINDEXED = ['model', 'endpoint', 'outcome', 'status', 'client_request_id', 'cache'] as const;

/** The most requests that one search tests against filters with no index. More indexes would slow every insert. */
const MAX_SEARCHED = 100_000;

type Column = (typeof INDEXED)[number] | (typeof UNINDEXED)[number];

export interface RequestFilter extends TargetFilter, Partial<Record<Column, string | number>> {
  readonly from: number | undefined;
  readonly to: number | undefined;
  readonly tag?: string;
  /** A user's id. */
  readonly user?: string;
  /** Matches the requests of any of these keys. */
  readonly keyIds?: readonly string[];
  readonly hasFailed?: boolean;
  /** Part of the model's name, in any case. */
  readonly model_contains?: string;
  /** Requires a failed attempt, to which `provider` and `target_model` then apply. */
  readonly attempt?: 'failed';
  /** Matches the requests that ended at this time or later. */
  readonly endedFrom?: number;
  /** The number of requests to skip. */
  readonly offset?: number;
  /** The id of the last request of the previous page. */
  readonly after: string | undefined;
  readonly limit: number;
}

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

  /** Like `list`, but may stop before it has reached the limit, and then returns the last id that it searched. */
  async search(filter: RequestFilter): Promise<{ rows: StoredRow[]; stoppedAt: string | undefined }> {
    if (!this.unindexed(filter).some(Boolean)) return { rows: await this.list(filter), stoppedAt: undefined };
    const [last] = await this.report<{ id: string }>(sql`select id from sluice.requests
      where ${allOf(...this.indexed(filter))} order by id desc limit 1 offset ${MAX_SEARCHED - 1}`);
    const rows = await this.report<StoredRow>(sql`select * from sluice.requests as r
      where ${allOf(last && sql`id >= ${last.id}`, this.where(filter))} order by id desc limit ${filter.limit}`);
    return { rows, stoppedAt: rows.length < filter.limit ? last?.id : undefined };
  }

  async count(filter: RequestFilter): Promise<number> {
    const query = sql`select count(*) as count from sluice.requests as r where ${this.where(filter)}`;
    return (await this.report<{ count: number }>(query))[0]?.count ?? 0;
  }

  deleteBefore(time: number): Promise<void> {
    return deleteInBatches(this.database, 'sluice.requests', 'id', sql`id < ${firstRequestIdAt(time)} order by id`);
  }

  private report<Row>(query: Sql): Promise<Row[]> {
    return this.database.report((session) => session.rows<Row>(query));
  }

  private where(filter: RequestFilter): Sql {
    return allOf(...this.indexed(filter), ...this.unindexed(filter));
  }

  private indexed(filter: RequestFilter): Parameters<typeof allOf> {
    const { from, to, after, keyIds } = filter;
    return [
      ...INDEXED.map((column) => equals(column, filter[column])),
      equals('user_id', filter.user),
      from !== undefined && sql`id >= ${firstRequestIdAt(from)}`,
      to !== undefined && sql`id < ${firstRequestIdAt(to)}`,
      after !== undefined && sql`id < ${after}`,
      keyIds && (keyIds.length === 0 ? sql`false` : sql`key_id in (${join(keyIds)})`),
    ];
  }

  private unindexed(filter: RequestFilter): Parameters<typeof allOf> {
    const { kind } = this.database;
    const { tag, hasFailed, model_contains, endedFrom } = filter;
    return [
      ...UNINDEXED.map((column) => equals(column, filter[column])),
      model_contains !== undefined && sql`${positionOf(kind, sql`lower(${model_contains})`, sql`lower(model)`)} > 0`,
      endedFrom !== undefined && sql`time + duration_ms >= ${endedFrom}`,
      filter.attempt === 'failed' ? hasFailedAttempt(kind, filter) : new AttemptsSql(kind).has(filter, 'isCounted'),
      hasTag(kind, tag),
      hasFailed !== undefined && (hasFailed ? sql`outcome = 'error'` : sql`outcome <> 'error'`),
    ];
  }
}

/** The first test is of the request's text, which spares parsing the attempts of most requests. */
function hasFailedAttempt(kind: DatabaseKind, { provider, target_model }: TargetFilter): Sql {
  const attempts = new AttemptsSql(kind);
  return sql`replace(r.attempts, '"outcome":"ok"', '') like '%"outcome":%'
    and exists (select 1 from (select 1) as one ${new Sql(attempts.joins)} where ${allOf(
      sql`(a.value ->> 'outcome') not in ('ok', 'cancelled')`,
      equals(attempts.provider, provider),
      target_model !== undefined && sql`${target_model} in (a.value ->> 'model', ${new Sql(attempts.targetModel)})`,
    )})`;
}
