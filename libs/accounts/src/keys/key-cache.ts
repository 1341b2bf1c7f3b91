import { LRUCache } from 'lru-cache';
import { HashFilter } from '../hash-filter';
import { hashesOf, oldSecrets, type OldSecret } from './old-secrets';
import type { KeyRow } from './key-row';

/** The part of a key's row that authentication needs. */
export interface CachedKey extends Pick<KeyRow, 'id' | 'team' | 'user_id' | 'hash' | 'revision'> {
  readonly isRevoked: boolean;
  readonly oldSecrets: readonly OldSecret[];
  /** The key's settings as JSON, until the authenticator replaces them with what it has derived from them. */
  settings: unknown;
}

const NO_SECRETS: readonly OldSecret[] = [];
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
    this.keys = new LRUCache({ maxSize: size, sizeCalculation: ({ user_id }) => (user_id === null ? 1 : 2) });
  }

  /** Returns null if no key has this hash, and `undefined` if only the database can tell. */
  get(hash: string): CachedKey | null | undefined {
    const id = this.ids.get(hash);
    if (id === undefined) return this.filter.mayHave(hash) ? undefined : null;
    if (id === NO_KEY) return null;
    const key = this.keys.get(id);
    return key === undefined || key.hash === hash || key.oldSecrets.some((old) => old.hash === hash) ? key : null;
  }

  /** Records a row. Unless `keep` is true or the key is already cached, only the Bloom filter is updated. */
  update(row: KeyRow, keep: boolean): void {
    const known = this.keys.peek(row.id);
    const newest = known !== undefined && known.revision >= row.revision ? known : toCachedKey(row);
    const isKept = keep || known !== undefined;
    for (const hash of hashesOf(row).reverse()) {
      this.filter.add(hash);
      if (isKept) this.ids.set(hash, newest.id);
      else this.ids.delete(hash);
    }
    if (isKept) this.keys.set(newest.id, newest);
  }

  markAbsent(hash: string): void {
    if (this.get(hash) === undefined) this.ids.set(hash, NO_KEY);
  }
}

function toCachedKey(row: KeyRow): CachedKey {
  const { id, team, user_id, hash, revision, settings } = row;
  const old = row.previous_hash === null ? NO_SECRETS : oldSecrets(row);
  return { id, team, user_id, hash, revision, isRevoked: row.revoked_at !== null, oldSecrets: old, settings };
}
