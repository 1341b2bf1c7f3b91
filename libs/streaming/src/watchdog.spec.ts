import { Watchdog, type Watched } from './watchdog';

const TICK_MS = 50;

let watchdog: Watchdog<Deadline>;

/** Stands for an open request, which leaves the watchdog when its deadline passes. */
class Deadline implements Watched {
  watchIndex = -1;
  readonly ticks: number[] = [];
  expiredAt: number | undefined = undefined;

  constructor(private readonly at = Infinity) {
    watchdog.watch(this);
  }

  tick(now: number) {
    this.ticks.push(now);
    if (now < this.at) return;
    this.expiredAt = now;
    watchdog.unwatch(this);
  }
}

beforeEach(() => {
  jest.useFakeTimers({ now: 0 });
  watchdog = new Watchdog({ now: () => jest.now() });
});
afterEach(() => jest.useRealTimers());

test('each deadline is noticed at the first tick that is not before it', () => {
  const deadlines = [1, 50, 51, 600_000].map((at) => new Deadline(at));
  jest.advanceTimersByTime(600_000);
  expect(deadlines.map(({ expiredAt }) => expiredAt)).toEqual([50, 50, 100, 600_000]);
});

test('an item that leaves during a sweep causes no other to be missed or ticked twice', () => {
  const deadlines = [0, Infinity, 0, 0, Infinity, 0].map((at) => new Deadline(at));
  jest.advanceTimersByTime(2 * TICK_MS);
  expect(deadlines.map(({ ticks }) => ticks)).toEqual([[50], [50, 100], [50], [50], [50, 100], [50]]);
});

test('an unwatched item gets no more ticks, and unwatching it again removes no other', () => {
  const [first, second, third] = [new Deadline(), new Deadline(), new Deadline()];
  watchdog.unwatch(first);
  watchdog.unwatch(first);
  watchdog.unwatch(third);
  jest.advanceTimersByTime(TICK_MS);
  expect([first.ticks, second.ticks, third.ticks]).toEqual([[], [50], []]);
});

test('all items share one timer, which runs only while something is watched', () => {
  expect(jest.getTimerCount()).toBe(0);
  for (let i = 0; i < 100; i++) new Deadline(0);
  expect(jest.getTimerCount()).toBe(1);
  jest.advanceTimersByTime(2 * TICK_MS);
  expect(jest.getTimerCount()).toBe(0);

  const later = new Deadline(0);
  jest.advanceTimersByTime(TICK_MS);
  expect(later.expiredAt).toBe(150);
});
