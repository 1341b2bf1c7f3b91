import { hash } from 'node:crypto';
import { ValkeyPool, type Valkey } from '@sluice/storage';
import { historyUnavailable, type RecordStore } from './record-store';

/** The most keys in one lookup, which keeps the command fast. The latest keys are used, as they matter most. */
const MAX_KEYS = 256;

/**
 * The part of the conversation memory that replicas share. Without a working Valkey, reads miss and writes are lost.
 */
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

  recordsOf(tenant: string, maxSize: number, ttl: number): RecordStore {
    const namesOf = (keys: readonly string[]): string[] => keys.map((key) => nameOf(tenant, key));
    return {
      maxSize,
      renewAfterMs: ttl / 4,
      read: async (keys) =>
        (await this.pool.get(namesOf(keys)).catch(historyUnavailable)).map((text) => text?.toString()),
      write: async (key, text) => {
        if (maxSize > 0 && Buffer.byteLength(text) <= maxSize)
          await this.pool.set(tenant, nameOf(tenant, key), text, ttl).catch(historyUnavailable);
      },
      replace: (key, expected, text) =>
        this.pool.replace(tenant, nameOf(tenant, key), expected, text, ttl).catch(historyUnavailable),
      delete: (keys) => this.pool.delete(namesOf(keys)).catch(historyUnavailable),
    };
  }

  /** Fills in the missing values of `found`, which has one element for each key. */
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
