import { randomUUID } from 'node:crypto';
import { ValkeyPool, type Valkey } from '@sluice/storage';
import { tenantMarkOf, type EntryStore } from './entry-store';
import { isPurged, type Purge } from './names';

const LOCK_MS = 6000;

const IF_HELD = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`;

export class ValkeyEntries implements EntryStore {
  private readonly pool: ValkeyPool;

  constructor(
    private readonly valkey: Valkey,
    maxSize: number,
  ) {
    this.pool = new ValkeyPool(valkey, 'cache', maxSize);
  }

  async get(name: string): Promise<Buffer | undefined> {
    return (await this.pool.get([name]))[0];
  }

  set(name: string, packed: Buffer, ttl: number): Promise<unknown> {
    return this.pool.set(tenantMarkOf(name), name, packed, ttl);
  }

  remove(purge: Purge): Promise<void> {
    return this.pool.deleteWhere((name) => isPurged(name, purge));
  }

  /** The lock is short and is renewed while held, so that a replica which dies blocks the others only briefly. */
  async lock(name: string): Promise<(() => void) | undefined> {
    const [key, token] = [`${this.pool.prefixOf(name)}lock ${name}`, randomUUID()];
    if ((await this.valkey.runOptional((client) => client.set(key, token, 'PX', LOCK_MS, 'NX'))) === null)
      return undefined;
    const keep = (ms: number): void =>
      void this.valkey.runOptional((client) => client.eval(IF_HELD, 1, key, token, ms)).catch(() => undefined);
    const renewal = setInterval(() => keep(LOCK_MS), LOCK_MS / 3).unref();
    return () => (clearInterval(renewal), keep(0));
  }
}
