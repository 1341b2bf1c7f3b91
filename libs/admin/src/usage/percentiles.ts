import type { Timing } from '@sluice/usage';
import type { TimedTotals } from './series.dto';
import type { Totals } from './usage.dto';

export interface Sample {
  readonly timings: readonly Timing[];
  /** How many requests they stand for. */
  readonly of: number;
}

export function percentiles(samples: readonly Sample[]): Omit<TimedTotals, keyof Totals> {
  const [latency, firstToken] = [ranked(samples, 'duration_ms'), ranked(samples, 'first_token_ms')];
  return {
    timed_requests: samples.reduce((sum, { timings }) => sum + timings.length, 0),
    latency_p50_ms: latency(0.5),
    latency_p95_ms: latency(0.95),
    first_token_p50_ms: firstToken(0.5),
    first_token_p95_ms: firstToken(0.95),
  };
}

/** By nearest rank. A busy step is sampled more thinly, so each of its values weighs more. */
function ranked(samples: readonly Sample[], field: keyof Timing): (share: number) => number | null {
  const values: { value: number; weight: number }[] = [];
  for (const { timings, of } of samples) {
    const weight = Math.max(of / timings.length, 1);
    for (const { [field]: value } of timings) if (value !== null) values.push({ value, weight });
  }
  values.sort((a, b) => a.value - b.value);
  const total = values.reduce((sum, { weight }) => sum + weight, 0);
  return (share) => {
    let below = 0;
    return values.find(({ weight }) => (below += weight) >= share * total)?.value ?? null;
  };
}
