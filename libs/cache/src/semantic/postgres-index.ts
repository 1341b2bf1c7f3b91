import { Logger } from '@nestjs/common';
import { DatabaseError, Sql, sql, type Database } from '@sluice/storage';
import type { Purge } from '../names';
import { CANDIDATES, MAX_IN_GROUP, type Neighbour, type VectorIndex } from './vector-index';

const MAX_ROWS = 100_000;
const PRUNE_EVERY_MS = 10_000;
const PRUNE_STEP = 5000;
/** An arbitrary number, which a replica locks while it makes the table. */
const ADVISORY_LOCK = 0x736c75696366;

const logger = new Logger('cache');

/** The index that replicas share, through pgvector. Its table is no part of the migrations, since few servers need the extension. */
export class PostgresIndex implements VectorIndex {
  private prepared: Promise<boolean> | undefined = undefined;
  private prunedAt = 0;

  constructor(
    private readonly database: Database,
    /** For a server that has no pgvector. */
    private readonly standIn: VectorIndex,
    private readonly maxRows = MAX_ROWS,
  ) {}

  async nearest(group: string, vector: Float32Array): Promise<Neighbour[]> {
    if (!(await this.isUsable())) return this.standIn.nearest(group, vector);
    // As a report, so that searches take no connection from keys and the ledger.
    return this.database.report((session) =>
      session.rows<Neighbour>(sql`
        select name, 1 - (embedding <=> ${written(vector)}::vector) as similarity
        from (select name, embedding from sluice.cache_vectors
          where grp = ${group} and expires_at > ${Date.now()} and dimensions = ${vector.length}
          order by expires_at desc limit ${MAX_IN_GROUP}) as latest
        order by similarity desc limit ${CANDIDATES}`),
    );
  }

  async add(group: string, vector: Float32Array, name: string, ttl: number): Promise<unknown> {
    if (!(await this.isUsable())) return this.standIn.add(group, vector, name, ttl);
    await this
      .run(sql`insert into sluice.cache_vectors values (${name}, ${group}, ${Date.now() + ttl}, ${vector.length}, ${written(vector)}::vector)
      on conflict (name) do update set expires_at = excluded.expires_at`);
    if (Date.now() - this.prunedAt < PRUNE_EVERY_MS) return undefined;
    this.prunedAt = Date.now();
    return this.prune();
  }

  async remove(purge: Purge): Promise<unknown> {
    if (!(await this.isUsable())) return this.standIn.remove(purge);
    return this.delete(sql`substring(grp from ${`${purge.mark}([0-9]+)`}::text)::bigint < ${purge.generation}`);
  }

  /** Beyond the limit, the tenants that have the most rows lose their oldest. A group's second scope is its tenant. */
  private async prune(): Promise<void> {
    await this.delete(sql`expires_at <= ${Date.now()}`);
    const isOver = sql`exists (select 1 from sluice.cache_vectors offset ${this.maxRows})`;
    const excess = sql`select name from sluice.cache_vectors
      order by row_number() over (partition by split_part(split_part(grp, '/', 2), ':', 1) order by expires_at desc)
      offset ${this.maxRows}`;
    await this.delete(sql`${isOver} and name in (${excess})`);
  }

  private async delete(where: Sql): Promise<void> {
    const some = sql`select name from sluice.cache_vectors where ${where} limit ${PRUNE_STEP} for update skip locked`;
    while ((await this.run(sql`delete from sluice.cache_vectors where name in (${some})`)) === PRUNE_STEP);
  }

  private run(statement: Sql): Promise<number> {
    return this.database.use((session) => session.run(statement));
  }

  private isUsable(): Promise<boolean> {
    if (!this.database.isUp) return Promise.reject(new DatabaseError('outage', 'it is down'));
    return (this.prepared ??= this.prepare().catch((error: unknown) => {
      this.prepared = undefined;
      throw error;
    }));
  }

  /** A refusal is caught inside the server, so that it is not taken for an outage. */
  private async prepare(): Promise<boolean> {
    const [made] = await this.database.transaction(async (session) => {
      await session.rows(sql`select pg_advisory_xact_lock(${ADVISORY_LOCK})`);
      await session.run(
        new Sql(`do $$ begin
          create extension if not exists vector;
          create table if not exists sluice.cache_vectors (name text primary key, grp text not null,
            expires_at bigint not null, dimensions integer not null, embedding vector not null);
          create index if not exists cache_vectors_by_group on sluice.cache_vectors (grp, expires_at);
          create index if not exists cache_vectors_by_age on sluice.cache_vectors (expires_at);
        exception when others then null; end $$`),
      );
      return session.rows<{ found: string | null }>(
        new Sql("select to_regclass('sluice.cache_vectors')::text as found"),
      );
    });
    if (made?.found) return true;
    logger.warn(
      'The database has no pgvector that this user may enable, so each replica keeps a semantic index of its own.',
    );
    return false;
  }
}

function written(vector: Float32Array): string {
  return `[${Array.from(vector, (value) => value.toPrecision(7)).join()}]`;
}
