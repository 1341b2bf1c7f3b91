import type { NamedKind } from '@sluice/config';
import { join, sql, type Session } from '@sluice/storage';
import { countRows } from '../count.repository';
import type { QueryRunner } from '../query-runner';

/** The stored settings of the organization, a tag or a provider budget. */
export interface NamedAccountRow {
  readonly kind: NamedKind;
  readonly name: string;
  /** JSON with the fields that the kind has in the config file. */
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
  readonly revision: number;
}

/** The `named_accounts` table. A deleted account keeps its row, so that replicas learn of the deletion. */
export class NamedAccountRepository {
  constructor(private readonly runner: QueryRunner) {}

  /** Finds an account, unless it has been deleted. */
  async find(kind: NamedKind, name: string): Promise<NamedAccountRow | undefined> {
    const query = sql`select * from sluice.named_accounts where kind = ${kind} and name = ${name} and deleted_at is null`;
    return (await this.runner.rows<NamedAccountRow>(query))[0];
  }

  count(): Promise<number> {
    return countRows(this.runner, sql`from sluice.named_accounts where deleted_at is null`);
  }

  changedAfter(revision: number): Promise<NamedAccountRow[]> {
    return this.runner.rows(sql`select * from sluice.named_accounts where revision > ${revision}`);
  }

  static async save(session: Session, row: NamedAccountRow): Promise<void> {
    await session.run(sql`insert into sluice.named_accounts (kind, name, settings, created_at, deleted_at, revision)
      values (${join([row.kind, row.name, row.settings, row.created_at, row.deleted_at, row.revision])})
      on conflict (kind, name) do update set settings = excluded.settings, created_at = excluded.created_at,
        deleted_at = excluded.deleted_at, revision = excluded.revision`);
  }
}
