import { Injectable } from '@nestjs/common';
import { Database, DatabaseError, join, sql, type Sql } from '@sluice/storage';

const BATCH = 500;

export interface HistoryRow {
  /** A hash of the tenant and the record's key. */
  readonly id: string;
  readonly tenant: string;
  readonly content: string;
  readonly expires_at: number;
}

/** The `history` table. Methods reject with a 503 while the database is down. */
@Injectable()
export class HistoryRepository {
  constructor(private readonly database: Database) {}

  /** Returns the rows with these ids that have not expired. */
  async find(ids: readonly string[]): Promise<Pick<HistoryRow, 'id' | 'content'>[]> {
    this.checkReachable();
    return this.database.rows(
      sql`select id, content from sluice.history where id in (${join(ids)}) and expires_at > ${Date.now()}`,
    );
  }

  async save({ id, tenant, content, expires_at }: HistoryRow): Promise<void> {
    await this.run(sql`insert into sluice.history (id, tenant, content, expires_at)
      values (${join([id, tenant, content, expires_at])})
      on conflict (id) do update set content = excluded.content, expires_at = excluded.expires_at`);
  }

  /** Saves a row only if its stored content is still `expected`, and returns true if it was. */
  async replace({ id, content, expires_at }: HistoryRow, expected: string): Promise<boolean> {
    const changed = await this.run(sql`update sluice.history set content = ${content}, expires_at = ${expires_at}
      where id = ${id} and content = ${expected}`);
    return changed > 0;
  }

  async delete(ids: readonly string[]): Promise<void> {
    for (let at = 0; at < ids.length; at += BATCH)
      await this.run(sql`delete from sluice.history where id in (${join(ids.slice(at, at + BATCH))})`);
  }

  /** Deletes in batches, so that no statement holds the database for long. */
  async deleteExpired(): Promise<void> {
    const now = Date.now();
    const batch = sql`delete from sluice.history where expires_at <= ${now}
      and id in (select id from sluice.history where expires_at <= ${now} limit ${BATCH})`;
    for (let deleted = BATCH; deleted === BATCH;) deleted = await this.run(batch);
  }

  private async run(statement: Sql): Promise<number> {
    this.checkReachable();
    return this.database.use((session) => session.run(statement));
  }

  private checkReachable(): void {
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
  }
}
