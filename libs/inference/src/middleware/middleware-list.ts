import type { Provider, Type } from '@nestjs/common';
import { CacheMiddleware } from './cache.middleware';
import { CallGuardrails } from './call-guardrails';
import { CompactionMiddleware } from './compaction.middleware';
import { ContentLogMiddleware } from './content-log.middleware';
import { ConversationMiddleware } from './conversation.middleware';
import { HistoryMiddleware } from './history.middleware';
import { InputGuardrailsMiddleware } from './input-guardrails.middleware';
import type { Middleware } from './middleware';
import { MiddlewareChain } from './middleware-chain';
import { ObjectRegistrationMiddleware } from './object-registration.middleware';
import { OutputGuardrailsMiddleware } from './output-guardrails.middleware';
import { OwnershipMiddleware } from './ownership.middleware';

/**
 * The middleware, in the order in which it sees a request. The middleware sees the response in the opposite order, so
 * the content log, the cache and the history hold only what the guardrails have let through.
 */
const MIDDLEWARE: Type<Middleware>[] = [
  OwnershipMiddleware,
  InputGuardrailsMiddleware,
  CompactionMiddleware,
  ContentLogMiddleware,
  CacheMiddleware,
  ConversationMiddleware,
  HistoryMiddleware,
  OutputGuardrailsMiddleware,
  ObjectRegistrationMiddleware,
];

/** Middleware makes internal calls through `CallRunner`, which needs the chain, so the chain gets its list afterwards. */
export const MIDDLEWARE_PROVIDERS: Provider[] = [
  MiddlewareChain,
  CallGuardrails,
  ...MIDDLEWARE,
  {
    provide: 'composed middleware',
    inject: [MiddlewareChain, ...MIDDLEWARE],
    useFactory: (chain: MiddlewareChain, ...all: Middleware[]) => chain.compose(all),
  },
];
