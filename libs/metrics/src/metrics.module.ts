import { Global, Module } from '@nestjs/common';
import { PrometheusModule } from '@willsoto/nestjs-prometheus';
import { CacheModule } from '@sluice/cache';
import { ExportsModule } from '@sluice/exports';
import { HttpServerModule } from '@sluice/http-server';
import { LedgerModule } from '@sluice/ledger';
import { LimitsModule } from '@sluice/limits';
import { LoggingModule } from '@sluice/logging';
import { RoutingModule } from '@sluice/routing';
import { StorageModule } from '@sluice/storage';
import { TracingModule } from '@sluice/tracing';
import { EXPORT_METRICS } from './export-metrics';
import { LEDGER_METRICS } from './ledger-metrics';
import { MetricsController } from './metrics.controller';
import { MetricsPage } from './metrics-page';
import { MODEL_FACTS_METRICS, ModelFactsOutcomes } from './model-facts-metrics';
import { RequestMetrics } from './request-metrics';
import { Retirement } from './retirement';
import { STAGE_METRICS, StageMetrics } from './stage-metrics';
import { STATE_METRICS, StateMetrics } from './state-metrics';

/** The controller belongs to the Prometheus module, which can inject only what is global. */
@Global()
@Module({ providers: [MetricsPage], exports: [MetricsPage] })
class MetricsPageModule {}

@Module({
  imports: [
    MetricsPageModule,
    PrometheusModule.register({
      controller: MetricsController,
      defaultMetrics: { enabled: true },
    }),
    CacheModule,
    LimitsModule,
    LoggingModule,
    RoutingModule,
    StorageModule,
    ExportsModule,
    HttpServerModule,
    LedgerModule,
    TracingModule,
  ],
  providers: [
    RequestMetrics,
    Retirement,
    StageMetrics,
    StateMetrics,
    ...STAGE_METRICS,
    ...STATE_METRICS,
    ...LEDGER_METRICS,
    ...EXPORT_METRICS,
    ...MODEL_FACTS_METRICS,
  ],
  exports: [ModelFactsOutcomes],
})
export class MetricsModule {}
