import { performance } from 'node:perf_hooks';
import type { Clock } from '@sluice/core';

export interface Watched {
  /** The item's index in the watchdog's list, or -1 if it is not watched. Only the watchdog writes this field. */
  watchIndex: number;
  /** Acts on any deadline that has passed by `now`, which comes from the watchdog's clock. */
  tick(now: number): void;
}

const TICK_MS = 50;

/**
 * The watchdog checks the deadlines of all open requests from a single timer. Requests and events then need no
 * timers of their own, but a deadline can be noticed up to two ticks late.
 */
export class Watchdog<T extends Watched> {
  readonly watched: T[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly clock: Clock = performance) {}

  watch(item: T): void {
    item.watchIndex = this.watched.push(item) - 1;
    this.timer ??= setInterval(() => this.sweep(), TICK_MS).unref();
  }

  unwatch(item: T): void {
    if (item.watchIndex === -1) return;
    const last = this.watched.pop() as T;
    if (last !== item) {
      this.watched[item.watchIndex] = last;
      last.watchIndex = item.watchIndex;
    }
    item.watchIndex = -1;
  }

  private sweep(): void {
    if (this.watched.length === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
    }
    const now = this.clock.now();
    // The loop runs backwards, because a tick may unwatch its item, which moves the last one into its place.
    for (let i = this.watched.length - 1; i >= 0; i--) this.watched[i]?.tick(now);
  }
}
