import { Module } from '@nestjs/common';
import { AuthModule } from '@sluice/auth';
import { HealthModule } from '@sluice/health';
import { InferenceModule } from '@sluice/inference';
import { RoutingModule } from '@sluice/routing';
import { StorageModule } from '@sluice/storage';
import { UsageModule } from '@sluice/usage';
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
  imports: [AuthModule, HealthModule, InferenceModule, ManagementModule, RoutingModule, StorageModule, UsageModule],
  controllers: [LitellmHealthController, ModelInfoController],
  providers: [
    ...[DeploymentIndex, FrontDoor, Steering, AnswerHeaders, LitellmAdapter],
    ...[ModelInfo, ModelChecks, LitellmMetrics, OwnerLabels, ...STATE_METRICS],
  ],
})
export class LitellmModule {}
