import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Ledger } from '@sluice/ledger';
import { Database } from '@sluice/storage';
import type { ObjectRow } from './object-row';
import { ObjectsRepository, type ObjectPage } from './objects.repository';

/** A stored response reaches the database with its ledger row, which another replica may take this long to flush. */
const FLUSH_DELAY_MS = 2000;
const RETRY_MS = 200;

/** Finds the owners of what providers keep for tenants. Methods reject with a 503 while the database is down. */
@Injectable()
export class ProviderObjects {
  constructor(
    private readonly database: Database,
    private readonly repository: ObjectsRepository,
    private readonly ledger: Ledger,
  ) {}

  checkReachable(): void {
    this.repository.checkReachable();
  }

  add(rows: readonly ObjectRow[]): Promise<void> {
    return this.repository.insert(rows);
  }

  /** Returns every tenant's objects with these ids. Rejects if an owner may still be in a journal's backlog. */
  async withIds(ids: readonly string[], tenant: string): Promise<ObjectRow[]> {
    const found = await this.repository.findByIds(ids);
    if (found.filter((row) => row.tenant === tenant).length === ids.length) return found;
    // Files and batches are stored when they are created. A response reaches the database only through a journal.
    const lacksResponse = ids.some((id) => id.startsWith('resp_') && !found.some((row) => row.id === id));
    await this.ledger.catchUp({ othersUntil: lacksResponse ? Date.now() : 0 });
    return this.repository.findByIds(ids);
  }

  /** A deletion is stored at once, so this check does not wait for any journal. */
  async isAnyDeleted(ids: readonly string[], tenant: string): Promise<boolean> {
    return (await this.repository.findByIds(ids)).some((row) => row.tenant === tenant && row.deleted_at !== null);
  }

  /** Returns the tenant's own object, even if it is deleted. */
  async own(tenant: string, kind: ObjectRow['kind'], id: string): Promise<ObjectRow | undefined> {
    const mayBeUnflushed = kind === 'response' && this.database.kind === 'postgres';
    for (const deadline = Date.now() + (mayBeUnflushed ? FLUSH_DELAY_MS : 0); ; await sleep(RETRY_MS)) {
      const row = (await this.withIds([id], tenant)).find((found) => found.tenant === tenant && found.kind === kind);
      if (row !== undefined || Date.now() >= deadline) return row;
    }
  }

  list(page: ObjectPage): Promise<ObjectRow[]> {
    return this.repository.list(page);
  }

  updateSnapshot(row: ObjectRow, snapshot: string | null): Promise<void> {
    return this.repository.updateSnapshot(row, snapshot);
  }

  markDeleted(row: ObjectRow): Promise<void> {
    return this.repository.markDeleted(row);
  }
}
