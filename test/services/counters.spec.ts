import 'reflect-metadata';
import { readValkeyUrl } from '@sluice/config';
import { LEASE_MS, MemoryCounters, ValkeyCounters, type CounterStore, type CounterReservation } from '@sluice/limits';
import { Valkey } from '@sluice/storage';
import fc from 'fast-check';
import { MINUTE, counter, counterContract, reservationOf } from '../support/counter-contract';
import { ValkeyServer } from './valkey-server';

let server: ValkeyServer;
let valkey: Valkey;

beforeAll(async () => {
  server = await ValkeyServer.start();
  valkey = await Valkey.open({ valkey: readValkeyUrl(server.url), settings: { storeTimeout: 10_000 } as any });
});
afterAll(() => valkey.onApplicationShutdown());

function inValkey(clock: () => number): CounterStore {
  const counters = new ValkeyCounters(valkey, clock);
  const times = new Map<string, number>();
  return {
    isShared: true,
    check: (wanted) => counters.reserve(wanted, 'check'),
    freeSlots: (held) => counters.freeSlots(held),
    edit: (group, window, edit) => counters.edit(group, window, edit),
    async reserve(wanted) {
      const { at, ...verdict } = await counters.reserve(wanted);
      times.set(wanted.id, at);
      return verdict;
    },
    settle: (held, used) => counters.settle({ reservation: held, used, takenAt: times.get(held.id) }),
  };
}

describe('counters in Valkey', () => counterContract(inValkey));

test('memory and Valkey give the same verdicts, step for step', async () => {
  const step = fc.record({
    gap: fc.oneof(fc.nat(300), fc.nat(9000)),
    tokens: fc.nat(400),
    settles: fc.option(fc.tuple(fc.nat(), fc.nat(600)), { freq: 2 }),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 30, maxLength: 60 }),
      fc.subarray([0, 1, 2, 3], { minLength: 1 }),
      async (steps, chosen) => {
        let now = 1_800_000_000_000;
        const stores = [new MemoryCounters(20_000, () => now), inValkey(() => now)];
        const all = [
          counter('window', 9),
          counter('window', 1500, 'tokens'),
          counter('pace', 70),
          counter('pace', 7000, 'tokens'),
        ];
        const open: CounterReservation[] = [];
        for (const { gap, tokens, settles } of steps) {
          now += gap;
          const wanted = reservationOf(
            chosen.map((i) => all[i]!),
            tokens,
          );
          const [expected, actual] = await Promise.all(stores.map(async (store) => store.reserve(wanted)));
          expect(actual).toEqual(expected);
          if (expected!.admitted) open.push(wanted);
          const [done] = settles === null ? [] : open.splice(settles[0] % (open.length || 1), 1);
          for (const store of done === undefined ? [] : stores)
            await store.settle(done!, { requests: 1, tokens: settles![1] });
        }
      },
    ),
    { numRuns: 40 },
  );
});

describe('a command whose response was lost', () => {
  let now: number;
  let counters: ValkeyCounters;
  const USED = { requests: 1, tokens: 10 } as const;

  beforeEach(() => {
    now = 1_800_000_000_000;
    counters = new ValkeyCounters(valkey, () => now);
  });

  test.each([
    ['reserved and not known to be', ['reserve', 'settle']],
    ['never reserved', ['settle']],
    ['settled twice', ['reserve', 'settle', 'settle']],
    ['reserved twice', ['reserve', 'reserve', 'settle']],
    ['reserved and renewed after it was settled', ['settle', 'reserve', 'renew']],
  ] as const)('counts once when it was %s', async (_how, actions) => {
    const limits = [counter('window', 100), counter('window', 100, 'tokens'), counter('slots', 100)];
    const held = reservationOf(limits, 50);
    for (const action of actions)
      await (action === 'settle'
        ? counters.settle({ reservation: held, used: USED, takenAt: undefined })
        : counters[action](held));
    expect((await counters.reserve(reservationOf(limits))).readings.map(({ used }) => used)).toEqual([2, 10, 1]);
  });

  test('is not counted again if a history from the ledger has brought it since', async () => {
    const limit = counter('window', 100);
    await counters.edit('g', limit, { history: { uses: [{ agoMs: 0, amount: 5 }], atLeast: 5 } });
    now += 3000;
    for (const lateMs of [10_000, 2000])
      await counters.settle({ reservation: reservationOf([limit]), used: USED, takenAt: undefined }, lateMs);
    expect((await counters.reserve(reservationOf([limit]), 'check')).readings[0]!.used).toBe(6);
  });

  test('is not counted once its window has passed', async () => {
    const limit = counter('window', 1);
    await counters.settle({ reservation: reservationOf([limit]), used: USED, takenAt: undefined }, MINUTE);
    expect((await counters.reserve(reservationOf([limit]))).admitted).toBe(true);
  });

  test('leaves a reservation only until its lease ends, unless that is renewed', async () => {
    const budget = counter('budget', 100, 'cost');
    const costing = (cost: number) => ({ ...reservationOf([budget]), cost });
    const [alive, late] = [costing(30), costing(20)];
    await Promise.all([alive, late, costing(50)].map((held) => counters.reserve(held)));
    now += LEASE_MS - 1000;
    await counters.renew(alive);
    now += 1000;
    expect((await counters.reserve(costing(0))).readings).toMatchObject([{ used: 30, spent: 0 }]);
    await counters.settle({ reservation: late, used: { ...USED, cost: 9 }, takenAt: undefined });
    expect((await counters.reserve(costing(0))).readings).toMatchObject([{ used: 39, spent: 9 }]);
  });

  test('leaves a slot only until its lease ends, unless that is renewed', async () => {
    const slots = counter('slots', 2);
    const [alive, dead] = [reservationOf([slots]), reservationOf([slots])];
    await Promise.all([counters.reserve(alive), counters.reserve(dead)]);
    now += LEASE_MS - 1;
    await counters.renew(alive);
    expect((await counters.reserve(reservationOf([slots]))).admitted).toBe(false);
    now += 1;
    expect((await counters.reserve(reservationOf([slots]))).readings).toMatchObject([{ used: 2, waitMs: 0 }]);
  });
});

test('every key has our prefix and expires', () => {
  expect(Number(server.cli('dbsize'))).toBeGreaterThan(100);
  const faulty = `local n = 0 for _, key in ipairs(redis.call('KEYS', '*')) do if redis.call('PTTL', key) == -1 or key:sub(1, 7) ~= 'sluice:' then n = n + 1 end end return n`;
  expect(server.cli('eval', faulty, 0)).toBe('0');
});
