import { Latencies } from '@sluice/ledger';
import type { TimedTotals } from './series.dto';
import type { Totals } from './usage.dto';

export interface TimedStep {
  readonly requests: number;
  /** Absent if the step's latencies are not known. */
  readonly latencies: Latencies | undefined;
}

export function percentiles(steps: readonly TimedStep[]): Omit<TimedTotals, keyof Totals> {
  const all = new Latencies();
  let untimed = 0;
  for (const { requests, latencies } of steps) {
    if (latencies === undefined) untimed += requests;
    else all.merge(latencies);
  }
  return {
    timed_requests: all.durations.total,
    untimed_requests: untimed,
    latency_p50_ms: all.durations.percentile(50),
    latency_p95_ms: all.durations.percentile(95),
    first_token_p50_ms: all.firstTokens.percentile(50),
    first_token_p95_ms: all.firstTokens.percentile(95),
  };
}
