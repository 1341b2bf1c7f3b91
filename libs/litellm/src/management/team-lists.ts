import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { Fields } from '../accounts/fields';
import { groupBy } from '../group-by';
import { KeyFinder } from './key-finder';
import { countPages, slicePage, readPage } from './pages';
import { TeamFinder, labelOf, type Team } from './team-finder';
import { isListed, settingsIn } from './users/members';
import { UserFinder } from './users/user-finder';
import { Views, type View } from './views';

@Injectable()
export class TeamLists {
  constructor(
    private readonly finder: TeamFinder,
    private readonly keys: KeyFinder,
    private readonly users: UserFinder,
    private readonly views: Views,
  ) {}

  async info(principal: Principal, teamId: string): Promise<object> {
    const team = await this.finder.one(principal, teamId);
    const keys = await this.views.keys(await this.keys.all(principal, { team: team.name }));
    return {
      team_id: teamId,
      team_info: await this.views.team(team),
      keys,
      team_memberships: await this.views.memberships([team]),
    };
  }

  /** Returns all the matching teams, each with its keys. */
  async unpaged(principal: Principal, query: Fields): Promise<object[]> {
    const found = await this.matching(principal, query);
    const teams = await this.views.teams(found);
    const memberships = new Map<unknown, View[]>(
      groupBy(await this.views.memberships(found), ({ team_id }) => team_id),
    );
    const keys = new Map(teams.map(({ team_id }) => [team_id, [] as View[]]));
    for (const key of await this.views.keys(await this.keys.all(principal, {}))) keys.get(key.team_id)?.push(key);
    return teams.map((team) => ({
      ...team,
      keys: keys.get(team.team_id),
      team_memberships: memberships.get(team.team_id) ?? [],
    }));
  }

  async paged(principal: Principal, query: Fields): Promise<object> {
    const page = readPage(query, 'page_size', 10);
    const [id, alias] = [query.text('team_id'), query.text('team_alias')?.toLowerCase()];
    const by = query.choice('sort_by', ['team_id', 'team_alias', 'created_at']);
    const order = query.choice('sort_order', ['asc', 'desc']);
    const sortKey = (team: Team): string | number =>
      !by || by === 'created_at' ? (team.createdAt ?? 0) : (labelOf(team)[by] ?? '');
    const teams = (await this.matching(principal, query))
      .filter((team) => !id || labelOf(team).team_id === id)
      .filter((team) => !alias || labelOf(team).team_alias?.toLowerCase().includes(alias))
      .sort((a, b) => Number(sortKey(a) > sortKey(b)) - Number(sortKey(a) < sortKey(b)));
    if (!by || order === 'desc') teams.reverse();
    return {
      teams: await this.views.teams(slicePage(teams, page)),
      total: teams.length,
      page: page.page,
      page_size: page.size,
      total_pages: countPages(teams.length, page),
    };
  }

  private async matching(principal: Principal, query: Fields): Promise<Team[]> {
    const [userId, organization] = [query.text('user_id'), query.text('organization_id')];
    query.refuseUnread();
    const user = userId ? await this.users.find(userId) : undefined;
    return (await this.finder.visible(principal)).filter(
      ({ id, settings: { litellm } }) =>
        (!userId || isListed(user && settingsIn(user, id))) &&
        (!organization || litellm?.organization_id === organization),
    );
  }
}
