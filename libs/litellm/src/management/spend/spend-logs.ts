import { Injectable } from '@nestjs/common';
import { TeamNames, resolveTeamId } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { DAY_MS } from '@sluice/core';
import { Reports, type RequestFilter } from '@sluice/ledger';
import type { Fields } from '../../accounts/fields';
import { teamName } from '../../accounts/names';
import { groupBy } from '../../group-by';
import { refuse } from '../request-input';
import { KeyFinder } from '../key-finder';
import { MAX_UNPAGED, checkUnpaged, countPages, readPage } from '../pages';
import { TeamFinder } from '../team-finder';
import { UserFinder } from '../users/user-finder';
import { DailySums, sumOf, type DailySum } from './daily-sums';
import { dateOf, readSpan, type Span } from './span';
import { toSpendRow } from './spend-row';

const MAX_KEYS = 10_000;

@Injectable()
export class SpendLogs {
  constructor(
    private readonly reports: Reports,
    private readonly sums: DailySums,
    private readonly keys: KeyFinder,
    private readonly teams: TeamFinder,
    private readonly users: UserFinder,
    private readonly teamNames: TeamNames,
  ) {}

  /**
   * Returns every row, or throws if there are too many, since a truncated list would look complete. With dates, returns
   * daily totals by default.
   */
  async unpaged(principal: Principal, query: Fields): Promise<object[]> {
    const [span, summarize] = [readSpan(query, false), query.flag('summarize') ?? true];
    const filter = await this.filter(principal, query, span);
    query.refuseUnread();
    if (span !== undefined && summarize) {
      if (filter.id !== undefined) refuse('request_id', 'needs summarize=false when there are dates');
      return this.byDay(span, principal.confinedToId, filter);
    }
    checkUnpaged(await this.reports.countRequests(filter), 'Use /spend/logs/v2.');
    return this.rows(filter);
  }

  async paged(principal: Principal, query: Fields): Promise<object> {
    const page = readPage(query, 'page_size', 50);
    const [teamId, status] = [query.text('team_id'), query.choice('status_filter', ['success', 'failure'])];
    const filter: RequestFilter = {
      ...(await this.filter(principal, query, readSpan(query, true), query.text('key_alias'))),
      team: await resolveTeamId(principal, teamId ? teamName(teamId) : undefined, this.teamNames),
      model: query.text('model') ?? undefined,
      end_user: query.text('end_user') ?? undefined,
      status: query.count('error_code', 599) ?? undefined,
      hasFailed: status ? status === 'failure' : undefined,
      offset: page.offset,
      limit: page.size,
    };
    query.choice('sort_by', ['startTime']);
    query.choice('sort_order', ['desc']);
    query.refuseUnread();
    const [data, total] = [await this.rows(filter), await this.reports.countRequests(filter)];
    return { data, total, page: page.page, page_size: page.size, total_pages: countPages(total, page) };
  }

  private async filter(
    principal: Principal,
    query: Fields,
    span: Span | undefined,
    alias?: string | null,
  ): Promise<RequestFilter> {
    const [reference, user] = [query.text('api_key'), await this.users.filterId(query.text('user_id'))];
    let keyIds = alias ? await this.keys.ids(principal, { alias, withRevoked: true }) : undefined;
    if (reference) {
      const key = await this.keys.find(principal, reference);
      keyIds = key !== undefined && (keyIds?.includes(key.id) ?? true) ? [key.id] : [];
    }
    if (keyIds !== undefined && keyIds.length > MAX_KEYS)
      refuse('key_alias', `matches more than the limit of ${MAX_KEYS} keys`);
    const id = query.text('request_id') ?? undefined;
    return {
      from: span?.from,
      to: span?.to,
      team: principal.confinedToId,
      id,
      user,
      keyIds,
      after: undefined,
      limit: MAX_UNPAGED,
    };
  }

  private async rows(filter: RequestFilter): Promise<object[]> {
    const entries = await this.reports.requests(filter);
    const keys = await this.keys.byIds([...new Set(entries.map(({ key_id }) => key_id))]);
    const byId = new Map(keys.map((key) => [key.id, key]));
    const teamOf = await this.teams.labels(entries.map(({ team }) => team));
    const userOf = await this.users.labels(entries.map(({ user }) => user));
    return entries.map((entry) => toSpendRow(entry, byId.get(entry.key_id), teamOf(entry.team), userOf(entry.user)));
  }

  /** Returns a total for each day, from the first with a request to the last asked for. Keys appear by their hash. */
  private async byDay(span: Span, team: string | undefined, { keyIds, user }: RequestFilter): Promise<object[]> {
    const rows =
      keyIds?.length === 0 ? [] : await this.sums.byKey({ ...span, team, user, key_id: keyIds?.[0] }, 'user');
    const days = new Map(groupBy(rows, ({ day }) => day));
    const totals: object[] = [];
    for (let day = Math.min(...days.keys()); day < span.to; day += DAY_MS) {
      const ofDay = days.get(day) ?? [];
      totals.push({
        ...spendBy(ofDay, ({ token }) => token),
        startTime: dateOf(day),
        spend: sumOf(ofDay, 'cost') / 1e9,
        users: spendBy(ofDay, ({ user }) => user ?? ''),
        models: spendBy(ofDay, ({ model }) => model),
      });
    }
    return totals;
  }
}

function spendBy(rows: readonly DailySum[], nameOf: (row: DailySum) => string): Record<string, number> {
  return Object.fromEntries(groupBy(rows, nameOf).map(([name, part]) => [name, sumOf(part, 'cost') / 1e9]));
}
