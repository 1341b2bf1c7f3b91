import { Logger } from '@nestjs/common';
import { GatewayError, type FailureKind, type GatewayErrorFields } from '@sluice/core';
import { AttemptLoop } from './attempt-loop';
import type { Lease } from './lease';
import { ModelTable } from './model-table';
import type { QuotaQueue, RequestScope } from './request-scope';

const COOLDOWN_MS = 1500;

/** What a provider does with one attempt. The attempt succeeds unless the reply throws. */
type Reply = (lease: Lease) => unknown;

const ok: Reply = () => undefined;
const errorOf = (kind: FailureKind, more: Partial<GatewayErrorFields> = {}) =>
  new GatewayError({ kind, status: 502, code: kind, message: `A failure of the kind ${kind}.`, ...more });
const fails =
  (kind: FailureKind = 'provider', more: Partial<GatewayErrorFields> = {}): Reply =>
  () =>
    Promise.reject(errorOf(kind, more));
const limited = (retryAfterMs?: number) => fails('rate_limit', { status: 429, retryAfterMs });

/** Gives each reply in turn, and the last from then on. */
function inTurn(...replies: Reply[]): Reply {
  let calls = 0;
  return (lease) => replies[Math.min(calls++, replies.length - 1)]!(lease);
}

/** A reply that succeeds when the test releases it. */
function held() {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  return { release, reply: () => released };
}

/** Each letter of `providers` is one target. */
const model = (name: string, providers: string, more: object = {}): any => ({
  name,
  aliases: [],
  strategy: 'ordered',
  maxAttempts: 3,
  fallbacks: [],
  contextOverflowFallbacks: [],
  contentFilterFallbacks: [],
  targets: [...providers].map((id) => ({ provider: { name: id, fingerprint: id }, model: 'm', weight: 1, tier: 0 })),
  ...more,
});

const MODELS = [
  ...[...'abcde'].map((name) => model(name, name)),
  model('once', 'a', { maxAttempts: 1 }),
  model('pair', 'ab'),
  model('four', 'abcd', { fallbacks: ['e'] }),
  model('spare', 'a', { fallbacks: ['b'] }),
  model('ring1', 'a', { fallbacks: ['ring2', 'c'] }),
  model('ring2', 'b', { fallbacks: ['ring1', 'd'] }),
  model('special', 'ae', { fallbacks: ['b'], contextOverflowFallbacks: ['c'], contentFilterFallbacks: ['d'] }),
  model('timed', 'a', { firstTokenTimeout: 400, answerTimeout: 9000 }),
  model('cheapest', 'abc', { strategy: 'lowest-cost' }),
  model('weighted', 'abc', { strategy: 'weighted' }),
  model('tiers', '', { targets: model('', 'abc').targets.map((t: object, i: number) => ({ ...t, tier: 2 - i })) }),
];

/** Runs requests through real models, health and breakers. Time moves only when the loop waits or a test says so. */
class Rig {
  time = 1_000_000;
  /** The provider of every attempt so far, one letter for each. */
  order = '';
  readonly waits: number[] = [];
  readonly skips: string[] = [];
  readonly table = new ModelTable(MODELS);
  quotaQueue: QuotaQueue = { queue: (targets) => Promise.resolve(targets[0]!) };

  /** `replies` is one reply for every provider, or one for each by name. The other providers succeed. */
  constructor(private readonly replies: Reply | Record<string, Reply> = ok) {}

  now() {
    return this.time;
  }

  /** Resolves to the name of the provider that served the request. */
  ask(name: string, overrides: Partial<RequestScope> = {}) {
    const scope: RequestScope = {
      settings: { breakerFailures: 3, breakerCooldown: COOLDOWN_MS },
      stream: false,
      isUnmetered: false,
      affinity: { key: undefined, issuer: undefined },
      committed: false,
      aborted: undefined,
      deadline: Infinity,
      expectedCost: () => undefined,
      wait: (ms) => Promise.resolve(void (this.waits.push(ms), (this.time += ms))),
      skipped: ({ config }, reason) => this.skips.push(`${config.provider.name} ${reason}`),
      ...overrides,
    };
    return new AttemptLoop(this.table.find(name)!, scope, this.attempt, this.quotaQueue, this).run();
  }

  /** Resolves to the status that the client would get. */
  status(name: string, overrides?: Partial<RequestScope>) {
    return this.ask(name, overrides).then(
      () => 200,
      (error: GatewayError) => error.status,
    );
  }

  health(provider: string) {
    return this.table.find(provider)!.targets[0]!.health;
  }

  private readonly attempt = async (lease: Lease) => {
    const { name } = lease.target.config.provider;
    this.order += name;
    await (typeof this.replies === 'function' ? this.replies : (this.replies[name] ?? ok))(lease);
    lease.recordFirstContent(this.time);
    return name;
  };
}

