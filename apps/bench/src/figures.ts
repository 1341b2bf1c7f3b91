import type { Measurement, Phase, Results } from './results';
import { spreadOf, type Spread } from './statistics';

export interface Figure {
  readonly label: string;
  readonly higherIsBetter?: boolean;
  readonly of: (measurement: Measurement) => number | null;
}

/** Defines a latency percentile. With fewer than `minCount` requests it would equal the maximum, and is not shown. */
const lastByte = (name: 'p50' | 'p95' | 'p99' | 'p999' | 'max', label: string, minCount = 1): Figure => ({
  label: `${label} ms`,
  of: ({ load }) => (load.succeeded < minCount ? null : (load.lastByteMs?.[name] ?? null)),
});

/** The reported figures, each with the function that derives it from a measurement. */
export const FIGURES = {
  cpu: {
    label: 'CPU µs',
    // CPU time spent on failed requests is attributed to the successful ones.
    of: ({ samples, load }) =>
      samples === null || load.succeeded === 0 ? null : ((samples.at(-1)?.cpuMs ?? NaN) * 1000) / load.succeeded,
  },
  throughput: { label: 'OK/s', higherIsBetter: true, of: ({ load }) => load.succeeded / load.seconds },
  p50: lastByte('p50', 'p50'),
  p95: lastByte('p95', 'p95', 20),
  p99: lastByte('p99', 'p99', 100),
  p999: lastByte('p999', 'p99.9', 1000),
  slowest: lastByte('max', 'Slowest'),
  firstByte: { label: 'First byte ms', of: ({ load }) => load.firstByteMs?.p50 ?? null },
  memory: {
    label: 'Peak MiB',
    of: ({ samples }) => samples && Math.max(...samples.map(({ rssBytes }) => rssBytes)) / 2 ** 20,
  },
  ready: { label: 'Ready ms', of: ({ readyMs }) => readyMs },
} satisfies Record<string, Figure>;

/** A cell of a results table: the measurements of one target in one case, over all rounds. */
export class Cell {
  constructor(readonly measurements: readonly Measurement[]) {}

  static of(results: Results, target: string, phase: Phase, name?: string): Cell {
    return new Cell(
      results.measurements.filter((m) => m.target === target && m.phase === phase && m.case === (name ?? m.case)),
    );
  }

  spread(figure: Figure): Spread | null {
    return spreadOf(this.measurements.map(figure.of));
  }

  /** Combines a figure with another cell's, round by round, so that each pair was measured at about the same time. */
  against(other: Cell, figure: Figure, combine: (own: number, others: number) => number): Spread | null {
    return spreadOf(
      this.measurements.map((own) => {
        const pair = other.measurements.find(({ round }) => round === own.round);
        const [a, b] = [figure.of(own), pair === undefined ? null : figure.of(pair)];
        return a === null || b === null ? null : combine(a, b);
      }),
    );
  }

  total(count: 'succeeded' | 'failed' | 'dropped'): number {
    return this.measurements.reduce((sum, { load }) => sum + (load[count] ?? 0), 0);
  }

  /** The bottleneck that occurred in the most rounds. */
  get limit(): Measurement['limit'] {
    const limits = this.measurements.map(({ limit }) => limit);
    const count = (limit: unknown): number => limits.filter((other) => other === limit).length;
    return limits.toSorted((a, b) => count(b) - count(a))[0] ?? null;
  }
}

export function casesOf(results: Results, phase: Phase): string[] {
  return [...new Set(results.measurements.filter((m) => m.phase === phase).map((m) => m.case))];
}
