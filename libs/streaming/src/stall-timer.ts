import { GatewayError, formatDuration } from '@sluice/core';

/** Measures how long a counter has stayed the same, so that the counted events need not read the clock. */
export class StallTimer {
  private count = -1;
  private since = 0;

  /** Returns the time since the first call that saw this count. */
  stalledFor(count: number, now: number): number {
    if (count !== this.count) {
      this.count = count;
      this.since = now;
    }
    return now - this.since;
  }

  reset(): void {
    this.count = -1;
  }
}

export function idleTimeoutError(ms: number, sent = 'nothing'): GatewayError {
  const message = `The provider sent ${sent} for ${formatDuration(ms)}.`;
  return new GatewayError({ kind: 'timeout', status: 504, code: 'stream_idle_timeout', message });
}
