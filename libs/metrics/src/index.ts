export { MetricsModule } from './metrics.module';
export { MetricsPage, type MetricFamily, type MetricSample } from './metrics-page';
export { LazyMap, counter, dropSeries, histogram, seriesCache } from './plain-metrics';
export { ModelFactsOutcomes } from './model-facts-metrics';
