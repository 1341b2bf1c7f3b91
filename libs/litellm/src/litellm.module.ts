import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { HealthModule } from '@sluice/health';
import { HttpServerModule } from '@sluice/http-server';
import { InferenceModule } from '@sluice/inference';
import { PricingModule } from '@sluice/pricing';
import { RoutingModule } from '@sluice/routing';
import { StorageModule } from '@sluice/storage';
import { StoredCatalogModule } from '@sluice/stored-catalog';
import { DeploymentIndex } from './deployments/deployment-index';
import { ManagementModule } from './management/management.module';
import { ModelsController } from './management/models.controller';
import { LitellmMetrics } from './metrics/litellm-metrics';
import { OwnerLabels } from './metrics/owner-labels';
import { STATE_METRICS } from './metrics/state-metrics';
import { LitellmResponseHeaders } from './requests/response-headers';
import { RequestRewriter } from './requests/request-rewriter';
import { LitellmAdapter } from './requests/litellm-adapter';
import { OverrideApplier } from './requests/override-applier';
import { LitellmHealthController } from './routes/health.controller';
import { ModelChecks } from './routes/model-checks';
import { ModelInfo } from './routes/model-info';
import { ModelInfoController } from './routes/model-info.controller';

@Module({
  imports: [
    AccountsModule,
    AuthModule,
    HealthModule,
    HttpServerModule,
    InferenceModule,
    ManagementModule,
    RoutingModule,
    StorageModule,
    StoredCatalogModule,
    BudgetsModule,
    PricingModule,
  ],
  controllers: [LitellmHealthController, ModelInfoController, ModelsController],
  providers: [
    ...[DeploymentIndex, RequestRewriter, OverrideApplier, LitellmResponseHeaders, LitellmAdapter],
    ...[ModelInfo, ModelChecks, LitellmMetrics, OwnerLabels, ...STATE_METRICS],
  ],
})
export class LitellmModule {}
