import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { CacheModule } from '@sluice/cache';
import { GuardrailsModule } from '@sluice/guardrails';
import { LedgerModule } from '@sluice/ledger';
import { LimitsModule } from '@sluice/limits';
import { MemoryModule } from '@sluice/memory';
import { PricingModule } from '@sluice/pricing';
import { ProviderObjectsModule } from '@sluice/provider-objects';
import { ProvidersModule } from '@sluice/providers';
import { RoutingModule } from '@sluice/routing';
import { StorageModule } from '@sluice/storage';
import { StreamingModule } from '@sluice/streaming';
import { TokensModule } from '@sluice/tokens';
import { Adapters } from './adapters';
import { Admitter } from './admitter';
import { Dispatcher } from './dispatcher';
import { EarlyLimits } from './early-limits';
import { ErrorFilter } from './error.filter';
import { Exchanges } from './exchanges';
import { HandedCalls } from './handed-calls';
import { InferenceRoutes } from './inference-routes';
import { Intake } from './intake';
import { ModelList } from './model-list';
import { ModelsController } from './models.controller';
import { Batches } from './objects/batches';
import { Files } from './objects/files';
import { ObjectCalls } from './objects/object-calls';
import { Ownership } from './objects/ownership';
import { StoredResponses } from './objects/stored-responses';
import { OpenExchanges } from './open-exchanges';
import { Operations } from './operations';
import { OtherRequests } from './other-requests';
import { Pipeline } from './pipeline';
import { RawCalls } from './raw-calls';
import { Caching } from './stages/caching';
import { ContentLog } from './stages/content-log';
import { OwnCalls } from './stages/own-calls';
import { Stages } from './stages/stages';
import { StatePins } from './state-pins';
import { TokenCounts } from './token-counts';
import { Uploads } from './uploads/uploads';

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
    BudgetsModule,
    LedgerModule,
    PricingModule,
    ProviderObjectsModule,
  ],
  controllers: [ModelsController],
  providers: [
    Pipeline,
    Adapters,
    Admitter,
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
    ObjectCalls,
    Ownership,
    StoredResponses,
    { provide: APP_FILTER, useClass: ErrorFilter },
  ],
  exports: [Adapters, HandedCalls, OpenExchanges, OwnCalls],
})
export class InferenceModule {}
