import { Injectable } from '@nestjs/common';
import { Registry, register, type Aggregator, type Metric } from 'prom-client';

export interface MetricSample {
  /** The name of a histogram's part, such as `x_bucket`. */
  readonly metricName?: string;
  readonly labels: Readonly<Record<string, string | number>>;
  readonly value: number;
}

/** A metric with all its series, as plain data that can be sent to another process. */
export interface MetricFamily {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  /** How the values of a gauge in several workers are combined. The default is their sum. */
  readonly aggregator?: Aggregator;
  readonly values: readonly MetricSample[];
}

/** The text of the metrics page. */
@Injectable()
export class MetricsPage {
  /** Set in a worker process, to show the metrics of all the workers in place of its own. */
  source: (() => Promise<readonly MetricFamily[]>) | undefined = undefined;

  /** Returns the metrics of this process. */
  async own(): Promise<MetricFamily[]> {
    return (await register.getMetricsAsJSON()) as unknown as MetricFamily[];
  }

  async text(): Promise<string> {
    if (this.source === undefined) return register.metrics();
    const registry = new Registry();
    for (const family of await this.source())
      registry.registerMetric({ name: family.name, get: () => family } as unknown as Metric);
    return registry.metrics();
  }
}
