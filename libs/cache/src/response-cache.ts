import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { Database, Valkey } from '@sluice/storage';
import { MemoryEntries, type EntryStore } from './entry-store';
import { Purges } from './purges';
import { PostgresIndex } from './semantic/postgres-index';
import { MemoryIndex, type VectorIndex } from './semantic/vector-index';
import { CacheSlot, type CacheRequest, type PendingEntries, type CacheBackend } from './slot';
import { ValkeyEntries } from './valkey-entries';

/** The largest entry, as a fraction of the cache, so that a single response cannot evict all the others. */
const LARGEST_SHARE = 1 / 16;
const INDEX_SHARE = 1 / 4;

/** Caches responses. An entry is served only to the tenant whose request created it. */
@Injectable()
export class ResponseCache implements CacheBackend {
  readonly maxEntrySize: number;
  readonly entries: EntryStore;
  readonly index: VectorIndex;
  readonly pending: PendingEntries = new Map();
  faults = 0;

  constructor(
    config: ConfigStore,
    catalog: Catalog,
    valkey: Valkey,
    database: Database,
    readonly purges: Purges,
  ) {
    const { cacheSize } = config.current.settings;
    const ownIndex = new MemoryIndex(Math.ceil(cacheSize * INDEX_SHARE));
    this.maxEntrySize = cacheSize * LARGEST_SHARE;
    this.entries = valkey.client === undefined ? new MemoryEntries(cacheSize) : new ValkeyEntries(valkey, cacheSize);
    this.index = database.kind === 'postgres' ? new PostgresIndex(database, ownIndex) : ownIndex;
    // Purged entries are already unreachable, so removing them only frees their space.
    purges.onPurge = async (purge) => {
      await this.tryOrMiss(() => this.entries.remove(purge));
      if (catalog.current.models.some(({ cache }) => cache?.semantic))
        await this.tryOrMiss(() => this.index.remove(purge));
    };
  }

  /** Returns the request's cache slot, or `undefined` until the purges have been read from the database. */
  open(request: CacheRequest): CacheSlot | undefined {
    const prefix = this.purges.prefixFor([ALL, request.tenant, modelScope(request.model)]);
    return prefix === undefined ? undefined : new CacheSlot(request, prefix, this);
  }

  /** Runs a cache operation. A failure is counted and returns `undefined`, so that it acts as a miss. */
  async tryOrMiss<T>(work: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await work();
    } catch {
      this.faults++;
      return undefined;
    }
  }
}

export const ALL = 'all';

/** Returns the purge scope of a model. Apart from `ALL`, the other scopes are tenants. */
export function modelScope(configuredModel: string): string {
  return `model:${configuredModel}`;
}
