import type { QueryRunner } from '@sluice/accounts';
import { join, sql, type Session } from '@sluice/storage';

export interface VersionRow {
  readonly version: number;
  readonly time: number;
  readonly actor: string;
  readonly action: string;
  /** A JSON list of `EntryChange`. */
  readonly changes: string;
}

/** The time tells apart two versions that have the same number, after a backup has been restored. */
export type Head = Pick<VersionRow, 'version' | 'time'>;

/** The `catalog_versions` table, which has one row for each change to the stored catalog. */
export class VersionsRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Version 0 is the empty catalog. */
  async head(): Promise<Head> {
    const query = sql`select version, time from sluice.catalog_versions order by version desc limit 1`;
    return (await this.runner.rows<Head>(query))[0] ?? { version: 0, time: 0 };
  }

  /** Returns the versions up to `newest`, newest first. */
  list(newest: number, limit: number): Promise<VersionRow[]> {
    return this.runner.rows(
      sql`select * from sluice.catalog_versions where version <= ${newest} order by version desc limit ${limit}`,
    );
  }

  static async insert(session: Session, { version, time, actor, action, changes }: VersionRow): Promise<void> {
    await session.run(sql`insert into sluice.catalog_versions (version, time, actor, action, changes)
      values (${join([version, time, actor, action, changes])})`);
  }

  static async deleteBefore(session: Session, version: number): Promise<void> {
    await session.run(sql`delete from sluice.catalog_versions where version < ${version}`);
  }
}
