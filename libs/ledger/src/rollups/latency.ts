import type { LedgerRow } from '../rows/row';

/** True for the requests whose latency is kept: those that a provider completed. `IS_TIMED` is the same in SQL. */
export function isTimed({ outcome, cache, endpoint }: LedgerRow): boolean {
  return outcome === 'ok' && cache !== 'hit' && endpoint !== 'job';
}

/** The width of a histogram's buckets in each decade, in milliseconds. */
export const BUCKET_WIDTHS = [1, 10, 100, 1000, 10_000];
export const WIDEST_BUCKET = 100_000;

/** A time's bucket is that time rounded to two significant digits, and to whole milliseconds. */
export function bucketOf(ms: number): number {
  const width = BUCKET_WIDTHS.find((candidate) => ms < 100 * candidate) ?? WIDEST_BUCKET;
  return Math.round(ms / width) * width;
}

/** How many times fell in each bucket. Histograms are merged by adding their counts. */
export class Histogram {
  readonly counts = new Map<number, number>();
  total = 0;

  add(bucket: number, count: number): void {
    this.counts.set(bucket, (this.counts.get(bucket) ?? 0) + count);
    this.total += count;
  }

  merge(other: Histogram): void {
    for (const [bucket, count] of other.counts) this.add(bucket, count);
  }

  /** Returns the percentile by nearest rank, or null if the histogram is empty. */
  percentile(percent: number): number | null {
    if (this.total === 0) return null;
    let below = 0;
    const sorted = [...this.counts].sort(([a], [b]) => a - b);
    return sorted.find(([, count]) => (below += count) * 100 >= percent * this.total)?.[0] ?? null;
  }
}

/** The latencies of a set of requests. Only streams have a time to the first token. */
export class Latencies {
  readonly durations = new Histogram();
  readonly firstTokens = new Histogram();

  merge(other: Latencies): void {
    this.durations.merge(other.durations);
    this.firstTokens.merge(other.firstTokens);
  }
}
