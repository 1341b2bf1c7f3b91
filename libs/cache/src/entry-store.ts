import { FairCache } from '@sluice/storage';
import { isPurged, type Purge } from './names';

/** Stores cache entries. A name has a part for each scope, and then a digest of the request. Any method may reject. */
export interface EntryStore {
  get(name: string): Promise<Buffer | undefined> | Buffer | undefined;
  set(name: string, packed: Buffer, ttl: number): Promise<unknown> | void;
  remove(purge: Purge): Promise<unknown> | void;
  /** Returns a function that releases the lock, or `undefined` if another replica is generating this entry. */
  lock(name: string): Promise<(() => void) | undefined> | (() => void);
}

/**
 * Returns the mark of the tenant that owns an entry or a group of embeddings, which is the second scope in its name.
 */
export function tenantMarkOf(name: string): string {
  return name.split('/', 2)[1]?.split(':', 1)[0] ?? '';
}

/** The approximate memory that an entry uses besides its bytes. */
const ENTRY_OVERHEAD = 400;

export class MemoryEntries implements EntryStore {
  private readonly entries: FairCache<Buffer>;

  constructor(maxSize: number) {
    this.entries = new FairCache(maxSize);
  }

  get(name: string): Buffer | undefined {
    return this.entries.get(name);
  }

  set(name: string, packed: Buffer, ttl: number): void {
    this.entries.set(tenantMarkOf(name), name, packed, packed.length + ENTRY_OVERHEAD, ttl);
  }

  remove(purge: Purge): void {
    this.entries.deleteWhere((name) => isPurged(name, purge));
  }

  lock(): () => void {
    return () => undefined;
  }
}
