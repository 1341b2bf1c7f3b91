import { setImmediate as nextTurn } from 'node:timers/promises';
import { Backlog } from './backlog';

/** Simulates a gateway on a fake clock, where each request takes 5 ms of CPU time. */
function simulate(maxDelay = 500) {
  const world = { now: 0, open: 0, shed: 0, longestWait: 0, longestTurn: 0, started: [] as number[] };
  const backlog = new Backlog(() => world.now);
  backlog.maxDelay = maxDelay;
  let sent = 0;
  const send = (then?: () => void) => {
    if (backlog.isBehind) return void world.shed++;
    const [since, serial] = [world.now, sent++];
    world.open++;
    void backlog.turn().then(() => {
      world.longestWait = Math.max(world.longestWait, world.now - since);
      world.now += 5;
      world.open--;
      world.started.push(serial);
      then?.();
    });
  };
  const turn = async () => {
    const before = world.now++;
    await nextTurn();
    world.longestTurn = Math.max(world.longestTurn, world.now - before);
  };
  const offer = async (perSecond: number, ms: number) => {
    for (let [start, offered] = [world.now, 0]; world.now < start + ms; await turn())
      for (; offered < ((world.now - start) * perSecond) / 1000; offered++) send();
  };
  const drain = async () => {
    while (world.open > 0) await turn();
  };
  return { world, backlog, send, turn, offer, drain };
}

test('at three times its capacity it sheds, keeps turns and waits short, works on, and recovers', async () => {
  const { world, offer, drain } = simulate();
  await offer(600, 15_000);
  // Until the grace period is over, the gateway accepts two seconds of extra work each second.
  expect(world.longestWait).toBeLessThan(6000);
  world.longestWait = 0;
  await offer(600, 15_000);
  expect(world.longestWait).toBeLessThan(2000);
  expect(world.longestTurn).toBeLessThan(200);
  expect(world.started.length).toBeGreaterThan(0.9 * 200 * 30);
  expect(world.shed).toBeGreaterThan(0.6 * 600 * 30);
  await drain();
  world.shed = 0;
  await offer(150, 3000);
  expect(world.shed).toBe(0);
  expect(world.started).toEqual(world.started.toSorted((a, b) => a - b));
});

test('a delay of zero never sheds', async () => {
  const { world, offer, drain } = simulate(0);
  await offer(600, 10_000);
  await drain();
  expect(world.longestWait).toBeGreaterThan(10_000);
  expect(world.shed).toBe(0);
});

test.each([
  ['a pause', 1200, 0],
  ['a burst', 0, 250],
])('%s sheds nothing', async (_, pause, burst) => {
  const { world, send, offer } = simulate();
  for (let i = 0; i < burst + pause / 10; i++) send();
  world.now += pause;
  await offer(50, 5000);
  expect(world.longestWait).toBeGreaterThan(1000);
  expect(world.shed).toBe(0);
});

test('64 clients that each wait for their response are never shed, however slow the machine is', async () => {
  const { world, send, turn } = simulate();
  const client = () => world.started.length < 2000 && send(client);
  for (let i = 0; i < 64; i++) client();
  for (; world.open > 0; world.now += 1000) await turn();
  expect(world.longestWait).toBeGreaterThan(2000);
  expect(world.shed).toBe(0);
});

test('work waits while connections keep coming, but not for ever', async () => {
  const { world, backlog, send, turn } = simulate();
  let turns = 0;
  for (send(); world.open > 0; turns++) {
    backlog.connected();
    await turn();
  }
  expect(turns).toBe(100);
});

test('a saturated worker waits for the next handover, and does not wait again soon after waiting in vain', async () => {
  const { world, backlog, send, turn } = simulate();
  const turnsUntilStart = async (connectsEvery: number) => {
    let turns = 0;
    for (send(); world.open > 0; turns++) {
      if (turns % connectsEvery === 0) backlog.connected(true);
      await turn();
    }
    return turns;
  };
  expect([await turnsUntilStart(3), await turnsUntilStart(1000), await turnsUntilStart(1000)]).toEqual([100, 20, 2]);
});
