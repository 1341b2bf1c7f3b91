import { Injectable } from '@nestjs/common';
import {
  AccountDirectory,
  AccountStore,
  TeamNames,
  memberSettings,
  resolveTeamId,
  userSettings,
  type UserRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { withDefaults } from '@sluice/config';
import { notFound } from '@sluice/core';
import { Database } from '@sluice/storage';
import type { SettingsOfUser } from '../../accounts/facts';
import type { Fields } from '../../accounts/fields';
import { teamName } from '../../accounts/names';
import { KeyFinder } from '../key-finder';
import { countPages, readPage } from '../pages';
import { readList, withoutKeys } from '../request-input';
import { TeamFinder } from '../team-finder';
import { Views, type View } from '../views';
import { isListed, settingsIn } from './members';
import { PeopleRepository } from './people.repository';
import { UserFinder, nameOf } from './user-finder';

/** Describes users. A principal that is confined to a team sees only the ids and addresses of that team's members. */
@Injectable()
export class UserLists {
  constructor(
    private readonly database: Database,
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly users: UserFinder,
    private readonly teams: TeamFinder,
    private readonly teamNames: TeamNames,
    private readonly keys: KeyFinder,
    private readonly views: Views,
  ) {}

  /** Without an id, describes the principal's own user, if there is one. */
  async info(principal: Principal, asked: string | null | undefined): Promise<object> {
    const [id, { confinedToId }] = [asked ?? principal.userId, principal];
    const user = id === undefined ? undefined : await this.users.find(id);
    if (id !== undefined && (user === undefined || (confinedToId !== undefined && !settingsIn(user, confinedToId))))
      throw notFound('user', withoutKeys(id));
    const teams = (await this.teams.visible(principal)).filter((team) => !user || isListed(settingsIn(user, team.id)));
    const keys = await this.keys.all(principal, { userId: user?.id });
    return {
      user_id: user ? nameOf(user).user_id : null,
      user_info: user ? (await this.visible(principal, [user]))[0] : null,
      keys: await this.views.keys(keys),
      teams: await this.views.teams(teams),
    };
  }

  async list(principal: Principal, query: Fields): Promise<object> {
    const page = readPage(query, 'page_size', 25);
    const [team, ids] = [query.text('team'), readList(query, 'user_ids')];
    const search = {
      teamId: await resolveTeamId(principal, team ? teamName(team) : undefined, this.teamNames),
      ids: ids.length === 0 ? undefined : ids,
      email: query.text('user_email') ?? undefined,
      role: query.text('role') ?? undefined,
    };
    const [by, order] = [query.choice('sort_by', ['created_at']), query.choice('sort_order', ['asc', 'desc'])];
    query.refuseUnread();
    const [found, total] = await this.database.report(async (session) => {
      const people = new PeopleRepository(session);
      return [await people.page(search, page, Boolean(by) && order !== 'desc'), await people.count(search)] as const;
    });
    const rows = new Map((await this.store.users.findByIds(found.map(({ id }) => id))).map((row) => [row.id, row]));
    const views = await this.visible(
      principal,
      found.map(({ id }) => rows.get(id) as UserRow),
    );
    const users = views.map((view, i) => ({ ...view, key_count: found[i]?.key_count }));
    return { users, total, page: page.page, page_size: page.size, total_pages: countPages(total, page) };
  }

  async view(user: UserRow): Promise<View> {
    return (await this.full([user]))[0] as View;
  }

  async full(users: readonly UserRow[]): Promise<View[]> {
    const items = users.map((row) => {
      const own: SettingsOfUser = userSettings(row);
      const settings = withDefaults(own, this.directory.named.organization.policy.userDefaults);
      return {
        row,
        id: row.id,
        createdAt: row.created_at,
        own,
        settings: { ...settings, models: own.personal_models ?? own.models },
      };
    });
    const common = await this.views.common('user', items);
    const label = await this.teams.labels(users.flatMap(({ memberships }) => memberships.map(({ team }) => team)));
    return items.map(({ row, own: { name = null, litellm } }, i) => ({
      ...nameOf(row),
      user_alias: name === litellm?.user_id ? (litellm.user_alias ?? null) : name,
      user_role: litellm?.user_role ?? null,
      teams: row.memberships.flatMap(
        (member) => (isListed(memberSettings(member)) && label(member.team)?.team_id) || [],
      ),
      ...(common[i] as View),
    }));
  }

  private async visible({ confinedToId }: Principal, users: readonly UserRow[]): Promise<object[]> {
    if (confinedToId === undefined) return this.full(users);
    const team = (await this.teams.labels([confinedToId]))(confinedToId)?.team_id;
    return users.map((user) => ({ ...nameOf(user), teams: isListed(settingsIn(user, confinedToId)) ? [team] : [] }));
  }
}
