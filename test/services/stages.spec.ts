import { cacheContract } from '../contract/cache';
import { objectsContract } from '../contract/objects';
import { bearer } from '../support/deployment';
import { startOn } from '../support/fake-deployment';
import { MASTER_KEY } from '../support/gateway';
import { eventually } from '../support/wait';
import { sharedBackend } from './shared-backend';

const { backend, servers } = sharedBackend();

describe('the cache in Valkey and pgvector', () => {
  cacheContract(backend);

  test('the embeddings are in the database, and every entry expires', async () => {
    expect((await servers.postgres.query('select name from own_1.cache_vectors')).length).toBeGreaterThan(0);
    const keys = servers.valkey.cli('-n', 1, 'keys', 'sluice:{cache*').split('\n');
    expect(keys.length).toBeGreaterThan(3);
    expect(keys.filter((key) => servers.valkey.cli('-n', 1, 'pttl', key) === '-1')).toEqual([]);
  });
});

describe('files, batches and stored responses in PostgreSQL', () => objectsContract(backend));

test.each(['', '?model=m'])('a replica that hears late of the purge %j leaves what was stored since', async (query) => {
  const env = backend.fresh();
  const { d } = await startOn({ replicas: 2, fresh: () => env }, (a) => {
    const targets = [{ provider: 'a' }];
    const cache = { semantic: { model: 'embed', timeout: '10s' } };
    return { config: { providers: { a: a.config }, models: { m: { targets, cache }, embed: { targets } } } };
  });
  const ask = async (replica = d.first, headers = {}) => {
    const reply = await replica.chat('m', {}, bearer(MASTER_KEY, headers));
    await reply.text();
    return reply.headers.get('x-sluice-cache');
  };
  const stored = async () => ({
    entries: servers.valkey.cli('-n', env.REDIS_URL!.split('/').at(-1)!, 'keys', 'sluice:{cache?}:[0-9a-f]*/*'),
    vectors: await servers.postgres.query(`select name from ${env.SLUICE_DATABASE_SCHEMA}.cache_vectors`),
  });
  expect([await ask(), await ask()]).toEqual(['miss', 'hit']);
  d.last.child.kill('SIGSTOP');
  expect(await d.admin(`DELETE cache${query}`)).toMatchObject({ http: 200 });
  expect(await stored()).toEqual({ entries: '', vectors: [] });
  expect([await ask(), await ask()]).toEqual(['miss', 'hit']);
  const since = await stored();
  d.last.child.kill('SIGCONT');
  await eventually(async () => expect(await ask(d.last, { 'cache-control': 'only-if-cached' })).toBe('hit'));
  expect(await stored()).toEqual(since);
  expect(since.vectors).toHaveLength(1);
});

test('a Valkey that is frozen, gone or holds rubbish is a miss', async () => {
  const { d } = await startOn({ ...backend, replicas: 1 }, (a) => ({
    config: { providers: { a: a.config }, models: { m: { targets: [{ provider: 'a' }], cache: true } } },
    env: { REDIS_URL: servers.valkey.url, SLUICE_STORE_TIMEOUT: '300ms' },
  }));
  const ask = async () => {
    const reply = await d.first.chat('m');
    return `${reply.status} ${reply.headers.get('x-sluice-cache')}`;
  };
  const recovers = () => eventually(async () => expect(await ask()).toBe('200 hit'));
  await recovers();
  servers.valkey.cli('set', servers.valkey.cli('keys', 'sluice:{cache?}:[0-9a-f]*/*'), 'rubbish');
  expect(await ask()).toBe('200 miss');
  await recovers();
  servers.valkey.signal('SIGSTOP');
  expect(await ask()).toBe('200 miss');
  servers.valkey.signal('SIGCONT');
  await recovers();
  await servers.valkey.kill();
  expect(await ask()).toBe('200 miss');
  expect(await d.first.metric('sluice_cache_faults_total')).toBeGreaterThan(0);
});
