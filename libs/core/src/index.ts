export { andThen } from './and-then';
export { ByteList } from './byte-list';
export type { Clock } from './clock';
export { CoreModule } from './core.module';
export { decodeText, isUtf16 } from './decode-text';
export {
  GatewayError,
  invalidRequest,
  malformedResponse,
  unsupportedByTarget,
  type FailureKind,
  type GatewayErrorFields,
} from './gateway-error';
export { batchPerTick } from './batch-per-tick';
export { ModelPattern } from './model-pattern';
export { PatternIndex } from './pattern-index';
export { EFFORTS, MODALITIES, RULE_CHOICES, type Effort, type Modality, type ModelRules } from './model-rules';
export { formatUsd, toNanoUsd, toRate, type NanoUsd } from './money';
export * from './bill';
export * from './cost-lines';
export * from './price';
export type { Counts, MediaTokens, Medium, SubCall, UsageDetail } from './usage';
export { firstRequestIdAt, newRequestId, timeOfRequest } from './request-id';
export {
  RequestRecord,
  RequestRecords,
  type AttemptRecord,
  type Outcome,
  type ProviderMessage,
} from './request-record';
export { Secret } from './secret';
export { serialiseRecord } from './serialise-record';
export { storableText } from './storable-text';
export { formatDuration, formatSize, parseDuration, parseSize } from './units';
export { NO_USAGE, addUsage, estimateTokens, estimatedUsage, totalInput, totalTokens, type Usage } from './usage';
export { DAY_MS, DEFAULT_ALERTS, MAX_BUDGET_USD, PERIODS, limitAt, periodAt } from './budget';
export type { Budget, Period, BudgetBalance } from './budget';
export { MOMENT_EXPECTED, parseMoment } from './moment';
export { header } from './header';
export * from './provider-safety';
export type { RequestTrace, TraceContent } from './request-record';
export { endOfTick } from './end-of-tick';
export { Throttle } from './throttle';
export { Traces } from './traces';
export type { GuardrailResult, CreatedObject, RequestDetails, SkippedTarget } from './request-details';
export type { StreamedBody } from './streamed-body';
export type { BodyEdits } from './body-edits';
export * from './team-id';
export { type Endpoint, ENDPOINTS, type EndpointSpec } from './endpoints';
export { type RequestHead } from './header';
export { type RequestHeaders } from './header';
export * from './account';
export * from './holders';
export * from './iso-time';
export * from './request-errors';
export { type BodySizeLimit, type ByteBudget } from './body-limits';
export type { Repair, RepairKind, RequestTraits } from './repair';
export { JobThread, type MessageFromWorker, type MessageToWorker, type PendingJob, type ThreadJob } from './job-thread';
