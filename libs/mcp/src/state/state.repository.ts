import { Injectable } from '@nestjs/common';
import { readInBatches } from '@sluice/accounts';
import { deleteInBatches } from '@sluice/ledger';
import { Database, join, sql, type Sql } from '@sluice/storage';

export interface StateRow {
  readonly id: string;
  readonly value: string;
  readonly expires_at: number;
}

/** The `mcp_state` table. */
@Injectable()
export class StateRepository {
  constructor(private readonly database: Database) {}

  find(ids: readonly string[]): Promise<StateRow[]> {
    return readInBatches(ids, (batch) =>
      this.database.rows(
        sql`select * from sluice.mcp_state where id in (${join(batch)}) and expires_at > ${Date.now()}`,
      ),
    );
  }

  /** Stores a row if the one with its id still has the value `expected`, or has expired. Returns false otherwise. */
  async replace({ id, value, expires_at }: StateRow, expected: string | undefined): Promise<boolean> {
    const changed = await this.run(sql`insert into sluice.mcp_state as old values (${join([id, value, expires_at])})
      on conflict (id) do update set value = excluded.value, expires_at = excluded.expires_at
      where old.value = ${expected ?? ''} or old.expires_at <= ${Date.now()}`);
    return changed > 0;
  }

  async delete(id: string): Promise<void> {
    await this.run(sql`delete from sluice.mcp_state where id = ${id}`);
  }

  deleteExpired(): Promise<void> {
    return deleteInBatches(this.database, 'sluice.mcp_state', 'id', sql`expires_at <= ${Date.now()}`);
  }

  private run(query: Sql): Promise<number> {
    return this.database.use((session) => session.run(query));
  }
}
