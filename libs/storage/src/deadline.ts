import { formatDuration } from '@sluice/core';
import { DriverError } from './drivers/driver';

/** The database is given this much longer than a statement's own limit, so that it is the one to report a timeout. */
export const GRACE_MS = 500;

/** Rejects with an outage if `work` takes longer than `timeoutMs` plus `graceMs`. The work itself is not stopped. */
export function withDeadline<T>(work: Promise<T>, timeoutMs: number, graceMs = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = (): void => reject(new DriverError('outage', `it did not answer within ${formatDuration(timeoutMs)}`));
    // If this process was stalled, the reply may be waiting to be read. `setImmediate` lets it be read first.
    const timer = setTimeout(() => setImmediate(late), timeoutMs + graceMs);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
