export { MetricsModule } from './metrics.module';
export { LazyMap, counter, dropSeries, histogram, seriesCache } from './plain-metrics';
export { ModelFactsOutcomes } from './model-facts-metrics';
