import { Logger } from '@nestjs/common';
import { TargetHealth, TargetHealthSet } from './target-health';

const SETTINGS = { breakerFailures: 1, breakerCooldown: 5000 };

beforeAll(() => Logger.overrideLogger(false));

test('a shorter Retry-After does not shorten a cooldown', () => {
  const health = new TargetHealth('provider', 'model');
  health.startCooldown(0, 4000, true);
  health.startCooldown(1000, 500, true);
  expect([1000, 4000].map((now) => health.waitMs(now))).toEqual([3000, 0]);
});

test('a target waits for the later of its Retry-After and its breaker', () => {
  const health = new TargetHealth('provider', 'model');
  health.breaker.fail(0, false, SETTINGS);
  health.startCooldown(0, 2000, false);
  expect(health.waitMs(0)).toBe(5000);
  health.startCooldown(0, 8000, false);
  expect(health.waitMs(0)).toBe(8000);
});

describe('a wildcard target', () => {
  test('has a separate cooldown for each model', () => {
    const set = new TargetHealthSet('provider', '*');
    set.of('one').startCooldown(0, 40_000, true);
    expect([set.of('one').waitMs(0), set.of('two').waitMs(0)]).toEqual([40_000, 0]);
  });

  test('reports the worst of its models, and the sum of their requests', () => {
    const set = new TargetHealthSet('provider', '*');
    const [one, two] = [set.of('one'), set.of('two')];
    [one.inFlight, two.inFlight] = [2, 3];
    one.observeLatency(true, 100);
    two.observeLatency(true, 700);
    two.breaker.fail(0, false, SETTINGS);
    expect(set.status(0)).toMatchObject({ breaker: 'open', inFlight: 5, streamLatency: 700 });
    expect(set.status(5000).breaker).toBe('half-open');
  });

  test('remembers a thousand models, and keeps one that is in use through a flood of others', () => {
    const set = new TargetHealthSet('provider', '*');
    const used = set.of('used');
    for (let i = 0; i < 3000; i++) set.of(i % 500 === 0 ? 'used' : `wrong-${i}`);
    expect(set.byModel.size).toBe(1000);
    expect(set.of('used')).toBe(used);
  });
});
