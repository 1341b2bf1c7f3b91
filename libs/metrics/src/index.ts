export { MetricsModule } from './metrics.module';
export { LazyMap, counter, dropSeries, histogram, seriesCache } from './plain-metrics';
