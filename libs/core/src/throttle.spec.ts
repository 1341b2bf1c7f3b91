import { Throttle } from './throttle';

afterEach(() => jest.useRealTimers());

test('a throttle allows the first call, and refused calls do not delay the next', () => {
  jest.useFakeTimers({ now: 0 });
  const throttle = new Throttle(1000);
  const results = [0, 999, 1, 1, 998, 1].map((ms) => (jest.advanceTimersByTime(ms), throttle.allow()));
  expect(results).toEqual([true, false, true, false, false, true]);
});
