import fc from 'fast-check';
import type { MetricFamily } from '@sluice/metrics';
import { CombinedMetrics } from './combined-metrics';

const counter = (values: Record<string, number>): MetricFamily[] => [
  {
    name: 'cost',
    help: '',
    type: 'counter',
    values: Object.entries(values).map(([model, value]) => ({ labels: { model }, value })),
  },
];

const valuesOf = (metrics: CombinedMetrics<unknown>) =>
  metrics.page().flatMap(({ values }) => values.map(({ value }) => value));

test('a counter is the sum of what all workers reported, and never goes down as they are replaced', () => {
  const step = fc.record({ slot: fc.nat(2), added: fc.double({ min: 0, max: 9, noNaN: true }), dies: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const metrics = new CombinedMetrics<{ count: number }>();
      const workers = [0, 1, 2].map(() => ({ count: 0 }));
      let [expected, last] = [0, 0];
      for (const { slot, added, dies } of steps) {
        if (dies) metrics.remove(workers.splice(slot, 1, { count: 0 })[0]!);
        const worker = workers[slot]!;
        metrics.update(worker, counter({ m: (worker.count += added) }));
        const [shown] = valuesOf(metrics);
        expect(shown).toBeGreaterThanOrEqual(last);
        expect((last = shown!)).toBeCloseTo((expected += added));
      }
    }),
  );
});

test("a dead worker's series stay, and a removed model's go when the last worker drops them", () => {
  const metrics = new CombinedMetrics<string>();
  metrics.update('dead', counter({ rare: 1, removed: 2 }));
  metrics.remove('dead');
  for (const worker of ['a', 'b']) metrics.update(worker, counter({ removed: 4 }));
  metrics.update('a', counter({}));
  expect(valuesOf(metrics)).toEqual([1, 10]);
  metrics.update('b', counter({}));
  expect(valuesOf(metrics)).toEqual([1]);
});

test.each([
  [undefined, 7],
  ['min', 2],
  ['max', 5],
  ['average', 5],
] as const)('a gauge with the aggregator %s counts only live workers that have a value', (aggregator, expected) => {
  const metrics = new CombinedMetrics<number>();
  for (const value of [2, 5, NaN, 100])
    metrics.update(value, [{ name: 'g', help: '', type: 'gauge', aggregator, values: [{ labels: {}, value }] }]);
  metrics.remove(100);
  expect(valuesOf(metrics)).toEqual([expected]);
});
