import 'reflect-metadata';
import { MemoryCounters } from '@sluice/limits';
import { MINUTE, counter, counterContract, reservationOf } from '../support/counter-contract';

describe('counters in memory', () => counterContract((clock) => new MemoryCounters(20_000, clock)));

test('idle counters are forgotten, and those in use are not', () => {
  let now = 0;
  const store = new MemoryCounters(20_000, () => now);
  const held = counter('slots', 1);
  store.reserve(reservationOf([held]));
  for (let i = 0; i < 100; i++) store.reserve(reservationOf([counter('window', 1), counter('pace', 1)]));
  now += 2 * MINUTE;
  expect([store.reserve(reservationOf([held])).admitted, (store as any).records.size]).toEqual([false, 1]);
});
