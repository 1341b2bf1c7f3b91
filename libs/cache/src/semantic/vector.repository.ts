import { Sql, sql, type Database } from '@sluice/storage';
import type { Purge } from '../names';
import { CANDIDATES, MAX_IN_GROUP, type Neighbour } from './vector-index';

const DELETE_BATCH_SIZE = 5000;
/** An arbitrary number, which a replica locks while it creates the table. */
const ADVISORY_LOCK = 0x736c75696366;

/** The `cache_vectors` table in PostgreSQL. No migration creates it, because it needs pgvector and few servers use it. */
export class VectorRepository {
  constructor(private readonly database: Database) {}

  /** Creates the table if it is missing. Returns false if pgvector is not installed, or this user may not enable it. */
  async createTable(): Promise<boolean> {
    const [table] = await this.database.transaction(async (session) => {
      await session.rows(sql`select pg_advisory_xact_lock(${ADVISORY_LOCK})`);
      // The error is caught inside the server, so that it is not mistaken for an outage.
      await session.run(
        new Sql(`do $$ begin
          create extension if not exists vector;
          create table if not exists sluice.cache_vectors (name text primary key, grp text not null,
            expires_at bigint not null, dimensions integer not null, embedding vector not null);
          create index if not exists cache_vectors_by_group on sluice.cache_vectors (grp, expires_at);
          create index if not exists cache_vectors_by_age on sluice.cache_vectors (expires_at);
        exception when others then null; end $$`),
      );
      return session.rows<{ found: string | null }>(sql`select to_regclass('sluice.cache_vectors')::text as found`);
    });
    return Boolean(table?.found);
  }

  /** Runs on the connections for reports, so that searches take none from keys and the ledger. */
  nearest(group: string, vector: Float32Array): Promise<Neighbour[]> {
    return this.database.report((session) =>
      session.rows<Neighbour>(sql`
        select name, 1 - (embedding <=> ${toLiteral(vector)}::vector) as similarity
        from (select name, embedding from sluice.cache_vectors
          where grp = ${group} and expires_at > ${Date.now()} and dimensions = ${vector.length}
          order by expires_at desc limit ${MAX_IN_GROUP}) as latest
        order by similarity desc limit ${CANDIDATES}`),
    );
  }

  async upsert(group: string, vector: Float32Array, name: string, expiresAt: number): Promise<void> {
    await this.run(sql`
      insert into sluice.cache_vectors values (${name}, ${group}, ${expiresAt}, ${vector.length}, ${toLiteral(vector)}::vector)
      on conflict (name) do update set expires_at = excluded.expires_at`);
  }

  deletePurged({ mark, generation }: Purge): Promise<void> {
    return this.delete(sql`substring(grp from ${`${mark}([0-9]+)`}::text)::bigint < ${generation}`);
  }

  /**
   * Deletes the expired rows. If more than `maxRows` remain, the tenants that have the most rows lose their oldest.
   * A row's tenant is the second scope in the name of its group.
   */
  async prune(maxRows: number): Promise<void> {
    await this.delete(sql`expires_at <= ${Date.now()}`);
    const isOver = sql`exists (select 1 from sluice.cache_vectors offset ${maxRows})`;
    const excess = sql`select name from sluice.cache_vectors
      order by row_number() over (partition by split_part(split_part(grp, '/', 2), ':', 1) order by expires_at desc)
      offset ${maxRows}`;
    await this.delete(sql`${isOver} and name in (${excess})`);
  }

  private async delete(where: Sql): Promise<void> {
    const batch = sql`select name from sluice.cache_vectors where ${where} limit ${DELETE_BATCH_SIZE} for update skip locked`;
    while ((await this.run(sql`delete from sluice.cache_vectors where name in (${batch})`)) === DELETE_BATCH_SIZE);
  }

  private run(statement: Sql): Promise<number> {
    return this.database.use((session) => session.run(statement));
  }
}

function toLiteral(vector: Float32Array): string {
  return `[${Array.from(vector, (value) => value.toPrecision(7)).join()}]`;
}
