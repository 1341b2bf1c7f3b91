import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { AuthModule } from '@sluice/auth';
import { CacheModule } from '@sluice/cache';
import { GuardrailsModule } from '@sluice/guardrails';
import { LimitsModule } from '@sluice/limits';
import { MemoryModule } from '@sluice/memory';
import { ProvidersModule } from '@sluice/providers';
import { RoutingModule } from '@sluice/routing';
import { StorageModule } from '@sluice/storage';
import { StreamingModule } from '@sluice/streaming';
import { TokensModule } from '@sluice/tokens';
import { UsageModule } from '@sluice/usage';
import { Adapters } from './adapters';
import { Admitter } from './admitter';
import { DailyLimits } from './daily-limits';
import { Dispatcher } from './dispatcher';
import { EarlyLimits } from './early-limits';
import { ErrorFilter } from './error.filter';
import { HandedCalls } from './handed-calls';
import { InferenceRoutes } from './inference-routes';
import { ModelList } from './model-list';
import { ModelsController } from './models.controller';
import { OpenExchanges } from './open-exchanges';
import { OtherRequests } from './other-requests';
import { Pipeline } from './pipeline';
import { Exchanges } from './exchanges';
import { Intake } from './intake';
import { Batches } from './objects/batches';
import { Files } from './objects/files';
import { JobReader } from './objects/job-reader';
import { Jobs } from './objects/jobs';
import { ObjectCalls } from './objects/object-calls';
import { Ownership } from './objects/ownership';
import { StoredResponses } from './objects/stored-responses';
import { Operations } from './operations';
import { RawCalls } from './raw-calls';
import { Caching } from './stages/caching';
import { ContentLog } from './stages/content-log';
import { OwnCalls } from './stages/own-calls';
import { Stages } from './stages/stages';
import { Uploads } from './uploads/uploads';
import { StatePins } from './state-pins';
import { TokenCounts } from './token-counts';

@Module({
  imports: [
    AuthModule,
    CacheModule,
    GuardrailsModule,
    StorageModule,
    LimitsModule,
    MemoryModule,
    ProvidersModule,
    RoutingModule,
    StreamingModule,
    TokensModule,
    UsageModule,
  ],
  controllers: [ModelsController],
  providers: [
    Pipeline,
    Adapters,
    Admitter,
    DailyLimits,
    Dispatcher,
    EarlyLimits,
    StatePins,
    TokenCounts,
    InferenceRoutes,
    OpenExchanges,
    OtherRequests,
    ModelList,
    Exchanges,
    HandedCalls,
    Intake,
    Operations,
    RawCalls,
    Uploads,
    Stages,
    Caching,
    ContentLog,
    OwnCalls,
    Batches,
    Files,
    JobReader,
    Jobs,
    ObjectCalls,
    Ownership,
    StoredResponses,
    { provide: APP_FILTER, useClass: ErrorFilter },
  ],
  exports: [Adapters, HandedCalls, OpenExchanges, OwnCalls],
})
export class InferenceModule {}
