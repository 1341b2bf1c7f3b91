import { register, type Metric } from 'prom-client';

type Labels = Readonly<Record<string, string>>;

interface Sample {
  readonly metricName?: string;
  readonly labels: Labels;
  readonly value: number;
}

interface Series {
  samples(name: string, labels: Labels): Sample[];
}

const families: Family<Series>[] = [];
const seriesCaches: { clear(): void }[] = [];

export class Count implements Series {
  value = 0;

  samples(_name: string, labels: Labels): Sample[] {
    return [{ labels, value: this.value }];
  }
}

export class Distribution implements Series {
  /** The count for each bound, and a last one for larger values. The counts are not cumulative. */
  private readonly counts: Float64Array;
  private sum = 0;

  constructor(private readonly bounds: readonly number[]) {
    this.counts = new Float64Array(bounds.length + 1);
  }

  observe(value: number): void {
    const { bounds, counts } = this;
    let bucket = 0;
    while (bucket < bounds.length && value > (bounds[bucket] as number)) bucket++;
    counts[bucket] = (counts[bucket] as number) + 1;
    this.sum += value;
  }

  samples(name: string, labels: Labels): Sample[] {
    let total = 0;
    const buckets = Array.from(this.counts, (count, i) => ({
      metricName: `${name}_bucket`,
      labels: { ...labels, le: `${this.bounds[i] ?? '+Inf'}` },
      value: (total += count),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: this.sum },
      { metricName: `${name}_count`, labels, value: total },
    ];
  }
}

/**
 * A metric whose series are plain numbers, which prom-client reads only when it is scraped. This avoids prom-client's
 * own counters, which sort and hash their labels on every call.
 */
export class Family<T extends Series> {
  private readonly series = new Map<string, { labels: Labels; series: T }>();

  constructor(
    readonly name: string,
    readonly type: 'counter' | 'histogram',
    readonly help: string,
    private readonly create: () => T,
  ) {
    register.registerMetric(this as unknown as Metric);
    families.push(this);
  }

  /** Finds or creates the series with these labels. The lookup is slow, so keep the result. */
  with(labels: Labels): T {
    const key = JSON.stringify(labels);
    const entry = this.series.get(key) ?? { labels, series: this.create() };
    this.series.set(key, entry);
    return entry.series;
  }

  drop(isGone: (labels: Labels) => boolean): void {
    for (const [key, { labels }] of this.series) if (isGone(labels)) this.series.delete(key);
  }

  get(): object {
    const values = [...this.series.values()].flatMap(({ labels, series }) => series.samples(this.name, labels));
    return { name: this.name, type: this.type, help: this.help, values };
  }
}

export function counter(name: string, help: string): Family<Count> {
  return new Family(name, 'counter', help, () => new Count());
}

export function histogram(name: string, help: string, bounds: readonly number[]): Family<Distribution> {
  return new Family(name, 'histogram', help, () => new Distribution(bounds));
}

/** A map that creates missing values on demand. Nested maps find a series without building a key from its labels. */
export class LazyMap<K, V> {
  private readonly values = new Map<K, V>();

  constructor(private readonly create: (key: K) => V) {}

  get(key: K): V {
    let value = this.values.get(key);
    if (value === undefined) this.values.set(key, (value = this.create(key)));
    return value;
  }

  clear(): void {
    this.values.clear();
  }
}

/** Creates the outermost `LazyMap` of a series lookup. The map is cleared whenever any series are dropped. */
export function seriesCache<K, V>(create: (key: K) => V): LazyMap<K, V> {
  const cache = new LazyMap(create);
  seriesCaches.push(cache);
  return cache;
}

export function dropSeries(isGone: (labels: Labels) => boolean): void {
  for (const family of families) family.drop(isGone);
  for (const cache of seriesCaches) cache.clear();
}
