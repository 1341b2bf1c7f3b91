import fc from 'fast-check';
import { FairCache } from './fair-cache';

const keys = (tenant: string, count: number) => Array.from({ length: count }, (_, i) => `${tenant}${i}`);
const fill = (cache: FairCache<number>, tenant: string, count: number, size = 10) =>
  keys(tenant, count).forEach((key) => cache.set(tenant, key, size, size));
const kept = (cache: FairCache<number>, tenant: string, count: number) =>
  keys(tenant, count).filter((key) => cache.get(key) !== undefined);

test('a tenant alone has all the room, and gives up half to a second but no more', () => {
  const cache = new FairCache<number>(1000);
  fill(cache, 'a', 100);
  expect(kept(cache, 'a', 100)).toHaveLength(100);
  cache.get('a0');
  fill(cache, 'b', 1000);
  expect(kept(cache, 'a', 100)).toEqual(['a0', ...keys('a', 100).slice(51)]);
  expect(kept(cache, 'b', 1000)).toEqual(keys('b', 1000).slice(950));
});

test("one large entry does not take the place of small tenants' only ones", () => {
  const cache = new FairCache<number>(100);
  for (const tenant of 'abcdefghij') fill(cache, tenant, 1);
  fill(cache, 'z', 5, 50);
  expect([...'abcdefghijz'].filter((tenant) => kept(cache, tenant, 5).length > 0).join('')).toBe('abcdefghij');
});

test('it stays within its size, and evicts only from the writer or from a tenant that has the most', () => {
  const write = fc.record({ tenant: fc.nat(7), id: fc.nat(20), size: fc.integer({ min: 1, max: 30 }) });
  fc.assert(
    fc.property(fc.array(write, { minLength: 100, maxLength: 200 }), (writes) => {
      const cache = new FairCache<number>(300);
      let held: typeof writes = [];
      const total = (tenant?: number) =>
        held.reduce((sum, entry) => sum + ((tenant ?? entry.tenant) === entry.tenant ? entry.size : 0), 0);
      const keyOf = ({ tenant, id }: (typeof writes)[number]) => `${tenant} ${id}`;
      for (const entry of writes) {
        const before = Array.from({ length: 8 }, (_, tenant) => total(tenant));
        cache.set(`${entry.tenant}`, keyOf(entry), entry.size, entry.size);
        held = [...held.filter((old) => keyOf(old) !== keyOf(entry)), entry].filter((one) => cache.get(keyOf(one)));
        const others = [...before.keys()].filter((tenant) => tenant !== entry.tenant);
        const most = Math.max(...others.map(total));
        expect(total()).toBeLessThanOrEqual(300);
        expect(others.filter((tenant) => total(tenant) < before[tenant]! && before[tenant]! < most)).toEqual([]);
      }
    }),
    { numRuns: 30 },
  );
});

test('an entry expires, later if reading renews it', () => {
  jest.useFakeTimers();
  const caches = [new FairCache<number>(10), new FairCache<number>(10, true)];
  for (const cache of caches) cache.set('a', 'k', 1, 1, 100);
  const after = (ms: number) => (jest.advanceTimersByTime(ms), caches.map((cache) => cache.get('k')));
  expect([after(60), after(60), after(100)]).toEqual([
    [1, 1],
    [undefined, 1],
    [undefined, undefined],
  ]);
  jest.useRealTimers();
});
