import { Injectable, StreamableFile } from '@nestjs/common';
import { TeamNames } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { invalidRequest, isoTime } from '@sluice/core';
import { Reports, type Grouping, type ReportTotals, type UsageFilter, type UsageReport } from '@sluice/ledger';
import { Paging } from '../paging';
import type { PageQuery } from '../paging.dto';
import { toCsv } from './csv';
import { GroupLabels, fieldsOfGroup } from './group-labels';
import { groupsOf, isPeriod } from './grouping';
import { ledgerFilter } from './ledger-filter';
import { rowRange, type RowRange } from './row-range';
import type { ReportTeamPage, Totals, UsageGroup, UsageQuery, UsageView } from './usage.dto';

const MAX_CSV_ROWS = 100_000;

@Injectable()
export class UsageViews {
  constructor(
    private readonly reports: Reports,
    private readonly labels: GroupLabels,
    private readonly teams: TeamNames,
  ) {}

  async json(principal: Principal, query: UsageQuery): Promise<UsageView> {
    const groups = groupsOf<Grouping>(query.group_by);
    const paging = new Paging(
      query,
      groups.map((group) => (isPeriod(group) ? 'number' : 'string')),
    );
    const report = await this.reports.usage(await this.filterOf(principal, query), {
      groups,
      after: paging.after,
      limit: paging.fetch,
      withAdjustments: true,
    });
    const { data, next_cursor } = paging.cut(report.groups, ({ values }) => values);
    return {
      ...toTotals(report.totals),
      complete_until: isoTime(report.completeUntil),
      data: await this.describe(principal, groups, data),
      next_cursor,
    };
  }

  /** Returns the whole report, or throws if it is too large, since a truncated file would look complete. */
  async csv(principal: Principal, query: UsageQuery): Promise<StreamableFile> {
    const groups = groupsOf<Grouping>(query.group_by);
    const [filter, now] = [await this.filterOf(principal, query), Date.now()];
    const report = await this.reports.usage(filter, {
      groups,
      after: undefined,
      limit: MAX_CSV_ROWS + 1,
      withAdjustments: true,
    });
    if (report.groups.length > MAX_CSV_ROWS) {
      const message = `The report has more than the limit of ${MAX_CSV_ROWS} rows for CSV. Narrow it, or page through the JSON.`;
      throw invalidRequest('report_too_large', message, 'group_by');
    }
    const totals = toTotals(report.totals);
    // New columns go last, since some programs read the others by position.
    const added = ['from', 'to', 'partial', ...(groups.includes('key') ? ['key_team'] : [])];
    const columns = [...groups.flatMap(fieldsOfGroup), ...Object.keys(totals), ...added] as (keyof (UsageGroup &
      RowRange))[];
    const rows: UsageGroup[] = groups.length === 0 ? [totals] : await this.describe(principal, groups, report.groups);
    const ranged = rows.map((row) => Object.assign(row, rowRange(filter, now, groups.find(isPeriod), row.time)));
    return new StreamableFile(toCsv(columns, ranged), {
      type: 'text/csv; charset=utf-8',
      disposition: 'attachment; filename="usage.csv"',
    });
  }

  async listTeams({ confinedToId }: Principal, query: PageQuery): Promise<ReportTeamPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const ids =
      confinedToId === undefined ? await this.reports.teamIds(paging.after?.[0], paging.fetch) : [confinedToId];
    const { data, next_cursor } = paging.cut(ids, (id) => [id]);
    const nameOf = await this.teams.namesOf(data);
    return { data: data.map((id) => ({ name: nameOf(id) ?? id })), next_cursor };
  }

  private async filterOf(principal: Principal, query: UsageQuery): Promise<Partial<UsageFilter>> {
    const { untagged, tag, group_by } = query;
    if (untagged !== undefined && tag !== undefined)
      throw invalidRequest('invalid_value', '"untagged" cannot be combined with "tag".', 'untagged');
    if (untagged === 'include' && !groupsOf(group_by).includes('tag'))
      throw invalidRequest('invalid_value', '"untagged" can be include only if "group_by" has tag.', 'untagged');
    return { ...(await ledgerFilter(principal, query, this.teams)), untagged };
  }

  private async describe(
    principal: Principal,
    groups: readonly Grouping[],
    found: UsageReport['groups'],
  ): Promise<UsageGroup[]> {
    const labelsOf = await this.labels.prepare(groups, found);
    const rows: UsageGroup[] = found.map(({ values, sums }) => Object.assign(labelsOf(values), toTotals(sums)));
    if (!groups.includes('key')) return rows;
    const teams = await this.labels.teamsOfKeys(
      principal,
      rows.flatMap(({ key_id }) => key_id ?? []),
    );
    return rows.map((row) => Object.assign(row, { key_team: teams.get(row.key_id ?? '') ?? null }));
  }
}

export function toTotals(sums: ReportTotals): Totals {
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
    adjustment_usd: sums.adjustment / 1e9,
  };
}
