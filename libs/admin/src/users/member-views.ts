import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamListing,
  memberAccount,
  memberSettings,
  teamsOf,
  userSettings,
  type Team,
  type UserRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { toPolicy } from '@sluice/config';
import { notFound } from '@sluice/core';
import { Paging } from '../paging';
import type { PageQuery } from '../paging.dto';
import { PolicyViews } from '../policies/policy-views';
import type { MemberPage, MemberView } from './user.dto';

/** Builds the admin API's views of team memberships. */
@Injectable()
export class MemberViews {
  constructor(
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly listing: TeamListing,
    private readonly policyViews: PolicyViews,
  ) {}

  /** Returns a team that the principal may see, or throws a 404. A member may see only their own teams. */
  async team(principal: Principal, name: string): Promise<Team> {
    const [listed] = await this.listing.list(principal, name, undefined, 1);
    if (listed === undefined || !(await this.maySee(principal, listed.team))) throw notFound('team', name);
    return listed.team;
  }

  async list(team: Team, query: PageQuery): Promise<MemberPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const rows = await this.store.users.list({ teamId: team.id }, paging.after?.[0], paging.fetch);
    const { data, next_cursor } = paging.cut(rows, ({ id }) => [id]);
    return { data: await this.toViews(team, data), next_cursor };
  }

  /** Returns all of one user's memberships. */
  async ofUser(id: string): Promise<MemberView[]> {
    const user = await this.store.users.findById(id);
    if (user === undefined) return [];
    const views: MemberView[] = [];
    for (const team of teamsOf(user, this.directory)) views.push(...(await this.toViews(team, [user])));
    return views;
  }

  /** Throws a 404 unless `user` is a member of the team. */
  async one(team: Team, id: string, user: UserRow | undefined): Promise<MemberView> {
    const [view] = await this.toViews(team, user ? [user] : []);
    if (view === undefined) throw notFound('member', id, " A member is named by the user's id.");
    return view;
  }

  private async maySee({ confinedToUser }: Principal, { id }: Team): Promise<boolean> {
    if (confinedToUser === undefined) return true;
    return (await this.store.users.findById(confinedToUser))?.memberships.some(({ team }) => team === id) ?? false;
  }

  private async toViews(team: Team, users: readonly UserRow[]): Promise<MemberView[]> {
    const items = users.flatMap((user) => {
      const member = user.memberships.find((candidate) => candidate.team === team.id);
      if (member === undefined) return [];
      const row = { ...member, revision: user.revision };
      return { user, row, account: memberAccount(user, member, team), own: toPolicy(memberSettings(member)) };
    });
    const policyView = await this.policyViews.prepare(items);
    return items.map((item) => ({
      user: item.user.id,
      email: item.user.email,
      name: userSettings(item.user).name ?? null,
      team: team.name,
      added_by: item.row.source,
      ...policyView(item),
    }));
  }
}
