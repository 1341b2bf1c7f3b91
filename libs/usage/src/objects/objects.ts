import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { newRequestId } from '@sluice/core';
import { Database, DatabaseError, Sql, allOf, join, sql } from '@sluice/storage';
import { Ledger } from '../ledger/ledger';
import { insertObjects, type ObjectRow } from './object-row';

/** A stored response reaches the database with its ledger row, which another replica may take this long to write. */
const SHIPPING_MS = 2000;
const LOOK_AGAIN_MS = 200;
const BATCH = 500;

export interface ObjectPage {
  readonly tenant: string;
  readonly kind: 'file' | 'batch';
  readonly purpose: string | undefined;
  readonly after: ObjectRow | undefined;
  readonly ascending: boolean;
  readonly limit: number;
}

export type TokenHold = Pick<ObjectRow, 'key_id' | 'team' | 'request_id' | 'held_tokens'>;

/** The register of what providers keep for tenants. Its methods reject with a 503 while the database is away. */
@Injectable()
export class Objects {
  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
  ) {}

  checkReachable(): void {
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
  }

  /** One that is there already stays as it is. */
  async add(rows: readonly ObjectRow[]): Promise<void> {
    await this.database.use((session) => session.insertAll([insertObjects(rows)]));
  }

  /** Every tenant's that have these ids. It rejects if an owner may still be waiting in a journal's backlog. */
  async withIds(ids: readonly string[], tenant: string): Promise<ObjectRow[]> {
    const found = await this.select(ids);
    if (found.filter((row) => row.tenant === tenant).length === ids.length) return found;
    // Files and batches are stored as they are made. A response's owner reaches the database only through a journal.
    const lacksResponse = ids.some((id) => id.startsWith('resp_') && !found.some((row) => row.id === id));
    await this.ledger.catchUp({ othersUntil: lacksResponse ? Date.now() : 0 });
    return this.select(ids);
  }

  /** A deletion is stored at once, so this need not wait for any journal. */
  async isAnyDeleted(ids: readonly string[], tenant: string): Promise<boolean> {
    return (await this.select(ids)).some((row) => row.tenant === tenant && row.deleted_at !== null);
  }

  async own(tenant: string, kind: ObjectRow['kind'], id: string): Promise<ObjectRow | undefined> {
    const mayBeOnItsWay = kind === 'response' && this.database.kind === 'postgres';
    for (const deadline = Date.now() + (mayBeOnItsWay ? SHIPPING_MS : 0); ; await sleep(LOOK_AGAIN_MS)) {
      const row = (await this.withIds([id], tenant)).find((found) => found.tenant === tenant && found.kind === kind);
      if (row !== undefined || Date.now() >= deadline) return row;
    }
  }

  /** By when they were made. */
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

  async saw(row: ObjectRow, snapshot: string | null): Promise<void> {
    if (snapshot !== null && snapshot !== row.snapshot)
      await this.update(row, sql`snapshot = ${snapshot}`, sql`deleted_at is null`);
  }

  /** The row stays, or the journal could bring the object back. */
  async markDeleted(row: ObjectRow): Promise<void> {
    await this.update(row, sql`deleted_at = ${Date.now()}, snapshot = null`);
  }

  /** Unbilled work that it is time to ask about. */
  due(limit: number): Promise<ObjectRow[]> {
    return this.database.rows(
      sql`select * from sluice.objects where due_at is not null and due_at <= ${Date.now()} order by due_at limit ${limit}`,
    );
  }

  /** Puts off the next look at unbilled work. It says no if another replica has just done so. */
  postpone(row: ObjectRow, ms: number): Promise<boolean> {
    return this.update(row, sql`due_at = ${Date.now() + ms}`, sql`due_at = ${row.due_at}`);
  }

  /** The id of the one ledger row that can bill this work. */
  async billId(row: ObjectRow): Promise<string> {
    await this.update(row, sql`bill_id = ${newRequestId(Date.now())}`, sql`bill_id is null`);
    return (await this.select([row.id])).find(({ tenant }) => tenant === row.tenant)?.bill_id as string;
  }

  /** Says no if another replica has just done so. */
  markBilled(row: ObjectRow): Promise<boolean> {
    return this.update(row, sql`held = null, held_tokens = null, due_at = null`, sql`due_at is not null`);
  }

  async setMissingSince(row: ObjectRow, time: number | null): Promise<void> {
    await this.update(row, sql`missing_since = ${time}`);
  }

  /** The unbilled jobs that count against daily token limits. */
  holdingTokens(): Promise<TokenHold[]> {
    return this.database.rows(
      sql`select key_id, team, request_id, held_tokens from sluice.objects where due_at is not null and held_tokens > 0`,
    );
  }

  private async select(ids: readonly string[]): Promise<ObjectRow[]> {
    this.checkReachable();
    const rows: ObjectRow[] = [];
    for (const left = ids.filter((id) => !id.includes('\0')); left.length > 0;) {
      const query = sql`select * from sluice.objects where id in (${join(left.splice(0, BATCH))})`;
      rows.push(...(await this.database.rows<ObjectRow>(query)));
    }
    return rows;
  }

  private async update({ id, tenant }: ObjectRow, change: Sql, condition?: Sql): Promise<boolean> {
    const where = allOf(sql`id = ${id} and tenant = ${tenant}`, condition);
    return (
      (await this.database.use((session) => session.run(sql`update sluice.objects set ${change} where ${where}`))) > 0
    );
  }
}
