import { Injectable } from '@nestjs/common';
import { TeamListing, toTeam, type ListedTeam, type TeamRow } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { notFound } from '@sluice/core';
import { Paging } from '../paging';
import type { PageQuery } from '../paging.dto';
import { PolicyViews, toDefaultViews } from '../policies/policy-views';
import type { TeamPage, TeamView } from './team.dto';

/** Builds the admin API's views of declared and stored teams. */
@Injectable()
export class TeamViews {
  constructor(
    private readonly listing: TeamListing,
    private readonly policyViews: PolicyViews,
  ) {}

  async list(principal: Principal, query: PageQuery): Promise<TeamPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const teams = await this.listing.list(principal, principal.confinedTo, paging.after?.[0], paging.fetch);
    const { data, next_cursor } = paging.cut(teams, ({ team }) => [team.name]);
    return { data: await this.toViews(data), next_cursor };
  }

  async one(principal: Principal, name: string): Promise<TeamView> {
    const [view] = await this.toViews(await this.listing.list(principal, name, undefined, 1));
    if (view === undefined) throw notFound('team', name);
    return view;
  }

  async ofRow(row: TeamRow): Promise<TeamView> {
    return (await this.toViews([{ team: toTeam(row), row }]))[0] as TeamView;
  }

  private async toViews(teams: readonly ListedTeam[]): Promise<TeamView[]> {
    const items = teams.map(({ team, row }) => ({ account: team, row }));
    const policyView = await this.policyViews.prepare(items);
    return items.map((item) => {
      const { name, weight, logContent, historyDays, memberDefaults, customerDefaults } = item.account.policy;
      return {
        name,
        ...policyView(item),
        weight,
        log_content: logContent,
        history_days: historyDays ?? null,
        ...toDefaultViews('member', memberDefaults),
        ...toDefaultViews('customer', customerDefaults),
      };
    });
  }
}
