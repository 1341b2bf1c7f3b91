import { formatDuration } from '@sluice/core';
import { DriverError } from './drivers/driver';

/** A number of database connections that may be in use at once. Those who wait for one are served in order. */
export class Permits {
  private readonly waiting = new Set<() => void>();

  constructor(private available: number) {}

  /** Running out of time says only that others are busy: if the database is down, their own deadlines will say so. */
  acquire(timeoutMs: number): Promise<void> {
    if (this.available > 0) return Promise.resolve(void this.available--);
    return new Promise((resolve, reject) => {
      const grant = (): void => (clearTimeout(timer), resolve());
      const timer = setTimeout(() => {
        this.waiting.delete(grant);
        reject(new DriverError('slow', `no connection was free within ${formatDuration(timeoutMs)}`));
      }, timeoutMs);
      this.waiting.add(grant);
    });
  }

  release(): void {
    const [next] = this.waiting;
    if (next === undefined) return void this.available++;
    this.waiting.delete(next);
    next();
  }
}
