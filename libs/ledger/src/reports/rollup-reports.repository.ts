import { Injectable } from '@nestjs/common';
import { DAY_MS, firstRequestIdAt } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql, type DatabaseKind } from '@sluice/storage';
import { HOUR_MS, SUM_NAMES, type UsageTotals } from '../rollups/rollups';
import { MODEL_OF_ROW, SUMS, eachTag } from '../rows/requests.repository';

export const GROUPINGS = ['hour', 'day', 'month', 'team', 'key', 'model', 'tag'] as const;

export type Grouping = (typeof GROUPINGS)[number];

/** Only a time series, whose length is limited, can be grouped by minute. */
type Group = Grouping | 'minute';

/** The end of a report that is open-ended. The time is the start of a day, so the daily sums cover the report. */
export const FOR_EVER = Date.UTC(10_000, 0);

export interface UsageFilter {
  /** The range in epoch milliseconds. `from` is included, and `to` is not. */
  readonly from: number;
  readonly to: number;
  readonly team?: string;
  readonly key_id?: string;
  readonly model?: string;
  readonly tag?: string;
}

export interface UsagePage {
  readonly groups: readonly Group[];
  /** The groups' values in the last row of the page before. */
  readonly after: readonly (string | number)[] | undefined;
  readonly limit: number;
}

export interface UsageSums {
  readonly totals: UsageTotals;
  /** `values` are in the order of the groupings. The team of a request that has none is the empty string. */
  readonly groups: readonly { readonly values: readonly (string | number)[]; readonly sums: UsageTotals }[];
}

type Part = [span: number, from: number, to: number];

const SUM_COLUMNS = new Sql(SUM_NAMES.join(', '));

/** Sums the ledger over a time range, from the coarsest rollups that cover it. */
@Injectable()
export class RollupReportsRepository {
  constructor(private readonly database: Database) {}

  /** Returns the totals and one page of groups, both as of the same moment. */
  sum(filter: UsageFilter, page: UsagePage): Promise<UsageSums> {
    return this.database.report(async (session) => {
      const [totals] = await session.rows<UsageTotals>(usageQuery(session.kind, filter, { ...page, groups: [] }));
      const rows =
        page.groups.length === 0
          ? []
          : await session.rows<UsageTotals & Record<string, string | number>>(usageQuery(session.kind, filter, page));
      const groups = rows.map((sums) => ({ values: page.groups.map((_, i) => sums[`g${i}`] ?? ''), sums }));
      return { totals: totals as UsageTotals, groups };
    });
  }
}

/** The query's rows have `g0`, `g1` and so on for the groups, and then the sums. With no groups there is one row. */
function usageQuery(kind: DatabaseKind, filter: UsageFilter, { groups, after, limit }: UsagePage): Sql {
  const byTag = filter.tag !== undefined || groups.includes('tag');
  const parts = partsOf(filter, groups).map(([span, from, to]) =>
    span === 0 ? requestsPart(kind, filter, byTag, from, to) : rollupPart(filter, byTag, span, from, to),
  );
  const source = sql`(${join(parts, ' union all ')}) as parts`;
  const sums = new Sql(SUM_NAMES.map((name) => `coalesce(sum(${name}), 0) as ${name}`).join(', '));
  if (groups.length === 0) return sql`select ${sums} from ${source}`;
  const values = groups.map((group) => valueOf(kind, group));
  const named = new Sql(values.map((value, i) => `${value} as g${i}`).join(', '));
  const positions = new Sql(groups.map((_, i) => i + 1).join(', '));
  const later = allOf(after && sql`(${new Sql(values.join(', '))}) > (${join(after)})`);
  return sql`select ${named}, ${sums} from ${source} where ${later} group by ${positions} order by ${positions} limit ${limit}`;
}

/** Returns the earliest time for which the report needs more detail than the daily sums have. */
export function detailFrom(filter: UsageFilter, groups: readonly Group[]): number {
  return partsOf(filter, groups).find(([span]) => span !== DAY_MS)?.[1] ?? Infinity;
}

function partsOf({ from, to }: UsageFilter, groups: readonly Group[]): Part[] {
  if (groups.includes('minute')) return cover(from, to, []);
  return cover(from, to, groups.includes('hour') ? [HOUR_MS] : [DAY_MS, HOUR_MS]);
}

/** Whole days come from the daily sums, whole hours beside them from the hourly, and the rest (span 0) from the requests. */
function cover(from: number, to: number, [span, ...finer]: readonly number[]): Part[] {
  if (span === undefined) return [[0, from, to]];
  const [first, last] = [Math.ceil(from / span) * span, Math.floor(to / span) * span];
  if (first >= last) return cover(from, to, finer);
  return [
    ...(from < first ? cover(from, first, finer) : []),
    [span, first, last],
    ...(last < to ? cover(last, to, finer) : []),
  ];
}

function rollupPart(filter: UsageFilter, byTag: boolean, span: number, from: number, to: number): Sql {
  const where = allOf(
    sql`span = ${span / 1000} and start >= ${from} and start < ${to}`,
    ...(['team', 'key_id', 'model', 'tag'] as const).map((column) => equals(column, filter[column])),
  );
  const rest = byTag ? sql`, tag from sluice.tag_usage` : sql` from sluice.usage`;
  return sql`select start, team, key_id, model, ${SUM_COLUMNS}${rest} where ${where}`;
}

function requestsPart(kind: DatabaseKind, filter: UsageFilter, byTag: boolean, from: number, to: number): Sql {
  const where = allOf(
    sql`r.id >= ${firstRequestIdAt(from)} and r.id < ${firstRequestIdAt(to)}`,
    equals('team', filter.team),
    equals('key_id', filter.key_id),
    equals(MODEL_OF_ROW, filter.model),
    equals('t.value', filter.tag),
  );
  const sums = SUM_NAMES.map((name) => `${SUMS[name]} as ${name}`).join(', ');
  const tag = kind === 'postgres' ? 't.value collate "C"' : 't.value';
  const rest = byTag ? `, ${tag} as tag from sluice.requests as r, ${eachTag(kind)}` : ' from sluice.requests as r';
  const select = `select time as start, coalesce(team, '') as team, key_id, ${MODEL_OF_ROW} as model, ${sums}${rest}`;
  return sql`${new Sql(select)} where ${where}`;
}

function valueOf(kind: DatabaseKind, group: Group): string {
  switch (group) {
    case 'minute':
      return 'start - start % 60000';
    case 'hour':
      return `start - start % ${HOUR_MS}`;
    case 'day':
      return `start - start % ${DAY_MS}`;
    case 'month':
      return kind === 'postgres'
        ? "(extract(epoch from date_trunc('month', to_timestamp(start / 1000) at time zone 'UTC')) * 1000)::bigint"
        : "strftime('%s', start / 1000, 'unixepoch', 'start of month') * 1000";
    case 'key':
      return 'key_id';
    default:
      return group;
  }
}
