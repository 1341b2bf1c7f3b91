export type { ClientDialect } from './client-dialect';
export { CLIENT_DIALECTS, bodyDialectOf, dialectOfRequest } from './client-dialects';
export type {
  AttemptContext,
  SplitPlan,
  CallPlan,
  ClientRequest,
  ExpectedUsage,
  HttpCall,
  TenantMemory,
  Plan,
  ProviderState,
  ParsedResponse,
} from './client-request';
export type {
  ApiRoute,
  ClientDialectName,
  Destination,
  Platform,
  ProviderDialectName,
  RequestQuirks,
} from './destination';
export { scanEmbeddingsRequest } from './embeddings/embeddings-request';
export { openaiError } from './errors/openai-error';
export { readErrorText, type ErrorReport } from './errors/error-report';
export {
  countOf,
  isObject,
  objectOf,
  objectsOf,
  parseJson,
  parseObject,
  textOf,
  type JsonObject,
} from './json/json-value';
export { scanCountRequest } from './messages/messages-request';
export type { PathAction, PathApi } from './path-api';
export { planAttempt } from './plan-attempt';
export { checkModelName } from './model-name';
export { isKnownModel, rulesFor } from './model-rules';
export { countBody } from './translation/read-count';
export { fromLatin1, toLatin1 } from './latin1';
export type { TextChannel, EventFormat } from './text/event-format';
export { MAX_REFERENCES, isObjectId, tooManyReferences } from './text/object-ids';
export { findResponseTexts, findTexts } from './text/find-texts';
export { emptyTokenList, readText, replaceTexts, type TextLocation } from './text/text-location';
export { eventFormatOf, readTextEvent, type TextEvent } from './text/text-event';
export { type BatchLine, readAnyUsage, readResultUsage } from './passthrough/batch-line';
export { readJsonResponse } from './passthrough/passthrough-response';
export { scanPassthrough, type Form } from './passthrough/passthrough-request';
export { PASSTHROUGH_ENDPOINTS, type PassthroughEndpoint } from './passthrough/passthrough-endpoints';
export { withDefaultModel } from './passthrough/small-body';
export { COMPACTION_PREFIX } from './responses/compaction';
export type { ConversationChange } from './responses/conversation-body';
export { EXPANSION_FIELD, type FinishedResponse } from './responses/history-body';
export type { HistoryFacts } from './responses/history-facts';
export type { ItemQuery } from './responses/item-page';
export { GATEWAY_ID_MARKER, previousResponseNotFound } from './responses/references';
export { deletedItemKey, itemKey } from './responses/remembered-items';
export { scanCompactRequest } from './responses/responses-request';
export { applyEdits, applyTokenCap } from './apply-edits';

export { EventTemplates } from './json/event-template';
export type { LongValues } from './json/long-values';
export { BODY_JOBS, runJobHere, type JobArgs, type JobName, type JobResult, type RunJob } from './jobs/body-jobs';
export { PARSE_LIMIT, SCAN_LIMIT, isHeavy } from './jobs/body-weight';
export { applyEffect, contextFactsOf, type ContextFacts } from './jobs/detached-context';
export { attachPlan, planDetached, type PlanInput } from './jobs/detached-plan';
export { isHeavyResponse, readDetached } from './jobs/detached-response';
export { adoptSurvey, nameOfScan, passthroughScan, survey } from './jobs/scans';
export type { ResponseFormat } from './response-format';
export { BETWEEN_TEXTS } from './text/loggable-text';
export { JsonReader, type JsonType } from './json/json-reader';
export { JsonSyntaxError } from './json/json-tokens';
export { quote } from './json/raw-json';
export { JsonSplice } from './json/json-splice';
export { dataUrlPrefix } from './text/inline-text';
export { REPAIR_HISTORY_HEADER } from './chat/repair-history';
export { ALLOW_FIELDS_HEADER } from './fitting/allowed-fields';
export { checkStartsTurn, readClientEvent, steeringRefusal } from './responses/socket/client-event';
export {
  readTurnOutput,
  roleOfEvent,
  socketErrorEvent,
  withPreviousId,
  type EventRole,
} from './responses/socket/server-events';
export { SocketTurn, withOutput, type KeptTurn } from './responses/socket/socket-turn';
export { warmUpEvents } from './responses/socket/warm-up';
export { StreamedOutput, type TracedInput, type TracedOutput } from './telemetry/trace-messages';
