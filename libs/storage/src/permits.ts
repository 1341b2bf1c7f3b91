import { formatDuration } from '@sluice/core';
import { DriverError } from './drivers/driver';

/** A semaphore that limits how many database connections are in use at once. Waiters are served in order. */
export class Permits {
  private readonly waiting = new Set<() => void>();

  constructor(private available: number) {}

  /** A timeout means only that the connections are busy. If the database is down, their own deadlines report it. */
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
