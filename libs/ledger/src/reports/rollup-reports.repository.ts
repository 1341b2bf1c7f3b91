import { Injectable } from '@nestjs/common';
import { DAY_MS, firstRequestIdAt } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql, type DatabaseKind } from '@sluice/storage';
import { SUM_NAMES, type UsageTotals } from '../rollups/amounts';
import { HOUR_MS } from '../rollups/row-groups';
import { AttemptsSql, MODEL_OF_ROW } from '../rows/attempts.repository';
import { SUMS, eachTag } from '../rows/requests.repository';
import {
  dimensionsOf,
  partsOf,
  sourceOf,
  type Dimension,
  type Group,
  type Part,
  type ReportTotals,
  type Source,
  type UsageFilter,
  type UsagePage,
  type UsageSums,
} from './usage-filter';

type SumName = keyof UsageTotals;

/** By provider or target, these count attempts, so that no provider's figure looks more exact than it is. */
const BY_ATTEMPT = { estimated_requests: 'estimated_attempts', unpriced_requests: 'unpriced_attempts' } as const;

const OF_ADJUSTMENTS: readonly Dimension[] = ['team', 'key_id', 'user', 'end_user'];

/** Sums the ledger over a time range, from the coarsest rollups that cover it. */
@Injectable()
export class RollupReportsRepository {
  constructor(private readonly database: Database) {}

  /** Returns the totals and one page of groups, both as of the same moment. `unusable` is a table to do without. */
  sum(filter: UsageFilter, page: UsagePage, unusable?: Source): Promise<UsageSums> {
    return this.database.report(async (session) => {
      const read = (asked: UsagePage): Promise<(ReportTotals & Record<string, string | number>)[]> => {
        const source = sourceOf(filter, asked.groups);
        return session.rows(
          new UsageQuery(session.kind, filter, asked).from(source === unusable ? 'requests' : source),
        );
      };
      const [totals] = await read({ ...page, groups: [] });
      const rows = page.groups.length === 0 ? [] : await read(page);
      const groups = rows.map((sums) => ({ values: page.groups.map((_, i) => sums[`g${i}`] ?? ''), sums }));
      return { totals: totals as ReportTotals, groups };
    });
  }

  async teamIds(after: string | undefined, limit: number): Promise<string[]> {
    const query = sql`select id from sluice.team_ids where id > ${after ?? ''} order by id limit ${limit}`;
    return (await this.database.rows<{ id: string }>(query)).map(({ id }) => id);
  }

  /** True if the daily sums show that the range had requests before `horizon`, which may have been pruned. */
  async hasUsageBefore({ from, to, team, key_id }: UsageFilter, horizon: number): Promise<boolean> {
    const where = allOf(
      sql`span = ${DAY_MS / 1000} and start > ${from - DAY_MS} and start < ${Math.min(to, horizon)}`,
      equals('team', team),
      equals('key_id', key_id),
    );
    const query = sql`select 1 from sluice.usage where ${where} limit 1`;
    return (await this.database.report((session) => session.rows(query))).length > 0;
  }
}

/** Builds the query for one page of a report. */
class UsageQuery {
  private readonly dimensions: readonly Dimension[];
  private readonly isByTarget: boolean;

  constructor(
    private readonly kind: DatabaseKind,
    private readonly filter: UsageFilter,
    private readonly page: UsagePage,
  ) {
    this.dimensions = dimensionsOf(filter, page.groups);
    this.isByTarget = this.dimensions.includes('provider') || this.dimensions.includes('target_model');
  }

  /** The query's rows have `g0`, `g1` and so on for the groups, and then the sums. With no groups there is one row. */
  from(source: Source): Sql {
    const { filter, page } = this;
    const ranges: Part[] = source === 'requests' ? [[0, filter.from, filter.to]] : partsOf(filter, page.groups);
    const parts = ranges.map((part) => (part[0] === 0 ? this.requests(part) : this.rollup(source, part)));
    if (filter.untagged === 'include' && page.groups.includes('tag'))
      parts.push(this.requests([0, filter.from, filter.to], true));
    const union = sql`(${join([...parts, ...this.adjustments()], ' union all ')}) as parts`;
    const sums = new Sql([...SUM_NAMES, 'adjustment'].map((name) => `coalesce(sum(${name}), 0) as ${name}`).join(', '));
    if (page.groups.length === 0) return sql`select ${sums} from ${union}`;
    const values = new Sql(page.groups.map((_, i) => `g${i}`).join(', '));
    const later = allOf(page.after && sql`(${values}) > (${join(page.after)})`);
    // The backfill leaves the provider `unknown` with sums of zero.
    const isUsed = new Sql(
      ['requests', 'cost', 'input_tokens', 'adjustment'].map((name) => `sum(${name}) <> 0`).join(' or '),
    );
    return sql`select ${values}, ${sums} from ${union} where ${later}
      group by ${values} having ${isUsed} order by ${values} limit ${page.limit}`;
  }

