import { withDeadline } from './deadline';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const resolvesAfter = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms, 'rows'));

test('work that ends in time gives its own result or error, and leaves no timer', async () => {
  const error = new Error('The statement failed.');
  await expect(withDeadline(Promise.resolve('rows'), 1000)).resolves.toBe('rows');
  await expect(withDeadline(Promise.reject(error), 1000)).rejects.toBe(error);
  expect(jest.getTimerCount()).toBe(0);
});

test.each([
  [1499, 'rows'],
  [1510, 'outage'],
])('with a timeout of 1000 ms and 500 ms of grace, work that takes %d ms gives %s', async (ms, expected) => {
  const outcome = withDeadline(resolvesAfter(ms), 1000, 500).catch((error) => error.fault);
  await jest.advanceTimersByTimeAsync(2000);
  expect(await outcome).toBe(expected);
});

test('a reply that is read in the same event-loop iteration as the deadline is not an outage', async () => {
  let reply!: (rows: string) => void;
  const outcome = withDeadline(new Promise((resolve) => (reply = resolve)), 1000);
  setTimeout(reply, 1000, 'rows');
  await jest.advanceTimersByTimeAsync(2000);
  expect(await outcome).toBe('rows');
});
