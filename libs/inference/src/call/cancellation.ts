import { GatewayError, type AttemptRecord } from '@sluice/core';

/** The one thing that a call is waiting for: its body, a queue, a back-off or an attempt. */
export interface Step {
  /** Makes the step reject with `error`. */
  abort(error: GatewayError): void;
  /** Lets the step check timeouts of its own. */
  tick?(now: number): void;
  /** If the step is an attempt, returns the record that it would have if it ended with `error` now. */
  recordSoFar?(error: GatewayError, now: number): AttemptRecord | undefined;
}

/**
 * Aborts a call for a disconnect, a deadline or a shutdown. A call waits for one step at a time, so aborting only has
 * to reject that step, and the call's ordinary error path does the rest. This class is much cheaper than an
 * `AbortSignal`.
 */
export class Cancellation {
  private abortedWith: GatewayError | undefined = undefined;
  private current: Step | undefined = undefined;
  private racers: Set<(error: GatewayError) => void> | undefined = undefined;
  private isClosed = false;

  /** Why the call was aborted, if it was. */
  get reason(): GatewayError | undefined {
    return this.abortedWith;
  }

  get step(): Step | undefined {
    return this.current;
  }

  /** Makes `step` the one that an abort rejects, and returns it. */
  enter<T extends Step>(step: T): T {
    return (this.current = step);
  }

  throwIfAborted(): void {
    if (this.abortedWith !== undefined) throw this.abortedWith;
  }

  /** Only the first abort counts, and none counts after `close`. */
  abort(error: GatewayError): void {
    if (this.abortedWith !== undefined || this.isClosed) return;
    this.abortedWith = error;
    this.current?.abort(error);
    this.racers?.forEach((reject) => reject(error));
  }

  /**
   * Settles as `work` does, but rejects as soon as the call is aborted. Unlike a step, `work` may run during an
   * attempt.
   */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const racers = (this.racers ??= new Set()).add(reject);
      work
        .then(resolve, reject)
        .finally(() => racers.delete(reject))
        .catch(reject);
      if (this.abortedWith !== undefined) reject(this.abortedWith);
    });
  }

  /** Waits for `ms` as a step. */
  sleep(ms: number): Promise<void> {
    return new Promise<void>((resolve, reject) => {
      this.throwIfAborted();
      const timer = setTimeout(resolve, ms);
      this.enter({ abort: (error) => (clearTimeout(timer), reject(error)) });
    });
  }

  close(): void {
    this.isClosed = true;
    this.current = undefined;
  }
}
