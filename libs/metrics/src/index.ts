export { MetricsModule } from './metrics.module';
export { Memo, counter, histogram } from './plain-metrics';
