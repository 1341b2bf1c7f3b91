import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamNames,
  canSeeTeamId,
  canSeeUser,
  resolveTeamId,
  userAccount,
  userSettings,
  type UserRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { toPolicy } from '@sluice/config';
import { notFound } from '@sluice/core';
import { Paging } from '../paging';
import { PolicyViews } from '../policies/policy-views';
import type { UserPage, UserQuery, UserView } from './user.dto';

/**
 * Builds the admin API's views of users. A requester that is confined to a team sees only that team's members,
 * and a member sees only their own user.
 */
@Injectable()
export class UserViews {
  constructor(
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly teams: TeamNames,
    private readonly policyViews: PolicyViews,
  ) {}

  async list(principal: Principal, query: UserQuery): Promise<UserPage> {
    const paging = new Paging<[string]>(query, ['string']);
    const filter = {
      ...query,
      id: principal.confinedToUser,
      teamId: await resolveTeamId(principal, query.team, this.teams),
    };
    const rows = await this.store.scanUsers((users) => users.list(filter, paging.after?.[0], paging.fetch));
    const { data, next_cursor } = paging.cut(rows, ({ id }) => [id]);
    return { data: await this.toViews(principal, data), next_cursor };
  }

  async one(principal: Principal, id: string): Promise<UserView> {
    const row = await this.store.users.findById(id);
    const isVisible =
      principal.confinedToId === undefined || row?.memberships.some(({ team }) => canSeeTeamId(principal, team));
    if (row === undefined || !isVisible || !canSeeUser(principal, id))
      throw notFound('user', id, ' A user is named by its id, which starts with usr_.');
    return this.ofRow(principal, row);
  }

  async ofRow(principal: Principal, row: UserRow): Promise<UserView> {
    return (await this.toViews(principal, [row]))[0] as UserView;
  }

  async toViews(principal: Principal, rows: readonly UserRow[]): Promise<UserView[]> {
    const items = rows.map((row) => {
      const settings = userSettings(row);
      const account = userAccount(row, this.directory.named.organization.policy);
      return { row, settings, account, own: toPolicy(settings) };
    });
    const policyView = await this.policyViews.prepare(items);
    return items.map((item) => {
      const { id, email, deleted_at, memberships } = item.row;
      const { name = null, blocked, deactivated } = item.settings;
      const status = deleted_at !== null ? 'deleted' : deactivated ? 'deactivated' : blocked ? 'blocked' : 'active';
      const teams = memberships
        .filter(({ team }) => canSeeTeamId(principal, team))
        .flatMap(({ team }) => this.directory.teamWithId(team)?.name ?? []);
      const personal_models = item.settings.personal_models?.slice() ?? null;
      return { id, email, name, status, teams, personal_models, ...policyView(item) };
    });
  }
}
