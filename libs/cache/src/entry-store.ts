import { FairCache } from '@sluice/storage';
import { isPurged, type Purge } from './names';

/** Where entries are kept. A name is a part for each scope, then a digest of the request. Any method may reject. */
export interface EntryStore {
  get(name: string): Promise<Buffer | undefined> | Buffer | undefined;
  set(name: string, packed: Buffer, ttl: number): Promise<unknown> | void;
  remove(purge: Purge): Promise<unknown> | void;
  /** Gives the way to let go, or `undefined` if another replica is making this entry. */
  lock(name: string): Promise<(() => void) | undefined> | (() => void);
}

/** The mark of the tenant that an entry or a group of embeddings belongs to, which is the second scope in its name. */
export function tenantMarkOf(name: string): string {
  return name.split('/', 2)[1]?.split(':', 1)[0] ?? '';
}

/** About what an entry costs besides its bytes. */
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
