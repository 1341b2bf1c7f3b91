export type { ClientDialect } from './client-dialect';
export { CLIENT_DIALECTS, bodyDialectOf, dialectOfRequest } from './client-dialects';
export type {
  ResponseContext,
  AttemptContext,
  BatchPlan,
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
export { planAttempt } from './plan-attempt';
export { checkModelName } from './model-name';
export { isKnownModel, rulesFor } from './model-rules';
export { countBody } from './translation/read-count';
export { fromLatin1, toLatin1 } from './latin1';
export type { TextChannel, EventFormat } from './text/event-format';
export { findQuestion } from './text/find-question';
export { findReferences } from './text/find-references';
export { MAX_REFERENCES, tooManyReferences } from './text/reference-limit';
export {
  emptyTokenList,
  findResponseTexts,
  findTexts,
  readText,
  replaceTexts,
  type TextLocation,
} from './text/find-texts';
export { checkNotTokenised, withSystemPrompt } from './text/prompt';
export { eventFormatOf, readTextEvent, type TextEvent } from './text/text-event';
export { BatchLine, readAnyUsage, readResultUsage } from './passthrough/batch-line';
export { readJsonResponse } from './passthrough/passthrough-response';
export { scanPassthrough, type Form } from './passthrough/passthrough-request';
export { PASSTHROUGH_ENDPOINTS, type PassthroughEndpoint } from './passthrough/passthrough-endpoints';
export { requiredString, withDefaultModel } from './passthrough/small-body';
export { GATEWAY_ID_MARKER } from './responses/references';
export { applyEdits, applyTokenCap } from './apply-edits';

export { EventTemplates, type EventTemplate } from './json/event-template';
export type { LongStrings } from './json/long-strings';
export { JsonSplice } from './json/json-splice';
export { hasOutput } from './text/has-output';
export { dataUrlPrefix } from './text/inline-text';
export { REPAIR_HISTORY_HEADER } from './chat/repair-history';
export { ALLOW_FIELDS_HEADER } from './fitting/allowed-fields';
