export { MetricsModule } from './metrics.module';
export { Memo, counter, histogram, shortcut } from './plain-metrics';
