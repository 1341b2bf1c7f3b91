import { Gateway, refusal } from '../support/gateway';
import { Upstream, answer, hang, status, type Reply } from '../support/upstream';
import { eventually } from '../support/wait';

const TEAMS = { flood: {}, quiet: {}, heavy: { weight: 3 } };
const as = (team: keyof typeof TEAMS, signal?: AbortSignal) => ({
  signal,
  headers: { authorization: `Bearer sk-${team}-0123456789abcdef` },
});

let upstream: Upstream;
beforeAll(async () => (upstream = await Upstream.start()));

function start(env: Record<string, string> = {}) {
  const on = (provider: string, quota?: object) => ({ provider, model: '*', quota });
  const keys = Object.keys(TEAMS).map((team) => [team, { key: `sk-${team}-0123456789abcdef`, team }]);
  const models = {
    'one/*': { targets: [on('a', { max_concurrent: 1 })] },
    'two/*': { targets: [on('a', { max_concurrent: 1 }), on('b', { max_concurrent: 1 })] },
    'spill/*': { targets: [on('a', { max_concurrent: 1 })], fallbacks: ['b/*'], max_attempts: 1 },
    'paced/*': { targets: [on('a', { rpm: 600 })] },
    'tokens/*': { targets: [on('a', { tpm: 1000 })] },
    'b/*': { targets: [on('b')] },
  };
  return Gateway.start({
    config: { providers: upstream.config.providers, models, teams: TEAMS, keys: Object.fromEntries(keys) },
    env,
  });
}

/** A provider that answers each call only when the test lets it. */
function held() {
  const waiting: (() => unknown)[] = [];
  const hold: Reply = (response, call) => waiting.push(() => answer(response, call));
  const lane = upstream.lane(hold);
  return {
    ...lane,
    release: async () => (await eventually(() => expect(waiting.length).toBeGreaterThan(0)), waiting.shift()!()),
  };
}

const queued = (gateway: Gateway, count: number) =>
  eventually(async () => expect(await gateway.metric('sluice_queued_requests')).toBe(count));
const times = <T>(count: number, make: () => T) => Array.from({ length: count }, make);

test('teams take turns by weight, however many requests each has waiting', async () => {
  const gateway = await start();
  const lane = held();
  const send = (team: keyof typeof TEAMS, count: number) =>
    times(count, () => gateway.chat(`one/${lane.model}`, { user: team }, as(team)));
  const replies = send('flood', 21);
  await queued(gateway, 20);
  replies.push(...send('quiet', 4), ...send('heavy', 12));
  await queued(gateway, 36);
  for (let i = 0; i < 37; i++) await lane.release();
  expect((await Promise.all(replies)).every(({ ok }) => ok)).toBe(true);
  const early = lane.calls.slice(1, 16).map(({ body }) => body.user);
  expect(['flood', 'quiet', 'heavy'].map((team) => early.filter((user) => user === team).length)).toEqual([3, 3, 9]);
  await gateway.expectIdle();
});

test('while one team floods a shared quota, another within its share is never refused', async () => {
  const gateway = await start({ SLUICE_MAX_QUEUED: '50', SLUICE_QUEUE_TIMEOUT: '4s' });
  const lane = upstream.lane();
  const send = () => gateway.chat(`paced/${lane.model}`, {}, as('flood'));
  const flood = times(400, send);
  // The queue drains, so it is full only while the flood goes on.
  await eventually(async () => {
    flood.push(...times(5, send));
    expect(await gateway.metric('sluice_queued_requests')).toBe(50);
  });
  const quiet = [];
  for (let i = 0; i < 10; i++) quiet.push((await gateway.chat(`paced/${lane.model}`, {}, as('quiet'))).status);
  const codes = new Set(
    await Promise.all(flood.map(async (pending) => ((await pending).ok ? 'ok' : (await refusal(pending)).code))),
  );
  expect(quiet).toEqual(Array(10).fill(200));
  // On a busy machine the gateway may also shed some of the flood.
  expect([...codes].filter((code) => code !== 'overloaded').sort()).toEqual(['ok', 'queue_full', 'queue_timeout']);
  await gateway.expectIdle();
});

test('a request takes any target with room, then a fallback, and waits only if there is none', async () => {
  const gateway = await start();
  const lane = held();
  const replies = times(3, () => gateway.chat(`two/${lane.model}`));
  await queued(gateway, 1);
  await eventually(() => expect([...lane.order()].sort()).toEqual(['a', 'b']));
  for (let i = 0; i < 3; i++) await lane.release();
  expect((await Promise.all(replies)).map(({ headers }) => headers.get('x-sluice-attempts'))).toEqual(['1', '1', '1']);

  const spill = upstream.lane({ a: hang });
  void gateway.chat(`spill/${spill.model}`).catch(() => undefined);
  await eventually(() => expect(spill.calls).toHaveLength(1));
  expect([(await gateway.chat(`spill/${spill.model}`)).status, spill.order()]).toEqual([200, 'ab']);
});

test('one that leaves the queue is never sent, and a failure frees its slot', async () => {
  const gateway = await start();
  const lane = held();
  const first = gateway.chat(`one/${lane.model}`);
  await eventually(() => expect(lane.calls).toHaveLength(1));
  const controller = new AbortController();
  const left = gateway.chat(`one/${lane.model}`, {}, as('quiet', controller.signal)).catch(() => undefined);
  await queued(gateway, 1);
  controller.abort();
  await Promise.all([left, queued(gateway, 0), lane.release()]);
  expect([(await first).status, lane.calls.length]).toEqual([200, 1]);

  const { model } = upstream.lane(status(400));
  expect((await Promise.all(times(5, () => gateway.chat(`one/${model}`)))).map((reply) => reply.status)).toEqual(
    Array(5).fill(400),
  );
});

test('a stream that waits too long gets a real 429, and a shutdown ends those that wait', async () => {
  const gateway = await start({ SLUICE_QUEUE_TIMEOUT: '1500ms', SLUICE_DRAIN_TIMEOUT: '0' });
  const lane = upstream.lane(hang);
  const first = gateway.chat(`one/${lane.model}`);
  await eventually(() => expect(lane.calls).toHaveLength(1));
  const late = await gateway.chat(`one/${lane.model}`, { stream: true });
  expect([late.headers.get('retry-after'), await refusal(late)]).toMatchObject([
    '5',
    { status: 429, code: 'queue_timeout' },
  ]);
  const waiting = gateway.chat(`one/${lane.model}`);
  await queued(gateway, 1);
  gateway.child.kill('SIGTERM');
  expect([(await first).status, (await waiting).status, await gateway.exited, lane.calls.length]).toEqual([
    503, 503, 0, 1,
  ]);
});

test('a quota of tokens is charged for what was used, and not for the cap', async () => {
  const gateway = await start({ SLUICE_QUEUE_TIMEOUT: '0' });
  const { model } = upstream.lane();
  for (let i = 0; i < 5; i++) expect((await gateway.chat(`tokens/${model}`, { max_tokens: 900 })).status).toBe(200);
  const lane = upstream.lane(hang);
  void gateway.chat(`tokens/${lane.model}`, { max_tokens: 900 }).catch(() => undefined);
  await eventually(() => expect(lane.calls).toHaveLength(1));
  expect((await gateway.chat(`tokens/${lane.model}`)).status).toBe(429);
});
