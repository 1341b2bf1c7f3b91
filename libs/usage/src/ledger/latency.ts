import type { LedgerRow } from './row';

/** The requests whose times are kept: those that a provider answered in full. `isTimed` is the same test. */
export const IS_TIMED = "outcome = 'ok' and coalesce(cache, '') <> 'hit' and endpoint <> 'job'";

export function isTimed({ outcome, cache, endpoint }: LedgerRow): boolean {
  return outcome === 'ok' && cache !== 'hit' && endpoint !== 'job';
}

/** The width of a histogram's buckets in each decade, in milliseconds. */
const WIDTHS = [1, 10, 100, 1000, 10_000];
const WIDEST = 100_000;

/** A time's bucket is that time rounded to two significant digits, and to whole milliseconds. */
export function bucketOf(ms: number): number {
  const width = WIDTHS.find((candidate) => ms < 100 * candidate) ?? WIDEST;
  return Math.round(ms / width) * width;
}

/** `bucketOf` in SQL. */
export function bucketSql(column: string): string {
  const rounded = (width: number): string => `round(${column} / ${width}) * ${width}`;
  const cases = WIDTHS.map((width) => `when ${column} < ${100 * width} then ${rounded(width)}`);
  return `case ${cases.join(' ')} else ${rounded(WIDEST)} end`;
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

  /** By nearest rank. It is null if the histogram is empty. */
  percentile(percent: number): number | null {
    if (this.total === 0) return null;
    let below = 0;
    const sorted = [...this.counts].sort(([a], [b]) => a - b);
    return sorted.find(([, count]) => (below += count) * 100 >= percent * this.total)?.[0] ?? null;
  }
}

/** The times of a set of requests. Only streams have a time to the first token. */
export class Latencies {
  readonly durations = new Histogram();
  readonly firstTokens = new Histogram();

  merge(other: Latencies): void {
    this.durations.merge(other.durations);
    this.firstTokens.merge(other.firstTokens);
  }
}
