import { Permits } from './permits';

let events: string[];

beforeEach(() => {
  jest.useFakeTimers();
  events = [];
});
afterEach(() => jest.useRealTimers());

const acquire = (permits: Permits, name: string, timeoutMs = 1000) =>
  void permits.acquire(timeoutMs).then(
    () => events.push(name),
    (error) => events.push(`${name} ${error.fault}`),
  );

test('requests beyond the number of permits wait, and are served in order', async () => {
  const permits = new Permits(2);
  for (const name of 'abcd') acquire(permits, name);
  await jest.advanceTimersByTimeAsync(0);
  expect(events).toEqual(['a', 'b']);
  permits.release();
  acquire(permits, 'e');
  permits.release();
  await jest.advanceTimersByTimeAsync(0);
  expect(events).toEqual(['a', 'b', 'c', 'd']);
  expect(jest.getTimerCount()).toBe(1);
});

test('a wait that times out is reported as slow, and takes no permit afterwards', async () => {
  const permits = new Permits(1);
  acquire(permits, 'a');
  acquire(permits, 'b', 500);
  await jest.advanceTimersByTimeAsync(499);
  expect(events).toEqual(['a']);
  await jest.advanceTimersByTimeAsync(1);
  permits.release();
  acquire(permits, 'c');
  await jest.advanceTimersByTimeAsync(0);
  expect(events).toEqual(['a', 'b slow', 'c']);
});
