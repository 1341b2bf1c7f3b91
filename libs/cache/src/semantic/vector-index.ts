import { FairCache } from '@sluice/storage';
import { tenantMarkOf } from '../entry-store';
import { isPurged, type Purge } from '../names';

/** A cached response whose question is similar to the one asked. */
export interface Neighbour {
  readonly name: string;
  readonly similarity: number;
}

/**
 * An index of questions' embeddings, which are unit vectors. A `group` holds the requests that differ only in their
 * question, and its name has the same form as a cache entry's.
 */
export interface VectorIndex {
  /** Returns the most similar entries, best first. */
  nearest(group: string, vector: Float32Array): Promise<Neighbour[]>;
  add(group: string, vector: Float32Array, name: string, ttl: number): Promise<unknown>;
  remove(purge: Purge): Promise<unknown>;
}

/** A search compares every vector in a group, so only this many of the latest are kept. */
export const MAX_IN_GROUP = 1000;
/** The nearest entry may have left the cache, so a search returns this many. */
export const CANDIDATES = 3;

interface Item {
  readonly vector: Float32Array;
  readonly name: string;
  readonly expiresAt: number;
}

const ITEM_OVERHEAD = 400;

export class MemoryIndex implements VectorIndex {
  private readonly groups: FairCache<readonly Item[]>;

  constructor(private readonly maxSize: number) {
    this.groups = new FairCache(maxSize);
  }

  nearest(group: string, vector: Float32Array): Promise<Neighbour[]> {
    const items = this.live(group).filter((item) => item.vector.length === vector.length);
    const all = items.map((item) => ({ name: item.name, similarity: dot(item.vector, vector) }));
    return Promise.resolve(all.sort((a, b) => b.similarity - a.similarity).slice(0, CANDIDATES));
  }

  add(group: string, vector: Float32Array, name: string, ttl: number): Promise<void> {
    const item = { vector, name, expiresAt: Date.now() + ttl };
    const capacity = Math.max(Math.min(Math.floor(this.maxSize / 2 / sizeOf([item])), MAX_IN_GROUP), 1);
    const items = [...this.live(group).filter((other) => other.name !== name), item].slice(-capacity);
    this.groups.set(tenantMarkOf(group), group, items, sizeOf(items), ttl);
    return Promise.resolve();
  }

  remove(purge: Purge): Promise<void> {
    this.groups.deleteWhere((group) => isPurged(group, purge));
    return Promise.resolve();
  }

  private live(group: string): Item[] {
    const now = Date.now();
    return this.groups.get(group)?.filter(({ expiresAt }) => expiresAt > now) ?? [];
  }
}

function sizeOf(items: readonly Item[]): number {
  return items.reduce((size, { vector }) => size + vector.byteLength + ITEM_OVERHEAD, 0);
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}
