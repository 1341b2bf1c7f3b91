import { Injectable } from '@nestjs/common';
import { Database, sql } from '@sluice/storage';

export interface ReplicaRow {
  /** When the replica last reported. */
  readonly seen_at: number;
  /** The database has every request that the replica finished before this time. */
  readonly stored_until: number;
}

@Injectable()
export class ReplicasRepository {
  constructor(private readonly database: Database) {}

  /** Writes a replica's row. With `pruneBefore`, it first deletes the replicas that were last seen before then. */
  save(id: string, { seen_at, stored_until }: ReplicaRow, pruneBefore: number | undefined): Promise<void> {
    return this.database.use(async (session) => {
      if (pruneBefore !== undefined) await session.run(sql`delete from sluice.replicas where seen_at < ${pruneBefore}`);
      await session.run(sql`insert into sluice.replicas values (${id}, ${seen_at}, ${stored_until})
        on conflict (id) do update set seen_at = excluded.seen_at, stored_until = excluded.stored_until`);
    });
  }

  othersSeenSince(id: string, time: number): Promise<ReplicaRow[]> {
    return this.database.rows(
      sql`select seen_at, stored_until from sluice.replicas where id <> ${id} and seen_at >= ${time}`,
    );
  }

  async delete(id: string): Promise<void> {
    await this.database.use((session) => session.run(sql`delete from sluice.replicas where id = ${id}`));
  }
}
