import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { Database, Valkey } from '@sluice/storage';
import { MemoryEntries, type EntryStore } from './entry-store';
import { Purges } from './purges';
import { PostgresIndex } from './semantic/postgres-index';
import { MemoryIndex, type VectorIndex } from './semantic/vector-index';
import { CacheSlot, type CacheRequest, type Flights, type Shelves } from './slot';
import { ValkeyEntries } from './valkey-entries';

/** One answer must not push out everyone else's. */
const LARGEST_SHARE = 1 / 16;
const INDEX_SHARE = 1 / 4;

/** Answers that can be given again, to the tenant that first got them. */
@Injectable()
export class ResponseCache implements Shelves {
  readonly maxEntrySize: number;
  readonly entries: EntryStore;
  readonly index: VectorIndex;
  readonly flights: Flights = new Map();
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
    // They can no longer be found, and this frees their room.
    purges.onPurge = async (purge) => {
      await this.quietly(() => this.entries.remove(purge));
      if (catalog.current.models.some(({ cache }) => cache?.semantic))
        await this.quietly(() => this.index.remove(purge));
    };
  }

  /** `undefined` while it cannot be told what has been purged. */
  open(request: CacheRequest): CacheSlot | undefined {
    const prefix = this.purges.prefixFor([ALL, request.tenant, modelScope(request.model)]);
    return prefix === undefined ? undefined : new CacheSlot(request, prefix, this);
  }

  /** A fault of the cache is a miss. */
  async quietly<T>(work: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await work();
    } catch {
      this.faults++;
      return undefined;
    }
  }
}

export const ALL = 'all';

/** The other scopes are tenants. */
export function modelScope(configuredModel: string): string {
  return `model:${configuredModel}`;
}
