import { invalidRequest } from '@sluice/core';
import { Cancellation } from './cancellation';

const [FIRST, SECOND] = [invalidRequest('first', 'First.'), invalidRequest('second', 'Second.')];
const never = new Promise<never>(() => undefined);

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('an abort reaches only the current step, and only once', () => {
  const cancellation = new Cancellation();
  const earlier = cancellation.enter({ abort: jest.fn() });
  const current = cancellation.enter({ abort: jest.fn() });
  cancellation.abort(FIRST);
  cancellation.abort(SECOND);
  expect([earlier.abort.mock.calls, current.abort.mock.calls]).toEqual([[], [[FIRST]]]);
  expect(() => cancellation.throwIfAborted()).toThrow(FIRST);
});

test('an abort rejects the work that is raced beside the step, and any that is raced later', async () => {
  const cancellation = new Cancellation();
  await expect(cancellation.race(Promise.resolve(7))).resolves.toBe(7);
  const raced = cancellation.race(never);
  cancellation.abort(FIRST);
  await expect(raced).rejects.toBe(FIRST);
  await expect(cancellation.race(never)).rejects.toBe(FIRST);
});

test('a sleep ends at its time', async () => {
  const ended = jest.fn();
  void new Cancellation().sleep(5000).then(ended);
  await jest.advanceTimersByTimeAsync(4999);
  expect(ended).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(1);
  expect(ended).toHaveBeenCalled();
});

test('an abort ends a sleep and leaves no timer behind', async () => {
  const cancellation = new Cancellation();
  const sleep = cancellation.sleep(5000);
  cancellation.abort(FIRST);
  await expect(sleep).rejects.toBe(FIRST);
  await expect(cancellation.sleep(5000)).rejects.toBe(FIRST);
  expect(jest.getTimerCount()).toBe(0);
});

test('a call that has finished cannot be aborted', () => {
  const cancellation = new Cancellation();
  cancellation.close();
  cancellation.abort(FIRST);
  expect(cancellation.reason).toBeUndefined();
});
