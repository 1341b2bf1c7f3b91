import { allOf, equals, join, sql, type Session } from '@sluice/storage';
import { countRows } from '../count.repository';
import { readInBatches, type QueryRunner } from '../query-runner';
import type { TeamRow } from './team-row';

export interface TeamFilter {
  readonly name?: string;
  readonly includeDeleted?: boolean;
}

/** The `teams` table, which has a row for the latest stored team of each name, even after that team is deleted. */
export class TeamRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Finds the team with this name, unless it has been deleted. */
  async findByName(name: string): Promise<TeamRow | undefined> {
    return (await this.list({ name }, undefined, 1))[0];
  }

  /** Finds the teams with these names, including deleted teams. */
  findByNames(names: readonly string[]): Promise<TeamRow[]> {
    return readInBatches(names, (batch) =>
      this.runner.rows(sql`select * from sluice.teams where name in (${join(batch)})`),
    );
  }

  /** Returns one page of teams, ordered by name. `after` is the last name on the previous page. */
  list({ name, includeDeleted }: TeamFilter, after: string | undefined, limit: number): Promise<TeamRow[]> {
    const where = allOf(
      !includeDeleted && sql`deleted_at is null`,
      equals('name', name),
      after !== undefined && sql`name > ${after}`,
    );
    return this.runner.rows(sql`select * from sluice.teams where ${where} order by name limit ${limit}`);
  }

  changedAfter(revision: number): Promise<TeamRow[]> {
    return this.runner.rows(sql`select * from sluice.teams where revision > ${revision}`);
  }

  /** Counts the teams that have not been deleted. */
  count(): Promise<number> {
    return countRows(this.runner, sql`from sluice.teams where deleted_at is null`);
  }

  static async save(session: Session, row: TeamRow): Promise<void> {
    await session.run(sql`
      insert into sluice.teams (name, id, settings, created_at, deleted_at, revision)
      values (${join([row.name, row.id, row.settings, row.created_at, row.deleted_at, row.revision])})
      on conflict (name) do update set id = excluded.id, settings = excluded.settings,
        created_at = excluded.created_at, deleted_at = excluded.deleted_at, revision = excluded.revision`);
  }
}
