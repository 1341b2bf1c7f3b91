import { LRUCache } from 'lru-cache';
import { batchPerTick } from '@sluice/core';
import { DatabaseError, type Database } from '@sluice/storage';
import type { UserRow } from './user-row';
import { UserRepository } from './user.repository';

const PAGE_SIZE = 1000;
/** The number of users in one query. The smallest cache must hold all the results until their requests read them. */
const BATCH_SIZE = 25;

/** An LRU cache of the users that were recently used or changed. */
export class UserCache {
  private readonly users: LRUCache<string, UserRow>;
  private readonly loadBatched = batchPerTick<string>(BATCH_SIZE, (ids) => this.load(ids));

  constructor(
    private readonly database: Database,
    size: number,
  ) {
    // With `max`, lru-cache would allocate all its memory at once.
    this.users = new LRUCache({ maxSize: size, sizeCalculation: () => 1 });
  }

  /** Returns a cached user, who may have been deleted. A change replaces the row with a new object. */
  get(id: string): UserRow | undefined {
    return this.users.get(id);
  }

  /** Returns a user from the cache or the database. Rejects with a 503 if the database is needed and is down. */
  async fetch(id: string): Promise<UserRow | undefined> {
    if (this.users.has(id)) return this.users.get(id);
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    await this.loadBatched(id);
    return this.users.get(id);
  }

  /** Reads those of these users that are not cached. */
  async load(ids: readonly string[]): Promise<void> {
    const missing = ids.filter((id) => !this.users.has(id));
    for (const row of await new UserRepository(this.database).findByIds(missing)) this.keep(row);
  }

  /** Caches every user that has changed, so that a slower read of an older row cannot hide the change. */
  async applyChanges(from: number, head: number): Promise<void> {
    for (let after = from; after < head;) {
      const rows = await new UserRepository(this.database).changedAfter(after, PAGE_SIZE);
      for (const row of rows) this.keep(row);
      after = rows[PAGE_SIZE - 1]?.revision ?? head;
    }
  }

  private keep(row: UserRow): void {
    if ((this.users.peek(row.id)?.revision ?? 0) < row.revision) this.users.set(row.id, row);
  }
}
