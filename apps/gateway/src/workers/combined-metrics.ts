import type { MetricFamily, MetricSample } from '@sluice/metrics';

/** One worker's latest metrics. */
interface Report {
  readonly families: readonly MetricFamily[];
  /** The value of each counter and histogram series, by `keyOf`. */
  readonly counts: ReadonlyMap<string, number>;
}

interface Total {
  readonly family: string;
  readonly sample: MetricSample;
  value: number;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** How each of prom-client's aggregators combines a gauge's values. */
const AGGREGATORS: Readonly<Record<NonNullable<MetricFamily['aggregator']>, (values: number[]) => number>> = {
  sum,
  min: (values) => Math.min(...values),
  max: (values) => Math.max(...values),
  first: (values) => values[0] as number,
  // prom-client averages the event loop's delays, which would hide one overloaded worker among idle ones.
  average: (values) => Math.max(...values),
  // prom-client omits only the start time of the process. The primary's is the one that matches the counters.
  omit: () => Math.round(performance.timeOrigin / 1000),
};

/**
 * Combines the workers' metrics. A counter or a histogram grows by what each worker has added since its last report, so
 * it never goes backwards, whether by rounding or because a worker was replaced.
 */
export class CombinedMetrics<Worker> {
  private readonly reports = new Map<Worker, Report>();
  private readonly totals = new Map<string, Total>();

  update(worker: Worker, families: readonly MetricFamily[]): void {
    const before = this.reports.get(worker)?.counts;
    const counts = new Map<string, number>();
    for (const { name, type, values } of families) {
      if (type === 'gauge') continue;
      for (const sample of values) {
        const key = keyOf(name, sample);
        const total = this.totals.get(key) ?? { family: name, sample, value: 0 };
        total.value += Math.max(sample.value - (before?.get(key) ?? 0), 0);
        this.totals.set(key, total);
        counts.set(key, sample.value);
      }
    }
    this.reports.set(worker, { families, counts });
    // Workers drop the series of a model that was removed from the config.
    const reports = [...this.reports.values()];
    for (const key of before?.keys() ?? [])
      if (!counts.has(key) && !reports.some((report) => report.counts.has(key))) this.totals.delete(key);
  }

  /** Forgets the gauges of a worker that has exited. What it counted stays in the totals. */
  remove(worker: Worker): void {
    this.reports.delete(worker);
  }

  page(): MetricFamily[] {
    const page = new Map<string, MetricFamily & { values: MetricSample[] }>();
    const gauges = new Map<string, { family: MetricFamily; sample: MetricSample; values: number[] }>();
    for (const family of [...this.reports.values()].flatMap(({ families }) => families)) {
      if (!page.has(family.name)) page.set(family.name, { ...family, values: [] });
      if (family.type !== 'gauge') continue;
      for (const sample of family.values) {
        const key = keyOf(family.name, sample);
        const gauge = gauges.get(key) ?? { family, sample, values: [] };
        // A worker that has only just started has not measured its event loop yet.
        if (!Number.isNaN(sample.value)) gauge.values.push(sample.value);
        gauges.set(key, gauge);
      }
    }
    for (const { family, sample, value } of this.totals.values()) page.get(family)?.values.push({ ...sample, value });
    for (const { family, sample, values } of gauges.values()) {
      const value = values.length === 0 ? NaN : AGGREGATORS[family.aggregator ?? 'sum'](values);
      page.get(family.name)?.values.push({ ...sample, value });
    }
    return [...page.values()];
  }
}

function keyOf(family: string, { metricName = family, labels }: MetricSample): string {
  return metricName + JSON.stringify(labels);
}
