import { randomUUID } from 'node:crypto';
import type { Valkey, ValkeyClient } from '@sluice/storage';
import type { EntryStore } from './entry-store';
import type { Purge } from './names';

/** Each shard is on one node of a cluster, and has its share of the size. */
const SHARDS = 8;
const LOCK_MS = 6000;

/** KEYS are a shard's index, by expiry, and its sizes. ARGV[1] is what the names of its entries start with. */
const FORGET = `
local function forget(name)
  redis.call('DEL', ARGV[1] .. name)
  redis.call('ZREM', KEYS[1], name)
  local size = redis.call('HGET', KEYS[2], name)
  if size then
    redis.call('HDEL', KEYS[2], name)
    redis.call('HINCRBY', KEYS[2], '', -size)
  end
end`;

/** The limits share this server, so the cache makes room for itself and never leaves that to Valkey's own eviction. */
const SET = `${FORGET}
local name, ttl, now, room = ARGV[2], tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local size = #ARGV[3] + 3 * #name + 300
forget(name)
for _ = 1, 1000 do
  local first = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')
  local isFull = tonumber(redis.call('HGET', KEYS[2], '') or 0) + size > room
  if #first == 0 then redis.call('DEL', KEYS[2]) end
  if #first == 0 or not (isFull or tonumber(first[2]) < now) then
    redis.call('SET', ARGV[1] .. name, ARGV[3], 'PX', ttl)
    redis.call('ZADD', KEYS[1], now + ttl, name)
    redis.call('HSET', KEYS[2], name, size)
    redis.call('HINCRBY', KEYS[2], '', size)
    for _, key in ipairs(KEYS) do
      if redis.call('PTTL', key) < ttl then redis.call('PEXPIRE', key, ttl) end
    end
    return
  end
  forget(first[1])
end`;

const REMOVE = `${FORGET}
local page = redis.call('ZSCAN', KEYS[1], ARGV[4], 'COUNT', 500)
for i = 1, #page[2], 2 do
  local generation = string.match(page[2][i], ARGV[2] .. '(%d+)')
  if generation and tonumber(generation) < tonumber(ARGV[3]) then forget(page[2][i]) end
end
return page[1]`;

const IF_HELD = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`;

export class ValkeyEntries implements EntryStore {
  constructor(
    private readonly valkey: Valkey,
    private readonly maxSize: number,
  ) {}

  async get(name: string): Promise<Buffer | undefined> {
    return (await this.run((client) => client.getBuffer(prefixOf(name) + name))) ?? undefined;
  }

  set(name: string, packed: Buffer, ttl: number): Promise<unknown> {
    return this.script(SET, prefixOf(name), name, packed, ttl, Date.now(), this.maxSize / SHARDS);
  }

  async remove({ mark, generation }: Purge): Promise<void> {
    for (let shard = 0; shard < SHARDS; shard++) {
      let cursor = '0';
      do cursor = (await this.script(REMOVE, shardPrefix(shard), mark, generation, cursor)) as string;
      while (cursor !== '0');
    }
  }

  /** It is renewed while it is held, so that a replica which dies keeps the others waiting only briefly. */
  async lock(name: string): Promise<(() => void) | undefined> {
    const [key, token] = [`${prefixOf(name)}lock ${name}`, randomUUID()];
    if ((await this.run((client) => client.set(key, token, 'PX', LOCK_MS, 'NX'))) === null) return undefined;
    const keep = (ms: number): void =>
      void this.run((client) => client.eval(IF_HELD, 1, key, token, ms)).catch(() => undefined);
    const renewal = setInterval(() => keep(LOCK_MS), LOCK_MS / 3).unref();
    return () => (clearInterval(renewal), keep(0));
  }

  private script(source: string, prefix: string, ...values: (string | number | Buffer)[]): Promise<unknown> {
    return this.run((client) => client.eval(source, 2, `${prefix}index`, `${prefix}sizes`, prefix, ...values));
  }

  /** A command that the server refuses is the cache's fault alone, and must not make the limits think it down. */
  private async run<T>(command: (client: ValkeyClient) => Promise<T>): Promise<T> {
    const result = await this.valkey.run((client) =>
      command(client).catch((error: Error) => (error.name === 'ReplyError' ? error : Promise.reject(error))),
    );
    if ((result as Error | null)?.name === 'ReplyError') throw result as Error;
    return result as T;
  }
}

function prefixOf(name: string): string {
  return shardPrefix(parseInt(name.slice(-2), 16) % SHARDS);
}

function shardPrefix(shard: number): string {
  return `sluice:{cache${shard}}:`;
}
