import { hash } from 'node:crypto';
import { Logger } from '@nestjs/common';
import { Throttle } from '@sluice/core';
import type { Valkey, ValkeyClient } from './valkey';
import { FORGET, STORE } from './valkey-pool-scripts';

/**
 * Everything in Valkey that is not a counter is in one of these pools. Each shard is on one node of a cluster, and
 * has an equal part of its pool. Together the pools take at most half of a server's `maxmemory`.
 */
const POOLS = {
  cache: { shards: 8, partOfServer: 0.25 },
  memory: { shards: 4, partOfServer: 0.15 },
  issuers: { shards: 4, partOfServer: 0.1 },
} as const;

/** The approximate size of an entry's records, apart from the four copies of its name. */
const ENTRY_OVERHEAD = 350;
/**
 * Receiving a value can itself make a small server evict keys, so a value over this size is sent only if it will fit.
 */
const ASK_FIRST_SIZE = 32 * 1024;
const WARN_EVERY_MS = 3_600_000;

type MemoryState = 'ok' | 'tight' | 'unknown';
type Script = 'sluicePoolStore' | 'sluicePoolForget';
type WithScripts = ValkeyClient & Record<Script, (...args: (string | number | Buffer)[]) => Promise<unknown>>;

const WARNINGS: Readonly<Record<Exclude<MemoryState, 'ok'>, string>> = {
  tight: 'Valkey is near its maxmemory, and what is left is kept for counters. Raise maxmemory',
  unknown: "Valkey does not report its maxmemory, so only Sluice's size settings bound it. Allow the INFO command",
};

const logger = new Logger('storage');

/**
 * Entries in Valkey, bounded by `maxSize` and by the server's `maxmemory`. A pool makes room for itself, since the
 * server's own eviction would take counters too. It evicts by the rule of `FairCache`, the nearest expiry first.
 * A name ends in two hexadecimal digits, which choose its shard. Any method may reject.
 */
export class ValkeyPool {
  private readonly prefixes: readonly string[];
  private readonly warnings = new Throttle(WARN_EVERY_MS);

  constructor(
    private readonly valkey: Valkey,
    private readonly pool: keyof typeof POOLS,
    private readonly maxSize: number,
  ) {
    this.prefixes = Array.from({ length: POOLS[pool].shards }, (_, shard) => `sluice:{${pool}${shard}}:`);
    valkey.client?.defineCommand('sluicePoolStore', { lua: STORE, numberOfKeys: 4 });
    valkey.client?.defineCommand('sluicePoolForget', { lua: FORGET, numberOfKeys: 4 });
  }

  prefixOf(name: string): string {
    return this.prefixes[parseInt(name.slice(-2), 16) % this.prefixes.length] as string;
  }

  /** Returns the values in the order of `names`. */
  async get(names: readonly string[]): Promise<(Buffer | undefined)[]> {
    const found = new Map<string, Buffer | null | undefined>();
    const readShard = async (prefix: string): Promise<void> => {
      const own = names.filter((name) => this.prefixOf(name) === prefix);
      const values = await this.valkey.runOptional((client) => client.mgetBuffer(own.map((name) => prefix + name)));
      for (const [i, name] of own.entries()) found.set(name, values[i]);
    };
    await Promise.all([...new Set(names.map((name) => this.prefixOf(name)))].map(readShard));
    return names.map((name) => found.get(name) ?? undefined);
  }

  /** An entry for which there is no room is not kept. */
  async set(tenant: string, name: string, value: Buffer | string, ttlMs: number): Promise<void> {
    const isSmall = Buffer.byteLength(value) + 4 * name.length + ENTRY_OVERHEAD <= ASK_FIRST_SIZE;
    if (isSmall || (await this.store(tenant, name, value, ttlMs, [])))
      await this.store(tenant, name, value, ttlMs, [value]);
  }

  /** Stores an entry only if its value is still `expected`, and returns true if it has been stored. */
  replace(tenant: string, name: string, expected: string, value: string, ttlMs: number): Promise<boolean> {
    return this.store(tenant, name, value, ttlMs, [value, hash('sha1', expected)]);
  }

  async delete(names: readonly string[]): Promise<void> {
    await Promise.all(names.map((name) => this.script('sluicePoolForget', this.prefixOf(name), [name])));
  }

  async deleteWhere(matches: (name: string) => boolean): Promise<void> {
    for (const prefix of this.prefixes) {
      let cursor = '0';
      do {
        const [next, page] = await this.valkey.runOptional((client) =>
          client.zscan(`${prefix}expiry`, cursor, 'COUNT', 500),
        );
        const names = page.filter((name, i) => i % 2 === 0 && matches(name));
        if (names.length > 0) await this.script('sluicePoolForget', prefix, names);
        cursor = next;
      } while (cursor !== '0');
    }
  }

  /** `payload` holds the optional arguments of the script `STORE`. */
  private async store(
    tenant: string,
    name: string,
    value: Buffer | string,
    ttlMs: number,
    payload: (Buffer | string)[],
  ): Promise<boolean> {
    const { shards, partOfServer } = POOLS[this.pool];
    const size = Buffer.byteLength(value) + 4 * name.length + ENTRY_OVERHEAD;
    const owner = hash('sha256', tenant, 'base64url').slice(0, 12);
    const args = [owner, name, size, ttlMs, Date.now(), this.maxSize / shards, partOfServer / shards, ...payload];
    const [fits, memory] = (await this.script('sluicePoolStore', this.prefixOf(name), args)) as [number, MemoryState];
    if (memory !== 'ok' && this.warnings.allow())
      logger.warn(`${WARNINGS[memory]} (while storing in the ${this.pool} pool).`);
    return fits === 1;
  }

  private script(script: Script, prefix: string, args: (string | number | Buffer)[]): Promise<unknown> {
    const keys = ['expiry', 'records', 'queue', 'tenants'].map((key) => prefix + key);
    return this.valkey.runOptional((client) => (client as WithScripts)[script](...keys, prefix, ...args));
  }
}
