import { Injectable } from '@nestjs/common';
import { numberedTeamName, teamNameOf } from '@sluice/core';
import { Database } from '@sluice/storage';
import { AccountDirectory } from '../account-directory';
import { TeamIdRepository } from './team-id.repository';

/**
 * Translates between teams' ids, which are stored, and their names, which the API uses. A name means the latest team
 * that has had it. Earlier teams of that name are called `name#1`, `name#2` and so on.
 */
@Injectable()
export class TeamNames {
  private readonly teamIds: TeamIdRepository;

  constructor(
    database: Database,
    private readonly directory: AccountDirectory,
  ) {
    this.teamIds = new TeamIdRepository(database);
  }

  /** Returns the id of the team with this name, or the name itself if no team has had it. */
  async idOf(given: string): Promise<string> {
    await this.directory.resolveIds();
    const name = teamNameOf(given);
    const rows = (await this.teamIds.findByNames([name])).get(name) ?? [];
    const row = given === name ? rows.at(-1) : rows.find(({ number }) => numberedTeamName(name, number) === given);
    return row?.id ?? given;
  }

  /** Returns a function that maps any of these team ids to the team's name. */
  async namesOf(ids: readonly (string | null)[]): Promise<(id: string | null) => string | null> {
    const names = ids.flatMap((id) => (id ? teamNameOf(id) : []));
    const earlier = new Map<string, string>();
    for (const rows of (await this.teamIds.findByNames(names)).values())
      for (const { id, name, number } of rows.slice(0, -1)) earlier.set(id, numberedTeamName(name, number));
    return (id) => (id ? (earlier.get(id) ?? teamNameOf(id)) : null);
  }

  /** Copies the items, replacing the id in each `team` field with the team's name. */
  async named<T extends { readonly team: string | null }>(items: readonly T[]): Promise<T[]> {
    const nameOf = await this.namesOf(items.map(({ team }) => team));
    return items.map((item) => ({ ...item, team: nameOf(item.team) }));
  }
}
