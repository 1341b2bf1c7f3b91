import { LRUCache } from 'lru-cache';
import { isPurged, type Purge } from './names';

/** Where entries are kept. A name is a part for each scope, then a digest of the request. Any method may reject. */
export interface EntryStore {
  get(name: string): Promise<Buffer | undefined> | Buffer | undefined;
  set(name: string, packed: Buffer, ttl: number): Promise<unknown> | void;
  remove(purge: Purge): Promise<unknown> | void;
  /** Gives the way to let go, or `undefined` if another replica is making this entry. */
  lock(name: string): Promise<(() => void) | undefined> | (() => void);
}

/** About what an entry costs besides its bytes. */
const ENTRY_OVERHEAD = 400;

export class MemoryEntries implements EntryStore {
  private readonly entries: LRUCache<string, Buffer>;

  constructor(maxSize: number) {
    this.entries = new LRUCache({
      maxSize,
      sizeCalculation: ({ length }) => length + ENTRY_OVERHEAD,
      ttlAutopurge: true,
    });
  }

  get(name: string): Buffer | undefined {
    return this.entries.get(name);
  }

  set(name: string, packed: Buffer, ttl: number): void {
    this.entries.set(name, packed, { ttl });
  }

  remove(purge: Purge): void {
    for (const name of [...this.entries.keys()]) if (isPurged(name, purge)) this.entries.delete(name);
  }

  lock(): () => void {
    return () => undefined;
  }
}
