import { Module } from '@nestjs/common';
import { AccountsModule } from '@sluice/accounts';
import { AuthModule } from '@sluice/auth';
import { BudgetsModule } from '@sluice/budgets';
import { CacheModule } from '@sluice/cache';
import { GuardrailsModule } from '@sluice/guardrails';
import { HttpServerModule } from '@sluice/http-server';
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
import { AdmissionControl } from './admission/admission-control';
import { AttemptBudgets } from './admission/attempt-budgets';
import { EarlyLimits } from './admission/early-limits';
import { RequestAccounts } from './admission/request-accounts';
import { Dispatcher } from './attempt/dispatcher';
import { StatePins } from './attempt/state-pins';
import { TokenCounts } from './attempt/token-counts';
import { Adapters } from './call/adapters';
import { CallRunner } from './call/call-runner';
import { InternalCalls } from './call/internal-calls';
import { OpenCalls } from './call/open-calls';
import { EndpointRoutes } from './endpoints/endpoint-routes';
import { HttpRoutes } from './endpoints/http-routes';
import { GeminiModelsController } from './endpoints/models/gemini-models.controller';
import { ModelList } from './endpoints/models/model-list';
import { ModelsController } from './endpoints/models/models.controller';
import { Batches } from './endpoints/objects/batches';
import { Files } from './endpoints/objects/files';
import { ObjectCalls } from './endpoints/objects/object-calls';
import { Ownership } from './endpoints/objects/ownership';
import { StoredResponses } from './endpoints/objects/stored-responses';
import { RawCalls } from './endpoints/raw-calls';
import { RequestResolver } from './endpoints/request-resolver';
import { Uploads } from './endpoints/uploads/uploads';
import { Conversations } from './history/conversations';
import { KeptResponses } from './history/kept-responses';
import { ResponseHistory } from './history/response-history';
import { CallGuardrails } from './middleware/call-guardrails';
import { MIDDLEWARE_PROVIDERS } from './middleware/middleware-list';
import { RealtimeRoutes } from './realtime/realtime-routes';
import { CodecThread } from './thread/codec-thread';
import { ResponsesSockets } from './websocket/responses-sockets';

@Module({
  imports: [
    AccountsModule,
    AuthModule,
    CacheModule,
    GuardrailsModule,
    HttpServerModule,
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
  controllers: [ModelsController, GeminiModelsController],
  providers: [
    ...[CallRunner, OpenCalls, InternalCalls, Adapters],
    ...[AdmissionControl, AttemptBudgets, EarlyLimits, RequestAccounts],
    ...[Dispatcher, CodecThread, StatePins, TokenCounts],
    ...MIDDLEWARE_PROVIDERS,
    ...[ResponsesSockets, RealtimeRoutes],
    ...[HttpRoutes, EndpointRoutes, RequestResolver, ModelList, RawCalls, Uploads],
    ...[Batches, Files, ObjectCalls, Ownership, StoredResponses],
    ...[Conversations, KeptResponses, ResponseHistory],
  ],
  exports: [Adapters, CallGuardrails, CallRunner, EarlyLimits, InternalCalls, OpenCalls],
})
export class InferenceModule {}
