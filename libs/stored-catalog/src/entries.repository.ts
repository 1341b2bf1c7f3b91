import type { QueryRunner } from '@sluice/accounts';
import type { EntryKind } from '@sluice/catalog';
import { join, sql, type Session } from '@sluice/storage';

export interface EntryRow {
  readonly kind: EntryKind;
  readonly name: string;
  readonly version: number;
  /** JSON, with `[redacted]` for each credential. */
  readonly fields: string;
  /** The encrypted credentials. */
  readonly credentials: string | null;
  readonly annotations: string | null;
}

const COLUMNS = sql`kind, name, version, fields, credentials, annotations`;

/** The `catalog_entries` table. A row is in effect from its `version` until the version in its `replaced_in`. */
export class EntriesRepository {
  constructor(private readonly runner: QueryRunner) {}

  at(version: number): Promise<EntryRow[]> {
    return this.runner.rows(sql`select ${COLUMNS} from sluice.catalog_entries
      where version <= ${version} and (replaced_in is null or replaced_in > ${version}) order by kind, name`);
  }

  /** Returns the rows of every version that have credentials. */
  withCredentials(): Promise<EntryRow[]> {
    return this.runner.rows(sql`select ${COLUMNS} from sluice.catalog_entries where credentials is not null`);
  }

  /** Returns the annotations of the models in every version. */
  modelAnnotations(): Promise<{ annotations: string }[]> {
    return this.runner.rows(
      sql`select annotations from sluice.catalog_entries where kind = 'model' and annotations is not null`,
    );
  }

  static async retire(session: Session, kind: EntryKind, name: string, version: number): Promise<void> {
    await session.run(sql`update sluice.catalog_entries set replaced_in = ${version}
      where kind = ${kind} and name = ${name} and replaced_in is null`);
  }

  static async insert(session: Session, row: EntryRow): Promise<void> {
    await session.run(sql`insert into sluice.catalog_entries (${COLUMNS})
      values (${join([row.kind, row.name, row.version, row.fields, row.credentials, row.annotations])})`);
  }

  static async setCredentials(session: Session, { kind, name, version, credentials }: EntryRow): Promise<void> {
    await session.run(sql`update sluice.catalog_entries set credentials = ${credentials}
      where kind = ${kind} and name = ${name} and version = ${version}`);
  }

  /** Deletes the rows that only versions before this one had. */
  static async deleteBefore(session: Session, version: number): Promise<void> {
    await session.run(sql`delete from sluice.catalog_entries where replaced_in <= ${version}`);
  }
}
