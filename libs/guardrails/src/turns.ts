import { performance } from 'node:perf_hooks';

/** How long one request's guardrails may run before the event loop gets a turn. */
const SLICE_MS = 2;

const waiting: (() => void)[] = [];

/** Shares the event loop. However many long texts are being read, each turn of the loop carries one slice of one of them. */
export class Turns {
  private since = performance.now();

  /** Call between steps. It gives a promise only when this reader has had its share. */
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
