import 'reflect-metadata';
import { Logger } from '@nestjs/common';
import { readValkeyUrl } from '@sluice/config';
import { Secret } from '@sluice/core';
import { ConversationMemory } from '@sluice/memory';
import { Database, Valkey, ValkeyPool } from '@sluice/storage';
import { partOf } from '../../libs/cache/src/names';
import { PostgresIndex } from '../../libs/cache/src/semantic/postgres-index';
import { MemoryIndex } from '../../libs/cache/src/semantic/vector-index';
import { ValkeyEntries } from '../../libs/cache/src/valkey-entries';
import { bearer } from '../support/deployment';
import { startOn } from '../support/fake-deployment';
import { eventually } from '../support/wait';
import { PostgresServer } from './postgres-server';
import { ValkeyServer } from './valkey-server';

Logger.overrideLogger(false);

const TTL = 600_000;
const settings = { storeTimeout: 10_000, databaseTimeout: 10_000, dataDir: '' } as any;
const upTo = (count: number) => [...Array(count).keys()];
const hex = (i: number) => i.toString(16).padStart(4, '0');

let server: ValkeyServer;
let valkey: Valkey;
let none: Valkey;

beforeAll(async () => {
  // As on a hosted server, the gateway may not use CONFIG.
  server = await ValkeyServer.start('maxmemory-policy volatile-lru\nuser app on >password ~sluice:* +@all -config');
  valkey = await Valkey.open({ valkey: readValkeyUrl(server.url.replace('//', '//app:password@')), settings });
  none = await Valkey.open({ valkey: undefined, settings });
  await eventually(() => expect(valkey.isUp).toBe(true));
});
afterAll(() => valkey.onApplicationShutdown());
beforeEach(() => {
  server.cli('flushall');
  server.cli('config', 'set', 'maxmemory', 0);
  server.cli('config', 'resetstat');
});

const memoryOn = (store: Valkey, memorySize: number) =>
  new ConversationMemory({ current: { settings: { memorySize, memoryTtl: TTL } } } as any, store);
const evicted = () => Number(/evicted_keys:(\d+)/.exec(server.cli('info', 'stats'))![1]);
/** The server runs commands in order, so this follows every write that does not ask first. */
const flushed = () => valkey.run((client) => client.ping());

describe.each(['this process', 'Valkey'])("in %s, one tenant's flood leaves another's", (place) => {
  const isShared = place === 'Valkey';

  test('remembered items and issuers', async () => {
    const writer = memoryOn(isShared ? valkey : none, 100_000);
    const issuer = { provider: 'p', target: 't' };
    const write = (tenant: string, i: number) => {
      writer.of(tenant).remember(`${i}`, 'x'.repeat(1000));
      writer.noteIssuer(tenant, `${i}`, issuer);
    };
    for (const i of upTo(5)) write('quiet', i);
    for (const i of upTo(1000)) write('chatty', i);
    await flushed();
    const reader = isShared ? memoryOn(valkey, 100_000) : writer;
    const has = async (tenant: string, key: string) => [
      (await reader.of(tenant).recall([key]))[0] !== undefined,
      (await reader.findIssuer(tenant, [key])) !== undefined,
    ];
    for (const i of upTo(5)) expect(await has('quiet', `${i}`)).toEqual([true, true]);
    expect([await has('chatty', '0'), await has('chatty', '999'), await has('quiet', '999')]).toEqual([
      [false, false],
      [true, true],
      [false, false],
    ]);
  });

  test('cached responses, through the gateway', async () => {
    const env = {
      SLUICE_CACHE_SIZE: '128KiB',
      SLUICE_STORE_TIMEOUT: '10s',
      ...(isShared && { REDIS_URL: server.url }),
    };
    const { d } = await startOn({ replicas: 1, fresh: () => env }, (a) => ({
      config: { providers: { a: a.config }, models: { m: { targets: [{ provider: 'a' }], cache: true } } },
    }));
    const [quiet, chatty] = [await d.key(), await d.key()];
    const ask = async ({ key }: { key: string }, seed: number) => {
      const reply = await d.first.chat('m', { seed }, bearer(key));
      await reply.text();
      return reply.headers.get('x-sluice-cache');
    };
    await ask(quiet, 0);
    for (const i of upTo(25)) await Promise.all(upTo(10).map((j) => ask(chatty, 10 * i + j)));
    expect([await ask(quiet, 0), await ask(chatty, 0)]).toEqual(['hit', 'miss']);
    await d.stop();
  });
});

