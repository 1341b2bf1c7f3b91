import { LRUCache } from 'lru-cache';
import type { Principal } from './principal';
import { HashFilter } from './hash-filter';
import { hashesOf } from './old-secrets';
import type { KeyRow } from './stored';

export interface CachedKey {
  readonly row: KeyRow;
  /** Made when it is first used, and again when `generation` shows that a team has changed. */
  made?: { readonly caller: Principal; readonly expiresAt: number; readonly generation: number };
}

const NO_KEY = '';
/** Room for the old secrets of the keys that one query fetches, so that they do not evict each other from a small cache. */
const SPARE_HASHES = 200;

/** The stored keys that were used or changed last, and a filter of all the rest. */
export class KeyCache {
  private readonly filter = new HashFilter();
  /** A hash leads to an id and not to a key, so that a change to the key reaches every secret that it ever had. */
  private readonly ids: LRUCache<string, string>;
  private readonly keys: LRUCache<string, CachedKey>;

  constructor(size: number) {
    // With `max`, the cache would take all its memory at once.
    this.ids = new LRUCache({ maxSize: 2 * size + SPARE_HASHES, sizeCalculation: () => 1 });
    this.keys = new LRUCache({ maxSize: size, sizeCalculation: () => 1 });
  }

  /** `null` if no key has this hash, and `undefined` if only the database can tell. */
  get(hash: string): CachedKey | null | undefined {
    const id = this.ids.get(hash);
    if (id === undefined) return this.filter.mayHave(hash) ? undefined : null;
    if (id === NO_KEY) return null;
    const key = this.keys.get(id);
    return key === undefined || key.row.hash === hash || hashesOf(key.row).includes(hash) ? key : null;
  }

  /** Without `keep`, it is only noted to exist, unless it is here already. */
  learn(row: KeyRow, keep: boolean): void {
    const known = this.keys.peek(row.id);
    const newest = known !== undefined && known.row.revision >= row.revision ? known : { row };
    const isKept = keep || known !== undefined;
    for (const hash of hashesOf(row).reverse()) {
      this.filter.add(hash);
      if (isKept) this.ids.set(hash, row.id);
      else this.ids.delete(hash);
    }
    if (isKept) this.keys.set(row.id, newest);
  }

  learnAbsent(hash: string): void {
    if (this.get(hash) === undefined) this.ids.set(hash, NO_KEY);
  }
}