let warnings: string[];
beforeEach(() => {
  warnings = [];
  jest.spyOn(Logger.prototype, 'warn').mockImplementation((message) => warnings.push(message));
});
afterEach(() => jest.restoreAllMocks());

describe('the order of attempts', () => {
  test.each([
    ['a', /^aaa$/],
    ['once', /^a$/],
    ['pair', /^ab[ab]$/],
    ['spare', /^ab[ab]$/],
    ['four', /^abce$/],
    ['ring1', /^abcd$/],
    ['tiers', /^cba$/],
  ])('when every target fails, the model %s tries %s', async (name, expected) => {
    const rig = new Rig(fails());
    await expect(rig.ask(name)).rejects.toMatchObject({ kind: 'provider' });
    expect(rig.order).toMatch(expected);
    expect([...'abcde'].map((provider) => rig.health(provider).inFlight)).toEqual([0, 0, 0, 0, 0]);
  });

  test('another target is tried without a wait', async () => {
    const rig = new Rig({ a: fails() });
    expect([await rig.ask('pair'), await rig.ask('spare')]).toEqual(['b', 'b']);
    expect(rig.waits).toEqual([]);
  });

  test('a target for which no attempt is left is reported as skipped', async () => {
    const rig = new Rig(fails());
    await rig.status('four');
    expect(rig.skips).toEqual(['d attempts_spent']);
  });

  test.each<FailureKind>(['request', 'gateway', 'cancelled'])('a %s error ends the request', async (kind) => {
    const rig = new Rig(fails(kind));
    await expect(rig.ask('four')).rejects.toMatchObject({ kind });
    expect(rig.order).toBe('a');
  });

  test('an unexpected exception ends the request as an internal error', async () => {
    const cause = new TypeError('A bug.');
    const rig = new Rig(() => Promise.reject(cause));
    await expect(rig.ask('pair')).rejects.toMatchObject({ status: 500, code: 'internal_error', cause });
    expect(rig.order).toBe('a');
  });

  test('a request that has been aborted makes no attempt', async () => {
    const [rig, aborted] = [new Rig(), errorOf('cancelled')];
    await expect(rig.ask('a', { aborted })).rejects.toBe(aborted);
    expect(rig.order).toBe('');
  });

  test('nothing follows an attempt whose content has reached the client', async () => {
    const rig = new Rig({ a: fails() });
    expect([await rig.status('spare', { committed: true }), rig.order]).toEqual([502, 'a']);
  });

  test.each<FailureKind>(['misconfigured', 'not_found'])(
    'a target that is %s is not retried, and does not hide a transient error',
    async (kind) => {
      const rig = new Rig({ a: limited(), b: fails(kind) });
      expect([await rig.status('spare'), rig.order]).toEqual([429, 'aba']);
    },
  );

  test.each<[FailureKind, string]>([
    ['context_overflow', 'ac'],
    ['content_filter', 'ad'],
    ['provider', 'ae'],
  ])('a %s error takes its own fallbacks', async (kind, expected) => {
    const rig = new Rig({ a: fails(kind) });
    expect([await rig.status('special'), rig.order]).toEqual([200, expected]);
  });

  test('a context overflow with no fallback of its own is not sent to an ordinary one', async () => {
    const rig = new Rig({ a: fails('context_overflow') });
    await expect(rig.ask('spare')).rejects.toMatchObject({ kind: 'context_overflow' });
    expect(rig.order).toBe('a');
  });

  test('lowest-cost tries the cheapest target first, and one with no price last', async () => {
    const rig = new Rig(fails());
    const costs: Record<string, number> = { b: 2, c: 1 };
    await rig.status('cheapest', { expectedCost: ({ config }) => costs[config.provider.name] });
    expect(rig.order).toBe('cba');
  });

  test('a conversation stays on one target, unless the strategy is ordered', async () => {
    const rig = new Rig();
    for (let i = 0; i < 20; i++) await rig.ask('weighted', { affinity: { key: 'conversation', issuer: undefined } });
    expect(new Set(rig.order).size).toBe(1);
    const affinity = { key: undefined, issuer: rig.health('b').id };
    expect([await rig.ask('weighted', { affinity }), await rig.ask('pair', { affinity })]).toEqual(['b', 'a']);
  });

  test('an attempt gets the timeout for its kind of response', async () => {
    const timeouts: unknown[] = [];
    const rig = new Rig((lease) => timeouts.push(lease.timeout));
    await rig.ask('timed', { stream: true });
    await rig.ask('timed');
    expect(timeouts).toEqual([400, 9000]);
  });
});

