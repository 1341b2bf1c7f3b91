import { readSettings } from './read-settings';

const MIB = 2 ** 20;

afterEach(() => jest.restoreAllMocks());

test.each([
  [undefined, {}, 256],
  [0, {}, 256],
  [2 ** 64, {}, 256],
  [2048 * MIB, {}, 256],
  [1024 * MIB, {}, 160],
  [512 * MIB, {}, 48],
  [256 * MIB, {}, 48],
  [512 * MIB, { SLUICE_MAX_BODY_SIZE: '100MiB' }, 150],
  [512 * MIB, { SLUICE_MAX_BUFFERED_SIZE: '300MiB' }, 300],
])('under a memory limit of %s with %j, %d MiB may be buffered', (limit, environment, mib) => {
  jest.spyOn(process, 'constrainedMemory').mockReturnValue(limit as number);
  expect(readSettings({ flags: {}, environment, file: undefined }, () => {}, [])?.maxBufferedSize).toBe(mib * MIB);
});

test.each([
  [undefined, {}, 100_000],
  [2 ** 64, {}, 100_000],
  [1024 * MIB, {}, 40_960],
  [512 * MIB, {}, 20_480],
  [512 * MIB, { SLUICE_KEY_CACHE_SIZE: '100000' }, 100_000],
])('under a memory limit of %s with %j, %d keys are cached', (limit, environment, keys) => {
  jest.spyOn(process, 'constrainedMemory').mockReturnValue(limit as number);
  expect(readSettings({ flags: {}, environment, file: undefined }, () => {}, [])?.keyCacheSize).toBe(keys);
});

test.each([
  [undefined, {}, 20_000],
  [1024 * MIB, {}, 8192],
  [512 * MIB, {}, 4096],
  [512 * MIB, { SLUICE_CUSTOMER_CACHE_SIZE: '20000' }, 20_000],
])('under a memory limit of %s with %j, %d customers are cached', (limit, environment, customers) => {
  jest.spyOn(process, 'constrainedMemory').mockReturnValue(limit as number);
  expect(readSettings({ flags: {}, environment, file: undefined }, () => {}, [])?.customerCacheSize).toBe(customers);
});

test('workers divide the memory limit', () => {
  jest.spyOn(process, 'constrainedMemory').mockReturnValue(4096 * MIB);
  expect(readSettings({ flags: {}, environment: {}, file: undefined, workerCount: 4 }, () => {}, [])).toMatchObject({
    maxBufferedSize: 160 * MIB,
    keyCacheSize: 40_960,
    customerCacheSize: 8192,
  });
});
