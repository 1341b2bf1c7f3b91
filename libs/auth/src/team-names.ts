import { Injectable } from '@nestjs/common';
import { numberedTeamName, teamNameOf } from '@sluice/core';
import { Database } from '@sluice/storage';
import { Directory } from './directory';
import { readTeamIds } from './team-id-table';

/**
 * Translates between teams' ids, which are stored, and their names, which the API uses. A name means the latest team
 * that has had it. Earlier teams of that name are called `name#1`, `name#2` and so on.
 */
@Injectable()
export class TeamNames {
  constructor(
    private readonly database: Database,
    private readonly directory: Directory,
  ) {}

  /** A name that no team has had is returned as it is. */
  async idOf(given: string): Promise<string> {
    await this.directory.resolveIds();
    const name = teamNameOf(given);
    const rows = (await readTeamIds(this.database, [name])).get(name) ?? [];
    const row = given === name ? rows.at(-1) : rows.find(({ number }) => numberedTeamName(name, number) === given);
    return row?.id ?? given;
  }

  /** Gives a function that names any of these teams. */
  async namesOf(ids: readonly (string | null)[]): Promise<(id: string | null) => string | null> {
    const names = ids.flatMap((id) => (id ? teamNameOf(id) : []));
    const earlier = new Map<string, string>();
    for (const rows of (await readTeamIds(this.database, names)).values())
      for (const { id, name, number } of rows.slice(0, -1)) earlier.set(id, numberedTeamName(name, number));
    return (id) => (id ? (earlier.get(id) ?? teamNameOf(id)) : null);
  }

  /** Copies the items, with a name in place of the id in each one's `team`. */
  async named<T extends { readonly team: string | null }>(items: readonly T[]): Promise<T[]> {
    const nameOf = await this.namesOf(items.map(({ team }) => team));
    return items.map((item) => ({ ...item, team: nameOf(item.team) }));
  }
}
