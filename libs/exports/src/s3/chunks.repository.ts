import { Injectable } from '@nestjs/common';
import { newRequestId } from '@sluice/core';
import { Database, join, sql, type Insert } from '@sluice/storage';

export const DATASETS = ['requests', 'repriced', 'adjustments', 'contents'] as const;

/** A kind of line, which has its own folder in the bucket. */
export type Dataset = (typeof DATASETS)[number];

/** Lines of one dataset and one day, which were stored together and are exported together. */
export interface Chunk {
  readonly id: string;
  readonly day: number;
  readonly created_at: number;
  readonly size: number;
}

export interface Backlog {
  readonly dataset: Dataset;
  readonly rows: number;
  readonly oldest: number;
}

const MAX_CHUNKS_IN_OBJECT = 5000;

export function insertChunks(dataset: Dataset, chunks: readonly { day: number; lines: string[] }[]): Insert {
  const now = Date.now();
  return {
    table: 'sluice.export_chunks',
    columns: ['id', 'dataset', 'day', 'object', 'created_at', 'leased_until', 'line_count', 'size', 'lines'],
    then: '',
    rows: chunks.map(({ day, lines }) => {
      const text = `${lines.join('\n')}\n`;
      return [newRequestId(now), dataset, day, '', now, 0, lines.length, text.length, text];
    }),
  };
}

/**
 * An object's chunks are assigned by one statement, read by one and deleted by one. So whoever reads an object gets
 * all of its lines or none. Leases only save work: two replicas that upload the same object write the same lines.
 */
@Injectable()
export class ChunksRepository {
  constructor(private readonly database: Database) {}

  /** Returns the oldest chunk that has no object. */
  async oldestUnassigned(dataset: Dataset): Promise<Chunk | undefined> {
    const query = sql`select id, day, created_at, size from sluice.export_chunks
      where dataset = ${dataset} and object = '' order by id limit 1`;
    return (await this.database.rows<Chunk>(query))[0];
  }

  unassignedOfDay(dataset: Dataset, day: number): Promise<Chunk[]> {
    return this.database.rows(sql`select id, day, created_at, size from sluice.export_chunks
      where dataset = ${dataset} and object = '' and day = ${day} order by id limit ${MAX_CHUNKS_IN_OBJECT}`);
  }

  /** Gives a new object those of the chunks that still have none. They share one age, so that they expire together. */
  async assign(object: string, chunks: readonly Chunk[], leasedUntil: number): Promise<void> {
    const createdAt = Math.min(...chunks.map(({ created_at }) => created_at));
    const query = sql`update sluice.export_chunks
      set object = ${object}, leased_until = ${leasedUntil}, created_at = ${createdAt}
      where id in (${join(chunks.map(({ id }) => id))}) and object = ''`;
    await this.database.use((session) => session.run(query));
  }

  /** Leases an object whose upload has failed or was interrupted, and returns its name. */
  async leaseUnfinished(dataset: Dataset, leasedUntil: number): Promise<string | undefined> {
    const isFree = sql`dataset = ${dataset} and leased_until <= ${Date.now()}`;
    const [found] = await this.database.rows<{ object: string }>(
      sql`select object from sluice.export_chunks where ${isFree} and object > '' order by object limit 1`,
    );
    if (found === undefined) return undefined;
    const query = sql`update sluice.export_chunks set leased_until = ${leasedUntil}
      where ${isFree} and object = ${found.object}`;
    return (await this.database.use((session) => session.run(query))) > 0 ? found.object : undefined;
  }

  async release(dataset: Dataset, object: string): Promise<void> {
    const query = sql`update sluice.export_chunks set leased_until = 0 where dataset = ${dataset} and object = ${object}`;
    await this.database.use((session) => session.run(query));
  }

  read(dataset: Dataset, object: string): Promise<{ lines: string; line_count: number }[]> {
    const query = sql`select lines, line_count from sluice.export_chunks
      where dataset = ${dataset} and object = ${object} order by id`;
    return this.database.report((session) => session.rows(query));
  }

  /** Returns false if another replica has already deleted the object's chunks. */
  async delete(dataset: Dataset, object: string): Promise<boolean> {
    const query = sql`delete from sluice.export_chunks where dataset = ${dataset} and object = ${object}`;
    return (await this.database.use((session) => session.run(query))) > 0;
  }

  /** Deletes the oldest chunks from before `time`, and returns the number of their lines. */
  async deleteOldest(dataset: Dataset, time: number): Promise<number> {
    const deleted = await this.database.rows<{ line_count: number }>(sql`delete from sluice.export_chunks
      where dataset = ${dataset} and created_at <= (select max(created_at) from (
        select created_at from sluice.export_chunks where dataset = ${dataset} and created_at < ${time}
        order by created_at limit 100) as oldest)
      returning line_count`);
    return deleted.reduce((sum, { line_count }) => sum + line_count, 0);
  }

  backlogs(): Promise<Backlog[]> {
    const query = sql`select dataset, cast(sum(line_count) as bigint) as "rows", min(created_at) as oldest
      from sluice.export_chunks group by dataset`;
    return this.database.report((session) => session.rows(query));
  }
}
