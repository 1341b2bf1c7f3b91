export { MetricsModule } from './metrics.module';
export { Memo, counter, dropSeries, histogram, shortcut } from './plain-metrics';
