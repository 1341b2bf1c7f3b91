import { Injectable, StreamableFile } from '@nestjs/common';
import { TeamNames } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { invalidRequest, isoTime } from '@sluice/core';
import { Reports, type Grouping, type UsageTotals, type UsageReport } from '@sluice/ledger';
import { KeyReader } from '../keys/key-views';
import { Paging } from '../paging';
import { toCsv } from './csv';
import { ledgerFilter } from './ledger-filter';
import type { Totals, UsageGroup, UsageQuery, UsageView } from './usage.dto';

const MAX_CSV_ROWS = 100_000;

const FIELDS = {
  hour: ['time'],
  day: ['time'],
  month: ['time'],
  team: ['team'],
  key: ['key_id', 'key_name'],
  model: ['model'],
  tag: ['tag'],
} as const;

@Injectable()
export class UsageViews {
  constructor(
    private readonly reports: Reports,
    private readonly keys: KeyReader,
    private readonly teams: TeamNames,
  ) {}

  async json(principal: Principal, query: UsageQuery): Promise<UsageView> {
    const groups = groupsOf(query);
    const paging = new Paging(
      query,
      groups.map((group) => (FIELDS[group][0] === 'time' ? 'number' : 'string')),
    );
    const report = await this.reports.usage(await ledgerFilter(principal, query, this.teams), {
      groups,
      after: paging.after,
      limit: paging.fetch,
    });
    const { data, next_cursor } = paging.cut(report.groups, ({ values }) => values);
    return {
      ...toTotals(report.totals),
      complete_until: isoTime(report.completeUntil),
      data: await this.describe(groups, data),
      next_cursor,
    };
  }

  /** Returns the whole report, or throws if it is too large, since a truncated file would look complete. */
  async csv(principal: Principal, query: UsageQuery): Promise<StreamableFile> {
    const groups = groupsOf(query);
    const report = await this.reports.usage(await ledgerFilter(principal, query, this.teams), {
      groups,
      after: undefined,
      limit: MAX_CSV_ROWS + 1,
    });
    if (report.groups.length > MAX_CSV_ROWS) {
      const message = `The report has more than the limit of ${MAX_CSV_ROWS} rows for CSV. Narrow it, or page through the JSON.`;
      throw invalidRequest('report_too_large', message, 'group_by');
    }
    const totals = toTotals(report.totals);
    const columns = [...groups.flatMap((group) => FIELDS[group]), ...(Object.keys(totals) as (keyof Totals)[])];
    const rows: UsageGroup[] = groups.length === 0 ? [totals] : await this.describe(groups, report.groups);
    return new StreamableFile(toCsv(columns, rows), {
      type: 'text/csv; charset=utf-8',
      disposition: 'attachment; filename="usage.csv"',
    });
  }

  private async describe(groups: readonly Grouping[], found: UsageReport['groups']): Promise<UsageGroup[]> {
    const valuesOf = (group: Grouping): string[] =>
      found.flatMap(({ values }) => (values[groups.indexOf(group)] as string | undefined) ?? []);
    const names = await this.keys.names(valuesOf('key'));
    const teamName = await this.teams.namesOf(valuesOf('team'));
    return found.map(({ values, sums }) => {
      const fields: Partial<UsageGroup> = {};
      for (const [i, group] of groups.entries()) {
        const value = values[i] as string;
        if (group === 'key') Object.assign(fields, { key_id: value, key_name: names.get(value) ?? value });
        else if (group === 'team') fields.team = teamName(value);
        else if (group === 'model' || group === 'tag') fields[group] = value;
        else fields.time = new Date(value).toISOString();
      }
      return Object.assign(fields, toTotals(sums));
    });
  }
}

function groupsOf({ group_by }: UsageQuery): Grouping[] {
  return (group_by?.split(',') ?? []) as Grouping[];
}

export function toTotals(sums: UsageTotals): Totals {
  return {
    requests: sums.requests,
    errors: sums.errors,
    input_tokens: sums.input_tokens,
    cache_read_tokens: sums.cache_read_tokens,
    cache_write_tokens: sums.cache_write_tokens,
    output_tokens: sums.output_tokens,
    reasoning_tokens: sums.reasoning_tokens,
    cost_usd: sums.cost === 0 && sums.unpriced_requests > 0 ? null : sums.cost / 1e9,
    estimated_requests: sums.estimated_requests,
    unpriced_requests: sums.unpriced_requests,
    cache_hits: sums.cache_hits,
    saved_usd: sums.saved / 1e9,
  };
}
