import { Injectable } from '@nestjs/common';
import { Database, sql, type Session } from '@sluice/storage';

export interface PurgeRow {
  readonly scope: string;
  /** The number of times that the scope has been purged. */
  readonly generation: number;
}

/** The `cache_purges` table, which has one row for each cache scope that has ever been purged. */
@Injectable()
export class PurgeRepository {
  constructor(private readonly database: Database) {}

  list(): Promise<PurgeRow[]> {
    return this.database.rows<PurgeRow>(sql`select * from sluice.cache_purges`);
  }

  /** Raises a scope's generation by one, inside the transaction of `session`. */
  async increment(session: Session, scope: string): Promise<void> {
    await session.run(sql`insert into sluice.cache_purges as old values (${scope}, 1)
      on conflict (scope) do update set generation = old.generation + 1`);
  }
}
