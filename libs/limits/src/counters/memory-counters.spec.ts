import { MemoryCounters } from './memory-counters';

test('a sweep of many counters is shared among requests, and forgets only those that have lapsed', () => {
  let now = 0;
  const counters = new MemoryCounters(20_000, () => now);
  const reservation = (id: string, cost: number) => ({
    ...{ group: id, tokens: 0, cost },
    counters: [{ owner: id, code: 1, kind: 'budget', unit: 'cost', limit: 10, windowMs: 1000 } as const],
  });
  const used = (id: string) => counters.reserve(reservation(id, 0)).readings[0]!.used;
  const ids = Array.from({ length: 3000 }, (_, i) => `k${i}`);
  for (const id of ids) {
    const own = reservation(id, 3);
    counters.reserve(own);
    if (id !== 'k500') counters.settle(own, { requests: 1, tokens: 0, cost: 2 });
  }
  now = 61_000;
  expect([used('k0'), used('k2999')]).toEqual([0, 2]);
  for (let i = 0; i < 10; i++) used('other');
  expect(ids.filter((id) => used(id) > 0)).toEqual(['k500', 'k2999']);
});
