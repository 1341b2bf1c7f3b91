import type { TeamConfig } from '@sluice/config';
import type { Database } from '@sluice/storage';
import { Change } from './change';
import type { Team } from './stored';
import { addTeamId, readDeclaredIds } from './team-id-table';

/** The teams in the config. The file has only their names, so their ids come from the database. */
export class DeclaredTeams {
  /** Each has its name as a provisional id while it is in `unresolved`. */
  readonly byName = new Map<string, Team>();
  readonly unresolved = new Set<string>();

  constructor(private readonly database: Database) {}

  /** A team keeps its id for as long as it stays in the config. */
  declare(teams: readonly TeamConfig[]): void {
    const ids = new Map([...this.byName].flatMap(([name, { id }]) => (this.unresolved.has(name) ? [] : [[name, id]])));
    this.byName.clear();
    this.unresolved.clear();
    for (const team of teams) {
      this.byName.set(team.name, { ...team, id: ids.get(team.name) ?? team.name });
      if (!ids.has(team.name)) this.unresolved.add(team.name);
    }
  }

  /** Looks up these teams' ids, and gives each new team one. */
  async resolve(names: readonly string[]): Promise<void> {
    let ids = await readDeclaredIds(this.database, names);
    if (ids.size < names.length) {
      ids = await this.database.transaction(async (session) => {
        await Change.lock(session);
        const found = await readDeclaredIds(session, names);
        for (const name of names) if (!found.has(name)) found.set(name, await addTeamId(session, name, 'config'));
        return found;
      });
    }
    for (const [name, id] of ids) {
      const team = this.byName.get(name);
      if (team !== undefined) this.byName.set(name, { ...team, id });
      this.unresolved.delete(name);
    }
  }
}