describe('a target that was not called', () => {
  test('uses no attempt', async () => {
    const rig = new Rig({ a: fails('unsuited'), b: fails('unsuited'), c: fails('unsuited') });
    expect(await rig.ask('four')).toBe('d');
    expect(rig.skips).toEqual(['a unsuited', 'b unsuited', 'c unsuited']);
  });

  test("gives the request's error only if no other target has failed", async () => {
    const unsupported = fails('unsuited', { status: 400 });
    expect(await new Rig(unsupported).status('pair')).toBe(400);
    expect(await new Rig({ a: unsupported, b: fails() }).status('pair')).toBe(502);
  });

  test('is queued for if it is at its quota, but only when no other target is left', async () => {
    const rig = new Rig({ a: inTurn(fails('full'), fails('full'), ok) });
    const queue = jest.spyOn(rig.quotaQueue, 'queue');
    expect(await rig.ask('spare')).toBe('b');
    expect(queue).not.toHaveBeenCalled();
    expect(await rig.ask('once')).toBe('a');
    expect(queue).toHaveBeenCalledTimes(1);
    expect(rig.skips).toEqual(['a quota_reached', 'a quota_reached']);
  });

  test("ends the request with the queue's error if no quota frees up", async () => {
    const rig = new Rig(fails('full'));
    rig.quotaQueue = { queue: () => Promise.reject(errorOf('rate_limit', { status: 429 })) };
    expect([await rig.status('pair'), rig.order]).toEqual([429, 'ab']);
  });
});

describe('the back-off', () => {
  test.each([
    [0, [127, 252, 502, 1002, 1252, 1252]],
    [1, [352, 602, 1102, 2102, 2602, 2602]],
  ])('doubles up to a ceiling, and with the random number %d is %j', async (random, expected) => {
    jest.spyOn(Math, 'random').mockReturnValue(random);
    const rig = new Rig(fails());
    Object.assign(rig.table.find('a')!, { config: model('a', 'a', { maxAttempts: 7 }) });
    await rig.status('a');
    expect(rig.waits).toEqual(expected);
  });

  test("is not started if it would end after the request's deadline", async () => {
    const rig = new Rig(fails());
    expect(await rig.status('a', { deadline: rig.time + 100 })).toBe(502);
    expect([rig.order, rig.waits]).toEqual(['a', []]);
  });

  test('ends with no further attempt when the client leaves', async () => {
    const rig = new Rig(limited(1000));
    const departure = errorOf('cancelled');
    await expect(rig.ask('a', { wait: () => Promise.reject(departure) })).rejects.toBe(departure);
    expect(rig.order).toBe('a');
  });
});

describe('Retry-After', () => {
  test('is waited out', async () => {
    const rig = new Rig(inTurn(limited(1000), ok));
    const start = rig.time;
    expect(await rig.status('a')).toBe(200);
    expect(rig.time - start).toBeGreaterThan(1000);
    expect(rig.time - start).toBeLessThanOrEqual(1102);
  });

  test('of five seconds or more goes to the client, and keeps later requests from the provider until it ends', async () => {
    const rig = new Rig(inTurn(limited(5000), ok));
    await expect(rig.ask('a')).rejects.toMatchObject({ status: 429, retryAfterMs: 5000 });
    await expect(rig.ask('a')).rejects.toMatchObject({ status: 429, code: 'rate_limit_exceeded', retryAfterMs: 5000 });
    expect([rig.order, rig.waits]).toEqual(['a', []]);
    rig.time += 5000;
    expect([await rig.ask('a'), rig.waits]).toEqual(['a', []]);
  });

  test('gives later requests a 503 if it came with a failure other than a rate limit', async () => {
    const rig = new Rig(fails('provider', { retryAfterMs: 40_000 }));
    await rig.status('a');
    rig.time += 10_000;
    await expect(rig.ask('a')).rejects.toMatchObject({ status: 503, code: 'no_healthy_target', retryAfterMs: 30_000 });
  });

  test('is not waited out while another target is free', async () => {
    const rig = new Rig({ a: limited(4000) });
    expect([await rig.ask('pair'), await rig.ask('pair')]).toEqual(['b', 'b']);
    expect([rig.order, rig.waits, rig.skips]).toEqual(['abb', [], ['a resting']]);
  });

  test('starts a cooldown of at most five minutes', async () => {
    const rig = new Rig(inTurn(limited(86_400_000), ok));
    await rig.status('a');
    rig.time += 5 * 60_000;
    expect([await rig.ask('a'), rig.waits]).toEqual(['a', []]);
  });

  test('that other requests keep extending is waited for only so many times', async () => {
    const rig = new Rig();
    const extend = () => rig.health('a').startCooldown(rig.time, 1000, true);
    extend();
    const wait = jest.fn((ms: number) => Promise.resolve(((rig.time += ms), extend())));
    expect([await rig.status('a', { wait }), rig.order]).toEqual([429, '']);
    expect(wait).toHaveBeenCalledTimes(3);
  });
});

