import { FairCache } from '@sluice/storage';
import { tenantMarkOf } from '../entry-store';
import { isPurged, type Purge } from '../names';

/** A stored answer whose question is near the one asked. */
export interface Neighbour {
  readonly name: string;
  readonly similarity: number;
}

/** Questions' embeddings, of length one. A `group` holds those of requests that differ in nothing else, and is named as an entry is. */
export interface VectorIndex {
  /** The nearest first. */
  nearest(group: string, vector: Float32Array): Promise<Neighbour[]>;
  add(group: string, vector: Float32Array, name: string, ttl: number): Promise<unknown>;
  remove(purge: Purge): Promise<unknown>;
}

/** A search compares every one of a group, so only its latest are kept. */
export const MAX_IN_GROUP = 1000;
/** The nearest may have left the cache, so a few are tried. */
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
    const room = Math.max(Math.min(Math.floor(this.maxSize / 2 / sizeOf([item])), MAX_IN_GROUP), 1);
    const items = [...this.live(group).filter((other) => other.name !== name), item].slice(-room);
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
