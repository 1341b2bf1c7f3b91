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
import { DeploymentIndex } from './deployments/deployment-index';
import { ManagementModule } from './management/management.module';
import { LitellmMetrics } from './metrics/litellm-metrics';
import { OwnerLabels } from './metrics/owner-labels';
import { STATE_METRICS } from './metrics/state-metrics';
import { AnswerHeaders } from './requests/answer-headers';
import { FrontDoor } from './requests/front-door';
import { LitellmAdapter } from './requests/litellm-adapter';
import { Steering } from './requests/steering';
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
    BudgetsModule,
    PricingModule,
  ],
  controllers: [LitellmHealthController, ModelInfoController],
  providers: [
    ...[DeploymentIndex, FrontDoor, Steering, AnswerHeaders, LitellmAdapter],
    ...[ModelInfo, ModelChecks, LitellmMetrics, OwnerLabels, ...STATE_METRICS],
  ],
})
export class LitellmModule {}
