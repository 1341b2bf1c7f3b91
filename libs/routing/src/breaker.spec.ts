import { Breaker, type BreakerSettings } from './breaker';

const SETTINGS: BreakerSettings = { breakerFailures: 3, breakerCooldown: 5000 };

/** Returns a breaker that has seen this many failures at time zero, and the changes that it has reported. */
function afterFailures(count: number, settings = SETTINGS) {
  const changes: string[] = [];
  const breaker = new Breaker((state) => changes.push(state));
  for (let i = 0; i < count; i++) breaker.fail(0, false, settings);
  return { breaker, changes };
}

test('a breaker opens at the configured number of failures, and not before', () => {
  expect([2, 3].map((count) => afterFailures(count).breaker.state(0))).toEqual(['closed', 'open']);
});

test('a success resets the count of failures', () => {
  const { breaker } = afterFailures(2);
  breaker.succeed(false);
  breaker.fail(0, false, SETTINGS);
  breaker.fail(0, false, SETTINGS);
  expect(breaker.state(0)).toBe('closed');
});

test('a closed breaker admits requests at once, and none is a probe', () => {
  const { breaker } = afterFailures(2);
  expect([breaker.waitMs(0), breaker.admit(0, SETTINGS)]).toEqual([0, false]);
});

test('an open breaker becomes half-open exactly when its cooldown ends', () => {
  const { breaker } = afterFailures(3);
  expect([0, 4999, 5000].map((now) => [breaker.state(now), breaker.waitMs(now)])).toEqual([
    ['open', 5000],
    ['open', 1],
    ['half-open', 0],
  ]);
});

test('a probe keeps other requests out until it ends, or for one cooldown', () => {
  const { breaker } = afterFailures(3);
  expect(breaker.admit(5000, SETTINGS)).toBe(true);
  expect([5000, 9999, 10_000].map((now) => breaker.waitMs(now))).toEqual([1000, 1000, 0]);
  breaker.endProbe();
  expect(breaker.waitMs(5000)).toBe(0);
});

test('a failed probe starts a new cooldown, and only opening and closing are reported', () => {
  const { breaker, changes } = afterFailures(3);
  breaker.fail(6000, true, SETTINGS);
  expect(breaker.waitMs(6000)).toBe(5000);
  breaker.succeed(true);
  expect([breaker.state(6000), changes]).toEqual(['closed', ['open', 'closed']]);
});

test('requests that are not probes neither close an open breaker nor extend its cooldown', () => {
  const { breaker } = afterFailures(3);
  breaker.succeed(false);
  breaker.fail(4000, false, SETTINGS);
  expect(breaker.waitMs(4000)).toBe(1000);
});

test('a threshold of zero never opens a breaker, and closes one that was open before a reload', () => {
  const disabled = { ...SETTINGS, breakerFailures: 0 };
  expect(afterFailures(100, disabled).changes).toEqual([]);
  const { breaker } = afterFailures(3);
  breaker.fail(0, false, disabled);
  expect(breaker.state(0)).toBe('closed');
});
