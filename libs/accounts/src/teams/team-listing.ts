import { Injectable } from '@nestjs/common';
import { AccountStore } from '../account-store';
import { AccountDirectory } from '../account-directory';
import { canSeeTeamId, type Requester } from '../requester';
import { toTeam, type Team, type TeamRow } from './team-row';

export interface ListedTeam {
  readonly team: Team;
  /** Absent for a team that the config declares. */
  readonly row?: TeamRow;
}

/** Lists declared and stored teams together. A declared team hides a stored team with the same name. */
@Injectable()
export class TeamListing {
  constructor(
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
  ) {}

  /**
   * Returns the teams that the requester may see, ordered by name. `name` selects a single team, and `after` is the
   * last name on the previous page. `limit` bounds only the stored teams.
   */
  async list(
    requester: Requester,
    name: string | undefined,
    after: string | undefined,
    limit: number,
  ): Promise<ListedTeam[]> {
    await this.directory.resolveIds();
    const declared = this.directory.declaredTeams
      .filter((team) => team.name > (after ?? '') && team.name === (name ?? team.name))
      .map((team) => ({ team }));
    const stored = (await this.store.teams.list({ name }, after, limit)).map((row) => ({ team: toTeam(row), row }));
    const byName = new Map([...stored, ...declared].map((listed) => [listed.team.name, listed]));
    return [...byName.values()]
      .filter(({ team }) => canSeeTeamId(requester, team.id))
      .sort((a, b) => (a.team.name < b.team.name ? -1 : 1));
  }
}
