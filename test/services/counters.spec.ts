import 'reflect-metadata';
import { readValkeyUrl } from '@sluice/config';
import {
  LEASE_MS,
  MemoryCounters,
  SharedReservation,
  ValkeyCounters,
  type Counter,
  type CounterStore,
  type CounterReservation,
  type Settlement,
} from '@sluice/limits';
import { Valkey } from '@sluice/storage';
import fc from 'fast-check';
import { Redis } from 'ioredis';
import { freePort } from '../../apps/bench/src/free-port';
import { isSharded } from '../../libs/storage/src/valkey/valkey-setup';
import { MINUTE, counter, counterContract, reservationOf } from '../support/counter-contract';
import { eventually } from '../support/wait';
import { faultyLink } from './faulty-link';
import { ValkeyServer } from './valkey-server';

let server: ValkeyServer;
let valkey: Valkey;

const open = (url: string) => Valkey.open({ valkey: readValkeyUrl(url), settings: { storeTimeout: 10_000 } as any });

beforeAll(async () => {
  server = await ValkeyServer.start();
  valkey = await open(server.url);
});
afterAll(() => valkey.onApplicationShutdown());

/** One replica's view of the counters, with no fallback to memory. */
function inValkey(clock: () => number, connection = valkey) {
  const missed: Settlement[] = [];
  const counters = new ValkeyCounters(connection, (settlement) => missed.push(settlement), clock);
  const open = new Map<CounterReservation, SharedReservation>();
  const store: CounterStore = {
    isShared: true,
    check: async (wanted) => (await counters.reserve(new SharedReservation(wanted), 'check'))!,
    freeSlots: (held) => counters.freeSlots(open.get(held)!),
    edit: (group, window, edit) => counters.edit(group, window, edit),
    async reserve(wanted) {
      open.set(wanted, new SharedReservation(wanted));
      return (await counters.reserve(open.get(wanted)!))!;
    },
    async settle(held, used) {
      const reservation = open.get(held);
      if (open.delete(held)) await counters.settle({ reservation: reservation!, used });
    },
  };
  const used = async (...limits: Counter[]) =>
    (await store.check(reservationOf(limits))).readings.map((reading) => reading.used);
  return { ...store, counters, missed, used } as CounterStore & {
    counters: ValkeyCounters;
    missed: Settlement[];
    used: typeof used;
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
      fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 }),
      async (steps, chosen) => {
        let now = 1_800_000_000_000;
        const stores = [new MemoryCounters(20_000, () => now), inValkey(() => now)];
        const all = [
          counter('window', 9),
          counter('window', 1500, 'tokens'),
          counter('pace', 70),
          counter('pace', 7000, 'tokens'),
          counter('window', 400),
          counter('window', 90_000, 'tokens'),
          counter('budget', 100, 'cost'),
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

describe('replicas', () => {
  let now: number;
  const replica = (connection = valkey) => inValkey(() => now, connection);
  const costing = (budget: Counter, cost: number) => ({ ...reservationOf([budget]), cost });
  const USED = { requests: 1, tokens: 10 } as const;
  const late = (limit: Counter, ms: number) => ({
    reservation: new SharedReservation(reservationOf([limit])),
    used: USED,
    endedAt: performance.now() - ms,
  });

  beforeEach(() => void (now = 1_800_000_000_000));

  test('share every limit exactly, and send a burst in a few runs of the script', async () => {
    const runs = () => Number(/cmdstat_mget:calls=(\d+)/.exec(server.cli('info', 'commandstats'))![1]);
    const [before, replicas, budget] = [runs(), [replica(), replica(), replica()], counter('budget', 700, 'cost')];
    const verdicts = await Promise.all(
      Array.from({ length: 900 }, async (_, i) => replicas[i % 3]!.reserve(costing(budget, 1))),
    );
    expect([verdicts.filter(({ admitted }) => admitted).length, runs() - before]).toEqual([700, 6]);
  });

  test('do not count a late request again if a history from the ledger has brought it since', async () => {
    const [one, limit] = [replica(), counter('window', 100)];
    await one.edit('g', limit, { history: { uses: [{ agoMs: 0, amount: 5 }], atLeast: 5 } });
    now += 30_000;
    for (const ms of [40_000, 2000]) await one.counters.settle(late(limit, ms));
    expect(await one.used(limit)).toEqual([6]);
  });

  test('do not count a late request once its window has passed', async () => {
    const [one, limit] = [replica(), counter('window', 1)];
    await one.counters.settle(late(limit, MINUTE));
    expect(await one.used(limit)).toEqual([0]);
  });

  test.each(['budget', 'slots'] as const)('hold %s only until their lease ends, unless they renew it', async (kind) => {
    const [alive, stalled, dead] = [replica(), replica(), replica()];
    const limit = counter(kind, 3, kind === 'budget' ? 'cost' : 'requests');
    const held = costing(limit, 1);
    await Promise.all([alive.reserve(costing(limit, 1)), stalled.reserve(held), dead.reserve(costing(limit, 1))]);
    now += LEASE_MS - 1;
    await alive.counters.renew();
    expect(await alive.used(limit)).toEqual([3]);
    now += 1;
    expect(await alive.used(limit)).toEqual([1]);
    await stalled.settle(held, { ...USED, cost: 9 });
    expect(await alive.used(limit)).toEqual([kind === 'budget' ? 10 : 1]);
  });

  test('count a reservation once if the client library sends its batch twice', async () => {
    const [one, limit] = [replica(), counter('window', 100, 'tokens')];
    const client = valkey.client as any;
    const send = client.sluiceCountersBuffer.bind(client);
    jest.spyOn(client, 'sluiceCountersBuffer').mockImplementationOnce((args) => send(args).then(() => send(args)));
    const wanted = reservationOf([limit], 50);
    expect([await one.reserve(wanted), await one.used(limit)]).toEqual([undefined, [50]]);
    await one.settle(wanted, USED);
    expect(await one.used(limit)).toEqual([10]);
  });

  test('survive an absurd token count under a quota', async () => {
    const [one, wanted] = [replica(), reservationOf([counter('pace', 1, 'tokens')], 1)];
    await one.reserve(wanted);
    await one.settle(wanted, { requests: 1, tokens: Number.MAX_SAFE_INTEGER });
    expect([valkey.isUp, (await one.reserve(reservationOf([...wanted.counters], 1))).admitted]).toEqual([true, false]);
  });

  test('take their slots again if Valkey has lost them', async () => {
    const [one, slots] = [replica(), counter('slots', 5)];
    const [first, ...rest] = [1, 2, 3].map(() => reservationOf([slots]));
    await Promise.all([first!, ...rest].map(async (wanted) => one.reserve(wanted)));
    expect(server.cli('del', `sluice:{g}:counters:${slots.owner}`)).toBe('1');
    await one.settle(first!, USED);
    expect(await one.used(slots)).toEqual([2]);
  });

  describe.each(['has run', 'never arrives', 'arrives after the replica has given up'])('whose batch %s', (fate) => {
    let link: Awaited<ReturnType<typeof faultyLink>>;
    let connection: Valkey;
    const hasRun = fate === 'has run';
    const limits = () => [counter('window', 100), counter('window', 100, 'tokens'), counter('slots', 100)];

    /** Loses the reply to the next batch, and returns when the replica has learnt what became of that batch. */
    async function lose(one: ReturnType<typeof replica>, send: () => unknown) {
      await one.used(counter('window', 1));
      const delayed = link.cutAtNextWrite(hasRun);
      expect(await send()).toBeUndefined();
      await eventually(() => one.used(counter('window', 1)));
      if (fate.startsWith('arrives')) await (await delayed).deliver();
    }

    beforeAll(async () => {
      link = await faultyLink(server.port);
      connection = await open(`redis://127.0.0.1:${link.port}`);
    });
    afterAll(() => connection.onApplicationShutdown().then(link.close));

    test('count a reservation once', async () => {
      const [one, all] = [replica(connection), limits()];
      const wanted = reservationOf(all, 50);
      await lose(one, () => one.reserve(wanted));
      expect(await one.used(...all)).toEqual(hasRun ? [1, 50, 1] : [0, 0, 0]);
      await one.settle(wanted, USED);
      expect(await one.used(...all)).toEqual([1, 10, 0]);
    });

    test('count a settlement once', async () => {
      const [one, all] = [replica(connection), limits()];
      const wanted = reservationOf(all, 50);
      await Promise.all([one.reserve(wanted), one.reserve(reservationOf(all, 45))]);
      await lose(one, () => one.settle(wanted, USED));
      expect(one.missed).toHaveLength(hasRun ? 0 : 1);
      for (const settlement of one.missed) await one.counters.settle(settlement);
      expect(await one.used(...all)).toEqual([2, 55, 1]);
    });
  });
});

test('a server that looks like one server and refuses keys of different slots counts as sharded', async () => {
  const hosted = await ValkeyServer.start(
    `cluster-enabled yes\ncluster-port ${await freePort()}\nrename-command INFO ""\nrename-command HELLO ""`,
  );
  hosted.cli('cluster', 'addslotsrange', 0, 16383);
  const client = new Redis(hosted.port, '127.0.0.1', { enableReadyCheck: false, protocol: 2 });
  expect([valkey.isSharded, await isSharded(client, readValkeyUrl(hosted.url)!)]).toEqual([false, true]);
  client.disconnect();
});

test('every key has our prefix and expires', () => {
  expect(Number(server.cli('dbsize'))).toBeGreaterThan(30);
  const faulty = `local n = 0 for _, key in ipairs(redis.call('KEYS', '*')) do if redis.call('PTTL', key) == -1 or key:sub(1, 7) ~= 'sluice:' then n = n + 1 end end return n`;
  expect(server.cli('eval', faulty, 0)).toBe('0');
});