test.each(['this process', 'PostgreSQL'])("in %s, one tenant's flood leaves another's embeddings", async (place) => {
  const own = new MemoryIndex(4100);
  const postgres = place === 'PostgreSQL' && { url: new Secret((await PostgresServer.start()).url), schema: 'sluice' };
  const database = postgres && (await Database.open({ postgres, settings }));
  // A new index prunes at its first write.
  const index = () => (database ? new PostgresIndex(database, own, 10) : own);
  const group = (tenant: string, i: number) => partOf('all', 0) + partOf(tenant, 0) + partOf('m', 0) + hex(i);
  const vector = Float32Array.of(1);
  await index().add(group('quiet', 0), vector, 'quiet', TTL);
  for (const i of upTo(20)) await index().add(group('chatty', i), vector, `chatty${i}`, TTL + 1000 * i);
  const groups = [group('quiet', 0), ...upTo(20).map((i) => group('chatty', i))];
  const found = (await Promise.all(groups.map((one) => index().nearest(one, vector)))).flat();
  expect(found.map(({ name }) => name)).toEqual(['quiet', ...upTo(9).map((i) => `chatty${11 + i}`)]);
  if (database) await database.onApplicationShutdown();
});

test("a large entry does not take the place of small tenants' only ones, and equal tenants end up equal", async () => {
  const pool = new ValkeyPool(valkey, 'cache', 8 * 20_000);
  const count = async (tenant: string, of: number) =>
    (await pool.get(upTo(of).map((i) => `${tenant}${i}-00`))).filter(Boolean).length;
  const write = (tenant: string, i: number, size = 1500) => pool.set(tenant, `${tenant}${i}-00`, 'x'.repeat(size), TTL);
  for (const tenant of 'abcdefghij') await write(tenant, 0);
  await write('z', 0, 9000);
  expect(await Promise.all([...'abcdefghijz'].map((tenant) => count(tenant, 1)))).toEqual([...Array(10).fill(1), 0]);
  await pool.deleteWhere(() => true);
  expect(server.cli('dbsize')).toBe('0');
  for (const tenant of 'ab') for (const i of upTo(50)) await write(tenant, i);
  expect([await count('a', 50), await count('b', 50)]).toEqual([5, 5]);
});

test('expired entries give way first, and records that the server has lost are begun again', async () => {
  const pool = new ValkeyPool(valkey, 'cache', 8 * 4000);
  const write = (tenant: string, name: string, ttl = TTL) => pool.set(tenant, name, 'x'.repeat(1500), ttl);
  await write('a', 'kept00');
  await write('b', 'brief00', 1);
  await eventually(async () => expect(await pool.get(['brief00'])).toEqual([undefined]));
  await write('a', 'next00');
  expect((await pool.get(['kept00', 'next00'])).map(Boolean)).toEqual([true, true]);
  server.cli('del', 'sluice:{cache0}:tenants');
  await write('c', 'last00');
  expect((await pool.get(['last00'])).map(Boolean)).toEqual([true]);
});

test.each([
  ['empty', 0],
  ['half full of counters', 3000],
])('a small server that is %s evicts nothing, whatever is stored', async (_what, counters) => {
  server.cli('config', 'set', 'maxmemory', '6mb');
  const fill = "for i = 0, ARGV[1] do redis.call('SET', 'counter' .. i, string.rep('x', 700), 'EX', 600) end";
  server.cli('eval', fill, 0, counters);
  const [memory, entries] = [memoryOn(valkey, 2 ** 30), new ValkeyEntries(valkey, 2 ** 30)];
  for (const i of upTo(300)) {
    const tenant = `tenant${i % 50}`;
    memory.of(tenant).remember(`${i}`, 'x'.repeat(20_000));
    for (const j of upTo(20)) memory.noteIssuer(tenant, `${i} ${j}`, { provider: 'p', target: 't' });
    await entries.set(partOf('all', 0) + partOf(tenant, 0) + hex(i), Buffer.alloc(i % 100 ? 33_000 : 8e6), TTL);
  }
  expect([evicted(), valkey.isUp, Number(server.cli('dbsize')) > counters + 100]).toEqual([0, true, true]);
});

test('the size setting still holds on a server that refuses INFO', async () => {
  server.cli('acl', 'setuser', 'app', '-info');
  const pool = new ValkeyPool(valkey, 'memory', 4 * 10_000);
  for (const i of upTo(100)) await pool.set('a', hex(i), 'x'.repeat(1500), TTL);
  expect((await pool.get(upTo(100).map(hex))).filter(Boolean)).toHaveLength(20);
});
