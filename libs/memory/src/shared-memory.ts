import { hash } from 'node:crypto';
import { ValkeyPool, type Valkey } from '@sluice/storage';

/** A conversation's latest entries are those that matter, and one command must stay quick. */
const MAX_KEYS = 256;

/** The part of the memory that replicas share. If there is no Valkey, or it fails, it has nothing and keeps nothing. */
export class SharedMemory {
  private readonly pool: ValkeyPool;

  constructor(
    private readonly valkey: Valkey,
    pool: 'memory' | 'issuers',
    maxSize: number,
  ) {
    this.pool = new ValkeyPool(valkey, pool, maxSize);
  }

  put(tenant: string, key: string, value: string, ttl: number): void {
    if (this.valkey.isUp) this.pool.set(tenant, nameOf(tenant, key), value, ttl).catch(() => undefined);
  }

  /** Fills the gaps in `found`, which has a place for each key. */
  async complete(
    tenant: string,
    keys: readonly string[],
    found: (string | undefined)[],
  ): Promise<(string | undefined)[]> {
    const gaps = this.valkey.isUp ? [...keys.keys()].filter((i) => found[i] === undefined).slice(-MAX_KEYS) : [];
    if (gaps.length === 0) return found;
    const values = await this.pool.get(gaps.map((i) => nameOf(tenant, keys[i] as string))).catch(() => []);
    for (const [n, i] of gaps.entries()) found[i] = values[n]?.toString();
    return found;
  }
}

function nameOf(tenant: string, key: string): string {
  return hash('sha256', JSON.stringify([tenant, key])).slice(0, 32);
}
