import { Injectable } from '@nestjs/common';
import type { CostHold, JobHoldSource, TokenHold } from '@sluice/budgets';
import { firstRequestIdAt, newRequestId } from '@sluice/core';
import { deleteInBatches } from '@sluice/ledger';
import {
  Database,
  DatabaseError,
  Sql,
  allOf,
  join,
  sql,
  type Insert,
  type Session,
  type SqlValue,
} from '@sluice/storage';
import type { ObjectRow } from './object-row';

const BATCH = 500;

export interface ObjectPage {
  readonly tenant: string;
  readonly kind: 'file' | 'batch';
  readonly purpose: string | undefined;
  readonly after: ObjectRow | undefined;
  readonly ascending: boolean;
  readonly limit: number;
}

/** An object that is already stored stays as it is. */
export function insertObjects(rows: readonly ObjectRow[]): Insert {
  const values = rows.map((row) => Object.values(row) as SqlValue[]);
  return { table: 'sluice.objects', columns: Object.keys(rows[0] ?? {}), then: 'on conflict do nothing', rows: values };
}

export async function hasUnbilledJobs(session: Session, provider: string): Promise<boolean> {
  const query = sql`select 1 from sluice.objects where due_at is not null and provider = ${provider} limit 1`;
  return (await session.rows(query)).length > 0;
}

/** The files, batches and stored responses that providers keep. Methods reject with a 503 while the database is down. */
@Injectable()
export class ObjectsRepository implements JobHoldSource {
  constructor(private readonly database: Database) {}

  checkReachable(): void {
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
  }

  async insert(rows: readonly ObjectRow[]): Promise<void> {
    await this.database.use((session) => session.insertAll([insertObjects(rows)]));
  }

  /** Returns the objects that have these ids, whichever tenant owns them. */
  async findByIds(ids: readonly string[]): Promise<ObjectRow[]> {
    this.checkReachable();
    const rows: ObjectRow[] = [];
    for (const left = ids.filter((id) => !id.includes('\0')); left.length > 0;) {
      const query = sql`select * from sluice.objects where id in (${join(left.splice(0, BATCH))})`;
      rows.push(...(await this.database.rows<ObjectRow>(query)));
    }
    return rows;
  }

  /** Returns one page of a tenant's files or batches, in the order of their creation. */
  list({ tenant, kind, purpose, after, ascending, limit }: ObjectPage): Promise<ObjectRow[]> {
    this.checkReachable();
    const [beyond, order] = ascending ? [new Sql('>'), new Sql('asc')] : [new Sql('<'), new Sql('desc')];
    const purposeOf = this.database.kind === 'postgres' ? sql`facts::json` : sql`facts`;
    const where = allOf(
      sql`tenant = ${tenant} and kind = ${kind} and kind <> 'response' and deleted_at is null and snapshot is not null`,
      purpose !== undefined && sql`${purposeOf} ->> 'purpose' = ${purpose}`,
      after && sql`(request_id, id) ${beyond} (${after.request_id}, ${after.id})`,
    );
    return this.database.rows(
      sql`select * from sluice.objects where ${where} order by request_id ${order}, id ${order} limit ${limit}`,
    );
  }

  async updateSnapshot(row: ObjectRow, snapshot: string | null): Promise<void> {
    if (snapshot !== null && snapshot !== row.snapshot)
      await this.update(row, sql`snapshot = ${snapshot}`, sql`deleted_at is null`);
  }

  /** The row is kept, because a journal that is flushed later could otherwise bring the object back. */
  async markDeleted(row: ObjectRow): Promise<void> {
    await this.update(row, sql`deleted_at = ${Date.now()}, snapshot = null`);
  }

  /** Returns the unbilled jobs that are due to be polled. */
  due(limit: number): Promise<ObjectRow[]> {
    return this.database.rows(
      sql`select * from sluice.objects where due_at is not null and due_at <= ${Date.now()} order by due_at limit ${limit}`,
    );
  }

  /** Postpones a job's next poll. Returns false if another replica has just done so. */
  postpone(row: ObjectRow, ms: number): Promise<boolean> {
    return this.update(row, sql`due_at = ${Date.now() + ms}`, sql`due_at = ${row.due_at}`);
  }

  /** Returns the id of the only ledger row that may bill this job, and chooses that id on the first call. */
  async billId(row: ObjectRow): Promise<string> {
    await this.update(row, sql`bill_id = ${newRequestId(Date.now())}`, sql`bill_id is null`);
    return (await this.findByIds([row.id])).find(({ tenant }) => tenant === row.tenant)?.bill_id as string;
  }

  /** Releases a job's holds. Returns false if another replica has just done so. */
  markBilled(row: ObjectRow): Promise<boolean> {
    return this.update(row, sql`held = null, held_tokens = null, due_at = null`, sql`due_at is not null`);
  }

  async setMissingSince(row: ObjectRow, time: number | null): Promise<void> {
    await this.update(row, sql`missing_since = ${time}`);
  }

  heldCosts(): Promise<CostHold[]> {
    return this.database.rows(
      sql`select key_id, team, user_id, holders, sum(held) as held from sluice.objects
        where due_at is not null group by key_id, team, user_id, holders`,
    );
  }

  heldTokens(): Promise<TokenHold[]> {
    return this.database.rows(
      sql`select key_id, team, user_id, holders, request_id, held_tokens from sluice.objects
        where due_at is not null and held_tokens > 0`,
    );
  }

  deleteResponsesBefore(time: number): Promise<void> {
    const where = sql`kind = 'response' and request_id < ${firstRequestIdAt(time)}`;
    return deleteInBatches(this.database, 'sluice.objects', 'id, tenant', where);
  }

  private async update({ id, tenant }: ObjectRow, change: Sql, condition?: Sql): Promise<boolean> {
    const where = allOf(sql`id = ${id} and tenant = ${tenant}`, condition);
    const query = sql`update sluice.objects set ${change} where ${where}`;
    return (await this.database.use((session) => session.run(query))) > 0;
  }
}
