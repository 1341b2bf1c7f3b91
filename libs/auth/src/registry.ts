import { Injectable } from '@nestjs/common';
import { Database, Sql, allOf, equals, join, sql, type Session } from '@sluice/storage';
import { Change, type AuditRow } from './change';
import { Directory } from './directory';
import type { KeyRow, TeamRow } from './stored';

interface Paged<Cursor> {
  /** The last of the page before. */
  readonly after: Cursor | undefined;
  readonly limit: number;
}

/** The stored keys, teams and audit entries, as the admin API reads and changes them. */
@Injectable()
export class Registry {
  constructor(
    private readonly database: Database,
    private readonly directory: Directory,
  ) {}

  /** Runs `work` as one transaction, with no other change beside it. It is in effect on this replica on return. */
  async change<T>(actor: string, work: (change: Change) => Promise<T>): Promise<T> {
    // The work may need the id of a team in the config, which cannot be assigned inside this transaction.
    await this.directory.resolveIds();
    const result = await this.database.transaction(async (session: Session) =>
      work(await Change.begin(session, actor)),
    );
    // It has been made, and must not be reported as failed. Polling will find it.
    await this.directory.sync().catch(() => undefined);
    return result;
  }

  /** Oldest first. `team` is an id. */
  keys(filter: Paged<string> & { readonly team: string | undefined; readonly revoked: boolean }): Promise<KeyRow[]> {
    const where = allOf(
      equals('team', filter.team),
      !filter.revoked && sql`revoked_at is null`,
      filter.after !== undefined && sql`id > ${filter.after}`,
    );
    return this.database.rows(sql`select * from sluice.keys where ${where} order by id limit ${filter.limit}`);
  }

  async keysWithIds(ids: readonly string[]): Promise<KeyRow[]> {
    return ids.length === 0 ? [] : this.database.rows(sql`select * from sluice.keys where id in (${join(ids)})`);
  }

  /** By name. */
  teams({ name, after, limit }: Paged<string> & { readonly name: string | undefined }): Promise<TeamRow[]> {
    const where = allOf(
      new Sql('deleted_at is null'),
      equals('name', name),
      after !== undefined && sql`name > ${after}`,
    );
    return this.database.rows(sql`select * from sluice.teams where ${where} order by name limit ${limit}`);
  }

  /** Newest first. `team` is an id. */
  audit(filter: Paged<number> & Partial<Record<'team' | 'target' | 'actor' | 'action', string>>): Promise<AuditRow[]> {
    const where = allOf(
      ...(['team', 'target', 'actor', 'action'] as const).map((column) => equals(column, filter[column])),
      filter.after !== undefined && sql`id < ${filter.after}`,
    );
    return this.database.report((session) =>
      session.rows(sql`select * from sluice.audit where ${where} order by id desc limit ${filter.limit}`),
    );
  }
}
