import { cacheContract } from '../contract/cache';
import { objectsContract } from '../contract/objects';
import { startOn } from '../support/fake-deployment';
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
