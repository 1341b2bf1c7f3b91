interface Entry<V> {
  readonly key: string;
  readonly value: V;
  readonly size: number;
  readonly share: Share<V>;
  older: Entry<V> | undefined;
  newer: Entry<V> | undefined;
  timer: NodeJS.Timeout | undefined;
}

/** A tenant's entries, from the least recently used to the most. */
interface Share<V> {
  readonly tenant: string;
  size: number;
  /** The share's index in the heap. */
  index: number;
  oldest: Entry<V> | undefined;
  newest: Entry<V> | undefined;
}

/**
 * An in-memory cache that tenants share. When it is full, the tenant that holds the most loses its least recently used
 * entry, so a tenant that writes a lot evicts its own entries. `ValkeyPool` follows the same rule.
 */
export class FairCache<V> {
  private readonly entries = new Map<string, Entry<V>>();
  private readonly shares = new Map<string, Share<V>>();
  /** A binary heap, with the largest share first. */
  private readonly heap: Share<V>[] = [];
  private size = 0;

  constructor(
    private readonly maxSize: number,
    /** True if reading an entry restarts its time to live. */
    private readonly renewsOnGet = false,
  ) {}

  get(key: string): V | undefined {
    const entry = this.entries.get(key);
    if (entry === undefined) return undefined;
    unlink(entry);
    append(entry);
    if (this.renewsOnGet) entry.timer?.refresh();
    return entry.value;
  }

  /** Keys are not scoped by tenant. The entry is not stored if no fair eviction can make room for it. */
  set(tenant: string, key: string, value: V, size: number, ttlMs?: number): void {
    this.delete(key);
    if (size > this.maxSize) return;
    while (this.size + size > this.maxSize) {
      const victim = this.victimFor(tenant, size);
      if (victim === undefined) return;
      this.delete(victim.key);
    }
    const share = this.shares.get(tenant) ?? this.addShare(tenant);
    const timer = ttlMs === undefined ? undefined : setTimeout(() => this.delete(key), ttlMs).unref();
    const entry = { key, value, size, share, older: undefined, newer: undefined, timer };
    append(entry);
    this.entries.set(key, entry);
    this.resize(share, size);
  }

  delete(key: string): void {
    const entry = this.entries.get(key);
    if (entry === undefined) return;
    this.entries.delete(key);
    clearTimeout(entry.timer);
    unlink(entry);
    this.resize(entry.share, -entry.size);
  }

  deleteWhere(matches: (key: string) => boolean): void {
    for (const key of this.entries.keys()) if (matches(key)) this.delete(key);
  }

  /**
   * Another tenant's only entry is evicted only for a tenant that has none, and only for an entry that is no larger.
   */
  private victimFor(tenant: string, size: number): Entry<V> | undefined {
    const [own, largest] = [this.shares.get(tenant), this.heap[0] as Share<V>];
    const isOnlyEntry = largest.oldest === largest.newest;
    if (own !== undefined && (own.size + size >= largest.size || isOnlyEntry)) return own.oldest;
    return isOnlyEntry && largest.size < size ? undefined : largest.oldest;
  }

  private addShare(tenant: string): Share<V> {
    const share = { tenant, size: 0, index: this.heap.length, oldest: undefined, newest: undefined };
    this.shares.set(tenant, share);
    this.heap.push(share);
    return share;
  }

  private resize(share: Share<V>, change: number): void {
    this.size += change;
    share.size += change;
    if (share.oldest !== undefined) return this.restoreOrder(share);
    const last = this.heap.at(-1) as Share<V>;
    this.swap(share, last);
    this.heap.pop();
    this.shares.delete(share.tenant);
    if (last !== share) this.restoreOrder(last);
  }

  private restoreOrder(share: Share<V>): void {
    for (;;) {
      const { index, size } = share;
      const [parent, left, right] = [(index - 1) >> 1, 2 * index + 1, 2 * index + 2].map((at) => this.heap[at]);
      const child = left && right && right.size > left.size ? right : left;
      if (parent !== undefined && parent.size < size) this.swap(share, parent);
      else if (child !== undefined && child.size > size) this.swap(share, child);
      else return;
    }
  }

  private swap(a: Share<V>, b: Share<V>): void {
    [a.index, b.index] = [b.index, a.index];
    this.heap[a.index] = a;
    this.heap[b.index] = b;
  }
}

function append<V>(entry: Entry<V>): void {
  const { share } = entry;
  entry.older = share.newest;
  entry.newer = undefined;
  if (share.newest === undefined) share.oldest = entry;
  else share.newest.newer = entry;
  share.newest = entry;
}

function unlink<V>({ share, older, newer }: Entry<V>): void {
  if (older === undefined) share.oldest = newer;
  else older.newer = newer;
  if (newer === undefined) share.newest = older;
  else newer.older = older;
}
