import fc from 'fast-check';
import { FairQueue } from './fair-queue';

type Item = { tenant: string; weight: number; cost: number };

function serve(line: FairQueue<Item>) {
  const item = line.next()!;
  line.charge(item, item.cost);
  line.remove(item);
  return item;
}

test('tenants that are all waiting are served by weight, to within one request', () => {
  fc.assert(
    fc.property(
      fc.array(fc.record({ weight: fc.integer({ min: 1, max: 9 }), cost: fc.integer({ min: 1, max: 50 }) }), {
        minLength: 2,
        maxLength: 5,
      }),
      (kinds) => {
        const line = new FairQueue<Item>();
        kinds.forEach((kind, i) => Array.from({ length: 100 }, () => line.add({ ...kind, tenant: `${i}` })));
        const had = kinds.map(() => 0);
        for (let turn = 0; turn < 100; turn++) {
          const { tenant, cost, weight } = serve(line);
          had[Number(tenant)]! += cost / weight;
        }
        expect(Math.max(...had) - Math.min(...had)).toBeLessThanOrEqual(
          Math.max(...kinds.map(({ cost, weight }) => cost / weight)) + 1e-9,
        );
      },
    ),
  );
});

test('a newcomer goes next, and has saved up no turns', () => {
  const line = new FairQueue<Item>();
  const add = (tenant: string, count: number) =>
    Array.from({ length: count }, () => line.add({ tenant, weight: 1, cost: 1 }));
  add('flood', 100);
  for (let turn = 0; turn < 50; turn++) serve(line);
  add('new', 10);
  const order = Array.from({ length: 6 }, () => serve(line).tenant);
  expect([order[0], order.filter((tenant) => tenant === 'new').length, line.size]).toEqual(['new', 3, 54]);
});