describe('the circuit breaker', () => {
  test('opens, lets one probe through, opens again on its failure, and closes on its success', async () => {
    const probe = held();
    const rig = new Rig({ a: inTurn(fails(), fails(), fails(), fails(), probe.reply) });
    const ask = () => rig.ask('spare');
    for (let i = 0; i < 5; i++) expect(await ask()).toBe('b');
    expect(rig.order).toBe('abababbb');
    expect(rig.skips).toEqual(['a breaker_open', 'a breaker_open']);
    const refusal = { status: 503, code: 'no_healthy_target', retryAfterMs: COOLDOWN_MS };
    await expect(rig.ask('a')).rejects.toMatchObject(refusal);

    rig.time += COOLDOWN_MS;
    rig.order = '';
    await ask();
    await ask();
    expect(rig.order).toBe('abb');

    rig.time += COOLDOWN_MS;
    const probing = ask();
    expect(await Promise.all([ask(), ask()])).toEqual(['b', 'b']);
    probe.release();
    expect([await probing, await ask()]).toEqual(['a', 'a']);
  });

  test('is logged, is not closed by a straggler, and is not held by a slow probe', async () => {
    const [straggler, probe] = [held(), held()];
    const rig = new Rig(inTurn(straggler.reply, fails(), fails(), fails(), probe.reply, ok));
    const ask = () => rig.status('once');
    const early = ask();
    expect([await ask(), await ask(), await ask()]).toEqual([502, 502, 502]);
    straggler.release();
    expect([await early, await ask()]).toEqual([200, 503]);
    rig.time += COOLDOWN_MS;
    const probing = ask();
    expect([await ask(), rig.order]).toEqual([503, 'aaaaa']);
    rig.time += COOLDOWN_MS;
    expect(await ask()).toBe(200);
    probe.release();
    await probing;
    expect(warnings).toEqual([
      'The breaker of "m" at the provider "a" is now open.',
      'The breaker of "m" at the provider "a" is now closed.',
    ]);
  });

  test('is closed by the first content of a probe, while its stream goes on', async () => {
    const stream = held();
    const streams: Reply = (lease) => (lease.recordFirstContent(rig.time), stream.reply());
    const rig: Rig = new Rig(inTurn(fails(), fails(), fails(), streams, ok));
    for (let i = 0; i < 3; i++) await rig.status('once');
    rig.time += COOLDOWN_MS;
    const probing = rig.ask('once', { stream: true });
    expect(await rig.status('once')).toBe(200);
    stream.release();
    await probing;
  });

  test.each<[string, Reply, string]>([
    ['provider errors', fails('provider'), 'open'],
    ['timeouts', fails('timeout'), 'open'],
    ['a bad provider key', fails('misconfigured'), 'open'],
    ['inconclusive timeouts', fails('timeout', { inconclusive: true }), 'closed'],
    ['rate limits', limited(), 'closed'],
    ['bad requests', fails('request'), 'closed'],
    ['clients that leave', fails('cancelled'), 'closed'],
  ])('after three requests with %s', async (_, reply, state) => {
    const rig = new Rig(reply);
    for (let i = 0; i < 3; i++) await rig.status('once');
    expect(rig.health('a').breaker.state(rig.time)).toBe(state);
  });

  test("is not opened by one request's retries", async () => {
    const rig = new Rig(fails());
    await rig.status('a');
    expect([rig.order, rig.health('a').breaker.state(rig.time)]).toEqual(['aaa', 'closed']);
  });

  test('ignores unmetered requests, and so do cooldowns and latency', async () => {
    const rig = new Rig(fails('provider', { retryAfterMs: 60_000 }));
    for (let i = 0; i < 4; i++) await rig.status('once', { isUnmetered: true });
    expect([rig.order, rig.health('a').waitMs(rig.time), rig.health('a').latency(false)]).toEqual([
      'aaaa',
      0,
      undefined,
    ]);
  });
});

describe("a target's latency", () => {
  test('is a moving average, kept apart for streams', async () => {
    const durations = [100, 200, 30];
    const rig: Rig = new Rig(() => (rig.time += durations.shift()!));
    for (const stream of [false, false, true]) await rig.ask('a', { stream });
    expect([rig.health('a').latency(false), rig.health('a').latency(true)]).toEqual([130, 30]);
  });

  test('counts a quick failure as slow', async () => {
    const rig = new Rig(fails());
    await rig.status('once');
    expect(rig.health('a').latency(false)).toBe(10_000);
  });
});
