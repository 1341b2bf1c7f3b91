import type { TeamConfig } from '@sluice/config';
import type { Database } from '@sluice/storage';
import { RevisionRepository } from '../audit/revision.repository';
import type { QueryRunner } from '../query-runner';
import { assignTeamId } from './assign-team-id';
import { TeamIdRepository } from './team-id.repository';
import { createTeam, teamIdOf, type Team } from './team-row';
import { TeamRepository } from './team.repository';

/** The teams that the config declares. The config has only their names, so their ids come from the database. */
export class DeclaredTeams {
  readonly byName = new Map<string, Team>();
  /** The names of the teams whose ids are not known yet. Meanwhile, each uses its name as a provisional id. */
  readonly unresolved = new Set<string>();

  constructor(private readonly database: Database) {}

  /** Replaces the declared teams. A team keeps its id for as long as it stays in the config. */
  declare(teams: readonly TeamConfig[]): void {
    const ids = new Map([...this.byName].flatMap(([name, { id }]) => (this.unresolved.has(name) ? [] : [[name, id]])));
    this.byName.clear();
    this.unresolved.clear();
    for (const team of teams) {
      this.byName.set(team.name, createTeam(ids.get(team.name) ?? team.name, team));
      if (!ids.has(team.name)) this.unresolved.add(team.name);
    }
  }

  /** Looks up the ids of these teams, and assigns an id to each team that is new. */
  async resolve(names: readonly string[]): Promise<void> {
    let ids = await findExistingIds(this.database, names);
    if (ids.size < names.length) {
      ids = await this.database.transaction(async (session) => {
        await RevisionRepository.lock(session);
        const found = await findExistingIds(session, names);
        for (const name of names) if (!found.has(name)) found.set(name, await assignTeamId(session, name, 'config'));
        return found;
      });
    }
    for (const [name, id] of ids) {
      const team = this.byName.get(name);
      if (team !== undefined) this.byName.set(name, createTeam(id, team.policy));
      this.unresolved.delete(name);
    }
  }
}

/**
 * Returns the ids that these declared teams already have. A declared team takes the id of a stored team with its name
 * that still exists. Otherwise it takes the id of the latest team with its name, if that team was also declared.
 */
async function findExistingIds(runner: QueryRunner, names: readonly string[]): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const [name, rows] of await new TeamIdRepository(runner).findByNames(names)) {
    const latest = rows.at(-1);
    if (latest?.source === 'config') ids.set(name, latest.id);
  }
  for (const row of await new TeamRepository(runner).findByNames(names))
    if (row.deleted_at === null) ids.set(row.name, teamIdOf(row));
  return ids;
}
