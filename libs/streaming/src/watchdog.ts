import { performance } from 'node:perf_hooks';
import type { Clock } from '@sluice/core';

export interface Watched {
  /** Its place in the watchdog's list, or -1. Only the watchdog writes it. */
  watchIndex: number;
  /** Acts on whatever deadline has passed. `now` is `performance.now()`. */
  tick(now: number): void;
}

const TICK_MS = 50;

/**
 * One timer for the deadlines of all open requests. Requests and events then set no timers of their
 * own, at the price of a deadline being noticed up to two ticks late.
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
    // Backwards, because a tick may unwatch its item, which moves the last one into its place.
    for (let i = this.watched.length - 1; i >= 0; i--) this.watched[i]?.tick(now);
  }
}
