export { scanChatRequest } from './chat/chat-request';
export type {
  AnswerContext,
  AttemptContext,
  BatchPlan,
  CallPlan,
  ClientRequest,
  Expected,
  HttpCall,
  Memory,
  Plan,
  ProviderState,
  WholeAnswer,
} from './client-request';
export type { ApiRoute, ClientDialect, Destination, Platform, ProviderDialect, RequestQuirks } from './destination';
export { scanEmbeddingsRequest } from './embeddings/embeddings-request';
export { errorBody, errorEvent, heartbeat } from './errors/error-body';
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
export { scanCountRequest, scanMessagesRequest } from './messages/messages-request';
export { planAttempt } from './provider-fields';
export { checkModelName } from './model-name';
export { isKnownModel, rulesFor } from './model-rules';
export { scanResponsesRequest } from './responses/responses-request';
export { countBody } from './translation/count-tokens';
export { fromLatin1, toLatin1 } from './latin1';
export { MAX_REFERENCES, findReferences, tooManyReferences } from './text/find-references';
export {
  INLINE_TEXT,
  emptied,
  findAnswerTexts,
  findTexts,
  readText,
  replaceTexts,
  type TextPlace,
} from './text/find-texts';
export { checkNotTokenised, findQuestion, withSystemPrompt } from './text/prompt';
export { readTextEvent, type Channel, type TextEvent } from './text/text-event';
export { BatchLine, readAnyUsage, readResultUsage } from './passage/batch-line';
export { readJsonAnswer } from './passage/passage-answer';
export { scanPassage, type Form } from './passage/passage-request';
export { PASSAGES, type Passage } from './passage/passages';
export { requiredString, withDefaultModel } from './passage/small-body';
export { OWN_ID } from './responses/references';
export { applyEdits } from './apply-edits';

export { JsonSplice } from './json/json-splice';
