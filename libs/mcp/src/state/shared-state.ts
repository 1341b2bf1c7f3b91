import { hash } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DAY_MS } from '@sluice/core';
import { Database, DatabaseError, repeat } from '@sluice/storage';
import { Seal } from './seal';
import { StateRepository, type StateRow } from './state.repository';

const PRUNE_MS = 60_000;
/** A value is kept for at least half of this after it was last read. */
const TTL_MS = 14 * DAY_MS;

interface Cached {
  readonly value: unknown;
  readonly readAt: number;
}

/**
 * Small values that all replicas share through the database. While the database is down, each replica goes on with its
 * own copy, so that tools stay usable.
 */
@Injectable()
export class SharedState {
  readonly stop: () => void;
  private readonly cache = new LRUCache<string, Cached>({
    maxSize: 16 * 2 ** 20,
    sizeCalculation: ({ value }, key) => 200 + key.length + (JSON.stringify(value)?.length ?? 0),
  });

  constructor(
    private readonly database: Database,
    private readonly repository: StateRepository,
    private readonly seal: Seal,
  ) {
    this.stop = repeat(PRUNE_MS, () => repository.deleteExpired());
  }

  /** Returns a value that is at most `maxAgeMs` out of date, with a promise only if the database must be read. */
  get<T>(key: string, maxAgeMs: number): T | undefined | Promise<T | undefined> {
    const cached = this.cache.get(key);
    const isFresh = cached !== undefined && performance.now() - cached.readAt < maxAgeMs;
    return isFresh ? (cached.value as T | undefined) : this.update<T>(key, (value) => value);
  }

  /** Returns a value only if this replica has one that is at most `maxAgeMs` out of date. */
  cached<T>(key: string, maxAgeMs: number): T | undefined {
    const cached = this.cache.get(key);
    return cached !== undefined && performance.now() - cached.readAt < maxAgeMs ? (cached.value as T) : undefined;
  }

  /** Stores what `change` makes of the current value, and returns it. `change` is called again after a conflict. */
  async update<T>(key: string, change: (value: T | undefined) => T | undefined): Promise<T | undefined> {
    const stored = this.database.isUp ? await this.tryToStore(rowId(key), change) : undefined;
    const value = stored === undefined ? change(this.cache.get(key)?.value as T | undefined) : stored.value;
    this.cache.set(key, { value, readAt: performance.now() });
    return value;
  }

  private async tryToStore<T>(
    id: string,
    change: (value: T | undefined) => T | undefined,
  ): Promise<{ value: T | undefined } | undefined> {
    try {
      for (;;) {
        const [row]: (StateRow | undefined)[] = await this.repository.find([id]);
        const old = row && this.seal.open<T>(row.value, id);
        const value = change(old);
        const isAging = row !== undefined && row.expires_at < Date.now() + TTL_MS / 2;
        if (value === undefined || (value === old && !isAging)) return { value };
        const next = { id, value: this.seal.close(value, id), expires_at: Date.now() + TTL_MS };
        if (await this.repository.replace(next, row?.value)) return { value };
      }
    } catch (error) {
      if (error instanceof DatabaseError) return undefined;
      throw error;
    }
  }
}

export function rowId(key: string): string {
  return hash('sha256', key, 'base64url');
}
