import { readValkeyUrl } from './read-valkey';

const read = (url: string) => {
  const config = readValkeyUrl(url);
  return (
    config && { ...config, password: config.password?.reveal(), sentinelPassword: config.sentinelPassword?.reveal() }
  );
};

test.each([
  [
    'redis://cache',
    { mode: 'single', nodes: [{ host: 'cache', port: 6379 }], tls: false, database: 0, password: undefined },
  ],
  [
    'valkeys://app:p%40ss@[::1]:7000/3',
    { nodes: [{ host: '::1', port: 7000 }], tls: true, username: 'app', password: 'p@ss', database: 3 },
  ],
  ['redis://:pass@cache/', { username: undefined, password: 'pass' }],
  ['redis://pass@cache', { username: undefined, password: 'pass' }],
  [
    'redis+sentinel://a,b:1/main/2?sentinel_password=s',
    {
      mode: 'sentinel',
      nodes: [{ port: 26_379 }, { port: 1 }],
      masterName: 'main',
      database: 2,
      sentinelPassword: 's',
    },
  ],
  ['rediss+cluster://a,b', { mode: 'cluster', tls: true, nodes: [{ host: 'a' }, { host: 'b' }] }],
])('%s is read', (url, expected) => {
  expect(read(url)).toMatchObject(expected);
});

test.each([
  'cache:6379',
  'http://cache',
  'redis://',
  'redis://a,b',
  'redis://cache:99999',
  'redis://cache/zero',
  'redis://cache/0/1',
  'redis://cache?ssl=true',
  'redis://:p@ss@cache',
  'redis://:100%@cache',
  'redis+sentinel://a',
  'redis+cluster://a/1',
])('%s is refused', (url) => {
  expect(read(url)).toBeUndefined();
});