  private rollup(table: Source, [span, from, to]: Part): Sql {
    const where = allOf(sql`span = ${span / 1000} and start >= ${from} and start < ${to}`, this.matching(columnOf));
    const sumOf = (name: SumName): string =>
      table === 'target_usage' && name === 'histogram_requests' ? '0' : this.sumColumn(name);
    return sql`select ${this.columns('start', columnOf, sumOf, '0')} from sluice.${new Sql(table)} where ${where}`;
  }

  private requests([, from, to]: Part, isUntagged = this.filter.untagged === 'only'): Sql {
    const attempts = new AttemptsSql(this.kind);
    const special: Partial<Record<Dimension, string>> = {
      model: MODEL_OF_ROW,
      tag: isUntagged ? "''" : 't.value',
      provider: attempts.provider,
      target_model: attempts.targetModel,
    };
    const valueOf = (name: Dimension): string => special[name] ?? columnOf(name);
    const where = allOf(
      sql`r.id >= ${firstRequestIdAt(from)} and r.id < ${firstRequestIdAt(to)}`,
      this.matching(valueOf, ['provider', 'target_model']),
      isUntagged && sql`coalesce(r.tags, '[]') = '[]'`,
      this.isByTarget && sql`${new Sql(attempts.isCounted)} and ${attempts.matches(this.filter)}`,
    );
    const sumOf = (name: SumName): string => {
      const column = this.sumColumn(name);
      return !this.isByTarget || column === 'histogram_requests' ? SUMS[name] : attempts.share(column, SUMS[name]);
    };
    const tags = this.dimensions.includes('tag') && !isUntagged ? `, ${eachTag(this.kind)}` : '';
    const tables = new Sql(`sluice.requests as r ${this.isByTarget ? attempts.joins : ''}${tags}`);
    const columns = this.columns('time', (name) => `coalesce(${valueOf(name)}, '')`, sumOf, '0');
    return sql`select ${columns} from ${tables} where ${where}`;
  }

  /** An adjustment has no model, tag, provider or target, so a filter on any of those leaves it out. */
  private adjustments(): Sql[] {
    const { filter, page } = this;
    const isExcluded =
      filter.untagged === 'only' || dimensionsOf(filter, []).some((name) => !OF_ADJUSTMENTS.includes(name));
    if (!page.withAdjustments || isExcluded || page.groups.includes('tag')) return [];
    const valueOf = (name: Dimension): string => (OF_ADJUSTMENTS.includes(name) ? columnOf(name) : "''");
    const where = allOf(sql`time >= ${filter.from} and time < ${filter.to}`, this.matching(columnOf));
    return [sql`select ${this.columns('time', valueOf, () => '0', 'amount')} from sluice.adjustments where ${where}`];
  }

  private sumColumn(name: SumName): SumName | (typeof BY_ATTEMPT)[keyof typeof BY_ATTEMPT] {
    return this.isByTarget && (name === 'estimated_requests' || name === 'unpriced_requests') ? BY_ATTEMPT[name] : name;
  }

  private matching(valueOf: (name: Dimension) => string, except: readonly Dimension[] = []): Sql {
    const names = this.dimensions.filter((name) => !except.includes(name));
    return allOf(...names.map((name) => equals(valueOf(name), this.filter[name])));
  }

  private columns(
    time: string,
    valueOf: (name: Dimension) => string,
    sumOf: (name: SumName) => string,
    adjustment: string,
  ): Sql {
    const collation = this.kind === 'postgres' ? ' collate "C"' : '';
    const groups = this.page.groups.map(
      (group) =>
        periodOf(this.kind, group, time) ?? valueOf(group === 'key' ? 'key_id' : (group as Dimension)) + collation,
    );
    const sums = SUM_NAMES.map((name) => `${sumOf(name)} as ${name}`);
    return new Sql(
      [...groups.map((value, i) => `${value} as g${i}`), ...sums, `${adjustment} as adjustment`].join(', '),
    );
  }
}

function columnOf(name: Dimension): string {
  return name === 'user' ? 'user_id' : name;
}

/** Returns the SQL for the start of the period that contains `time`, or `undefined` if the group is not a period. */
function periodOf(kind: DatabaseKind, group: Group, time: string): string | undefined {
  switch (group) {
    case 'minute':
      return `${time} - ${time} % 60000`;
    case 'hour':
      return `${time} - ${time} % ${HOUR_MS}`;
    case 'day':
      return `${time} - ${time} % ${DAY_MS}`;
    case 'month':
      return kind === 'postgres'
        ? `(extract(epoch from date_trunc('month', to_timestamp(${time} / 1000) at time zone 'UTC')) * 1000)::bigint`
        : `strftime('%s', ${time} / 1000, 'unixepoch', 'start of month') * 1000`;
    default:
      return undefined;
  }
}
