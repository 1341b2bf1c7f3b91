import { earliestNewEnd, feedPosition } from './feed-position';

const at = (now: number, storedUntil?: number, runningStoredUntil = Infinity) =>
  feedPosition({ storedUntil, runningStoredUntil, isBehind: false }, now);

test('a feed resumes from what the slowest replica had stored', () => {
  expect(earliestNewEnd(at(50_000), at(52_000))).toBe(48_000);
  expect(earliestNewEnd(at(50_000, 47_000, 47_000), at(52_000, 49_000, 49_000))).toBe(45_000);
});

test('a silent replica does not hold a feed back, and its requests are fetched when it returns', () => {
  expect(earliestNewEnd(at(50_000, 10_000), at(52_000, 10_000))).toBe(48_000);
  expect(earliestNewEnd(at(52_000, 10_000), at(54_000, 53_000, 53_000))).toBe(8000);
});
