import { performance } from 'node:perf_hooks';

/** How long one request's guardrails may run before they yield to the event loop. */
const SLICE_MS = 2;

const waiting: (() => void)[] = [];

/**
 * Makes long scans yield to the event loop. However many scans are running, each event-loop iteration resumes only one
 * of them.
 */
export class TimeSlicer {
  private since = performance.now();

  /** Call between steps. Returns a promise only when this scan has used up its time slice. */
  pause(): Promise<void> | undefined {
    if (performance.now() - this.since < SLICE_MS) return undefined;
    return new Promise<void>((resolve) => {
      if (waiting.push(resolve) === 1) setImmediate(wakeNext);
    }).then(() => void (this.since = performance.now()));
  }
}

function wakeNext(): void {
  waiting.shift()?.();
  if (waiting.length > 0) setImmediate(wakeNext);
}
