import { NO_USE, type Counter, type CounterStore, type CounterReservation } from '@sluice/limits';
import fc from 'fast-check';

export const MINUTE = 60_000;
const DAY = 86_400_000;
let serial = 0;

export const counter = (kind: Counter['kind'], limit: number, unit: Counter['unit'] = 'requests'): Counter => ({
  code: 1,
  owner: `owner${serial++}`,
  kind,
  unit,
  limit,
  windowMs: MINUTE,
});
export const reservationOf = (counters: Counter[], tokens = 0): CounterReservation => ({
  group: 'g',
  counters,
  tokens,
});

/** The tests that every counter store must pass. `make` returns a store that reads the time from `clock`. */
export function counterContract(make: (clock: () => number) => CounterStore) {
  let now: number;
  let store: CounterStore;
  const admits = async (wanted: CounterReservation) => (await store.reserve(wanted)).admitted;
  const admitted = async (count: number, counters: Counter[], tokens = 0) =>
    (await Promise.all(Array.from({ length: count }, () => admits(reservationOf(counters, tokens))))).filter(Boolean)
      .length;

  beforeEach(() => {
    now = 1_800_000_000_000;
    store = make(() => now);
  });

  test('a burst gets exactly the limit', async () => {
    expect([
      await admitted(50, [counter('window', 7)]),
      await admitted(50, [counter('slots', 3)]),
      await admitted(50, [counter('window', 100, 'tokens')], 30),
    ]).toEqual([7, 3, 3]);
  });

  test('no span of one window ever holds more than the limit, and the wait that is named is enough', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.oneof(fc.nat(50), fc.nat(40_000)), { minLength: 20, maxLength: 40 }),
        async (gaps) => {
          const limit = counter('window', 5);
          const times: number[] = [];
          for (const gap of gaps) {
            now += gap;
            const { admitted: got, readings } = await store.reserve(reservationOf([limit]));
            if (!got && gap % 2 === 0) continue;
            expect(readings[0]!.waitMs).toBeLessThanOrEqual(MINUTE);
            now += readings[0]!.waitMs;
            expect(got || (await admits(reservationOf([limit])))).toBe(true);
            times.push(now);
          }
          expect(times.filter((time, i) => i >= 5 && time - times[i - 5]! < MINUTE)).toEqual([]);
        },
      ),
      { numRuns: 40 },
    );
  });

  test('a window that is far from its limit overcounts by at most a hundredth of it', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(9000), fc.nat(7)), { minLength: 30, maxLength: 40 }), async (steps) => {
        const limit = counter('window', 1000, 'tokens');
        const uses: [number, number][] = [];
        for (const [gap, tokens] of steps) {
          // Each use has a second of its own, so that only the joining of small buckets can overcount.
          uses.push([(now += 1000 + gap), tokens]);
          const { readings } = await store.reserve(reservationOf([limit], tokens));
          const exact = uses.reduce((sum, [time, amount]) => sum + (time + MINUTE > now ? amount : 0), 0);
          expect(readings[0]!.used).toBeGreaterThanOrEqual(exact);
          expect(readings[0]!.used).toBeLessThanOrEqual(exact + 10);
        }
      }),
      { numRuns: 10 },
    );
  });

  test("an account's limits and budgets are independent of each other, whichever of them a request uses", async () => {
    const { owner } = counter('window', 0);
    const all = [
      counter('window', 10),
      counter('window', 1000, 'tokens'),
      counter('slots', 5),
      { ...counter('window', 10), windowMs: DAY },
      { ...counter('window', 1000, 'tokens'), windowMs: DAY },
      counter('budget', 100, 'cost'),
      { ...counter('budget', 100, 'cost'), isExtra: true },
    ].map((one, i) => ({ ...one, owner, code: i + 1 }));
    const used = async () => (await store.check(reservationOf(all))).readings.map((reading) => reading.used);
    const first = { ...reservationOf(all, 100), cost: 20 };
    const topUp = { ...reservationOf([all[5]!]), cost: 7 };
    for (const wanted of [first, topUp, reservationOf([all[2]!])]) await store.reserve(wanted);
    await store.edit('g', all[3]!, { history: { uses: [{ agoMs: MINUTE, amount: 4 }], atLeast: 4 } });
    now += 5000;
    await store.reserve(reservationOf(all.slice(0, 2), 50));
    expect(await used()).toEqual([2, 150, 2, 4, 100, 27, 20]);
    await store.settle(first, { requests: 1, tokens: 30, cost: 3 });
    expect(await used()).toEqual([2, 80, 1, 4, 30, 10, 3]);
    await store.settle(topUp, NO_USE);
    expect(await used()).toEqual([2, 80, 1, 4, 30, 3, 3]);
  });

  test('a budget starts each period at zero, and keeps the last period for a replica whose clock is behind', async () => {
    const today = counter('budget', 100, 'cost');
    const tomorrow = { ...today, code: 2 };
    const spend = async (budget: Counter, cost: number) => {
      const wanted = { ...reservationOf([budget]), cost };
      const { admitted } = await store.reserve(wanted);
      if (admitted) await store.settle(wanted, { requests: 1, tokens: 0, cost });
      return admitted;
    };
    const outcomes = [await spend(today, 90), await spend(tomorrow, 60), await spend(today, 20)];
    outcomes.push(await spend(today, 10), await spend(tomorrow, 50), await spend(tomorrow, 40));
    expect(outcomes).toEqual([true, true, false, true, false, true]);
  });

  test('a check says whether there is room, and takes none', async () => {
    const limit = counter('window', 1);
    const hasRoom = async () => (await store.check(reservationOf([limit]))).admitted;
    expect([await hasRoom(), await hasRoom(), await admits(reservationOf([limit])), await hasRoom()]).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });

  test('a reservation gets all of its counters or none', async () => {
    const [roomy, tight] = [counter('window', 10), counter('slots', 1)];
    expect(await admitted(5, [roomy, tight])).toBe(1);
    expect(await admitted(20, [roomy])).toBe(9);
  });

  test('tokens settle to what was used, down or up, and only once', async () => {
    const tokens = counter('window', 100, 'tokens');
    const used = async () => (await store.reserve(reservationOf([tokens], 0))).readings[0]!.used;
    const [first, second] = [reservationOf([tokens], 60), reservationOf([tokens], 40)];
    await store.reserve(first);
    await store.reserve(second);
    now += 5000;
    await store.settle(first, { requests: 1, tokens: 10 });
    await store.settle(first, { requests: 1, tokens: 10 });
    expect(await used()).toBe(50);
    await store.settle(second, { requests: 1, tokens: 80 });
    expect(await used()).toBe(90);
    now += MINUTE - 5000;
    expect(await used()).toBe(40);
  });

  test('a refund that comes after its window takes nothing from later requests', async () => {
    const tokens = counter('window', 100, 'tokens');
    const long = reservationOf([tokens], 100);
    await store.reserve(long);
    now += 2 * MINUTE;
    expect(await admitted(1, [tokens], 100)).toBe(1);
    await store.settle(long, NO_USE);
    expect(await admitted(1, [tokens], 1)).toBe(0);
  });

  test('a window takes a history only if it has lost counts, and each part of that ages by itself', async () => {
    const window = counter('window', 100, 'tokens');
    const used = async () => (await store.check(reservationOf([window]))).readings[0]!.used;
    const uses = [
      { agoMs: 50_000, amount: 7 },
      { agoMs: 10_000, amount: 20 },
    ];
    await store.edit('g', window, { history: { uses, atLeast: 20 } });
    await admitted(1, [window], 3);
    await store.edit('g', window, { history: { uses, atLeast: 20 } });
    expect(await used()).toBe(30);
    now += 10_000;
    expect(await used()).toBe(23);
    await store.edit('g', window, { history: { uses: [{ agoMs: 0, amount: 24 }], atLeast: 24 } });
    expect(await used()).toBe(24);
  });

  test('a refund takes nothing from what came before it, nor anything once it has left the window', async () => {
    const window = counter('window', 100, 'tokens');
    const used = async () => (await store.check(reservationOf([window]))).readings[0]!.used;
    await admitted(1, [window], 10);
    now += 5000;
    await admitted(1, [window], 30);
    await store.edit('g', window, { refund: { agoMs: 100, amount: 50 }, add: 4 });
    expect(await used()).toBe(14);
    await store.edit('g', window, { refund: { agoMs: MINUTE, amount: 50 } });
    expect(await used()).toBe(14);
  });

  test('a slot is free again once it is settled', async () => {
    const slots = counter('slots', 1);
    const first = reservationOf([slots]);
    expect([await admits(first), await admits(reservationOf([slots]))]).toEqual([true, false]);
    await store.settle(first, { requests: 1, tokens: 0 });
    await store.settle(first, { requests: 1, tokens: 0 });
    expect(await admitted(3, [slots])).toBe(1);
  });

  test('a slot that is freed early is not freed again by its settlement', async () => {
    const [slots, tokens] = [counter('slots', 1), counter('window', 100, 'tokens')];
    const first = reservationOf([slots, tokens], 100);
    await store.reserve(first);
    await store.freeSlots(first);
    expect([await admitted(2, [slots]), await admitted(1, [tokens], 1)]).toEqual([1, 0]);
    await store.settle(first, NO_USE);
    expect([await admitted(1, [slots]), await admitted(1, [tokens], 1)]).toEqual([0, 1]);
  });

  test('a budget holds what is reserved, settles to the cost, and never falls below its floor', async () => {
    const budget = counter('budget', 900_000_000_000_001, 'cost');
    const costing = (cost: number, floor = 0) => ({ ...reservationOf([{ ...budget, floor }]), cost });
    const first = costing(900_000_000_000_000);
    expect([await admits(first), await admits(costing(2))]).toEqual([true, false]);
    await store.settle(first, { requests: 1, tokens: 0, cost: 123_456_789_012_345 });
    await store.settle(first, { requests: 1, tokens: 0, cost: 5 });
    expect((await store.reserve(costing(2, 7))).readings).toMatchObject([
      { spent: 123_456_789_012_345, used: 123_456_789_012_347 },
    ]);
    expect([await admits(costing(1, budget.limit)), await admits(costing(0, budget.limit))]).toEqual([false, true]);
  });

  test('a pace gives a tenth at once, and then the rest evenly', async () => {
    const pace = counter('pace', 600);
    expect(await admitted(100, [pace])).toBe(60);
    now += 1000;
    expect(await admitted(100, [pace])).toBe(10);
  });

  test('a request larger than the burst passes a pace, and is paid for afterwards', async () => {
    const pace = counter('pace', 1000, 'tokens');
    const large = reservationOf([pace], 500);
    expect([await admits(large), await admits(reservationOf([pace], 1))]).toEqual([true, false]);
    await store.settle(large, { requests: 1, tokens: 50 });
    expect(await admits(reservationOf([pace], 1))).toBe(true);
  });
}
