import { LRUCache } from 'lru-cache';
import { HashFilter } from '../hash-filter';
import { hashesOf } from './old-secrets';
import type { KeyRow } from './key-row';

export interface CachedKey {
  readonly row: KeyRow;
  /** What the authenticator has derived from the row. A newer row replaces the whole entry, and so discards this. */
  derived?: unknown;
}

const NO_KEY = '';
/** Extra room for the old secrets of the keys that one query fetches, so that a small cache can hold them all. */
const SPARE_HASHES = 200;

/** An LRU cache of the stored keys that were recently used or changed, with a Bloom filter of every stored key. */
export class KeyCache {
  private readonly filter = new HashFilter();
  /** Maps a hash to a key's id, so that a change to the key applies to every secret that it has had. */
  private readonly ids: LRUCache<string, string>;
  private readonly keys: LRUCache<string, CachedKey>;

  constructor(size: number) {
    // With `max`, lru-cache would allocate all its memory at once.
    this.ids = new LRUCache({ maxSize: 2 * size + SPARE_HASHES, sizeCalculation: () => 1 });
    // A user's key also keeps the accounts of the user and the membership, and so takes twice the memory.
    this.keys = new LRUCache({ maxSize: size, sizeCalculation: ({ row }) => (row.user_id === null ? 1 : 2) });
  }

  /** Returns null if no key has this hash, and `undefined` if only the database can tell. */
  get(hash: string): CachedKey | null | undefined {
    const id = this.ids.get(hash);
    if (id === undefined) return this.filter.mayHave(hash) ? undefined : null;
    if (id === NO_KEY) return null;
    const key = this.keys.get(id);
    return key === undefined || key.row.hash === hash || hashesOf(key.row).includes(hash) ? key : null;
  }

  /** Records a row. Unless `keep` is true or the key is already cached, only the Bloom filter is updated. */
  update(row: KeyRow, keep: boolean): void {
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

  markAbsent(hash: string): void {
    if (this.get(hash) === undefined) this.ids.set(hash, NO_KEY);
  }
}
