import { join, sql, type Session } from '@sluice/storage';
import { readInBatches, type QueryRunner } from '../query-runner';

/** A team that has, or once had, a name. */
export interface TeamIdRow {
  readonly name: string;
  /** Counts the teams that have had this name, from 1. */
  readonly number: number;
  readonly id: string;
  readonly source: 'api' | 'config';
}

/** The `team_ids` table. Its rows are never deleted, so that no id is assigned twice. */
export class TeamIdRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Returns the teams that have had each of these names, oldest first. */
  async findByNames(names: readonly string[]): Promise<Map<string, TeamIdRow[]>> {
    const rows = await readInBatches<TeamIdRow>(names, (batch) =>
      this.runner.rows(sql`select * from sluice.team_ids where name in (${join(batch)}) order by number`),
    );
    const byName = new Map<string, TeamIdRow[]>();
    for (const row of rows) if (byName.get(row.name)?.push(row) === undefined) byName.set(row.name, [row]);
    return byName;
  }

  /** Finds the latest team that has had this name, which may have been deleted. */
  async findLatest(name: string): Promise<TeamIdRow | undefined> {
    return (await this.findByNames([name])).get(name)?.at(-1);
  }

  static async insert(session: Session, { name, number, id, source }: TeamIdRow): Promise<void> {
    await session.run(sql`insert into sluice.team_ids values (${join([name, number, id, source, Date.now()])})`);
  }

  /** Records the id of a team that a replica of the previous release stored, since that release does not record ids. */
  static async backfill(session: Session, name: string): Promise<void> {
    await session.run(sql`insert into sluice.team_ids
      select name, 1, name, 'api', created_at from sluice.teams where name = ${name} on conflict do nothing`);
  }
}
