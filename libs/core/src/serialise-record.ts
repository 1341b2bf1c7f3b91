import { toCostEntry } from './cost-lines';
import { formatUsd, type NanoUsd } from './money';
import type { AttemptRecord, ProviderMessage, RequestRecord } from './request-record';
import { totalInput, usageDetailOf, type Usage } from './usage';

/**
 * Returns a settled record as one line of JSON, for both the journal and the log. Only the fields written here can
 * reach a log. The line is written by hand for speed, and the ledger's `fields.spec.ts` checks it against `FIELDS`.
 */
export function serialiseRecord(record: RequestRecord): string {
  return (record.line ??= serialise(record));
}

function serialise(record: RequestRecord): string {
  const { error, usage, cost, level } = record;
  let line = `{"time":"${isoTime(record.time)}","level":"${level}","msg":"request","id":"${record.id}"`;
  line += text(',"client_request_id":', record.clientRequestId);
  line += text(',"trace_id":', record.trace?.id);
  line += `,"endpoint":"${record.endpoint}"`;
  line += text(',"route":', record.route);
  line += text(',"key_id":', record.keyId);
  line += text(',"team":', record.team);
  if (record.teamId !== record.team) line += text(',"team_id":', record.teamId);
  line += text(',"user":', record.userId);
  line += text(',"end_user":', record.endUser);
  if (record.tags !== undefined) line += `,"tags":${JSON.stringify(record.tags)}`;
  line += text(',"model":', record.model);
  if (record.configuredModel?.includes('*')) line += text(',"model_pattern":', record.configuredModel);
  line += `,"stream":${record.stream},"status":${record.status},"outcome":"${record.outcome}"`;
  if (error !== undefined) line += text(',"error_code":', error.code) + text(',"error":', error.message);
  line += milliseconds(',"duration_ms":', record.durationMs);
  line += milliseconds(',"first_token_ms":', record.firstTokenMs);
  line += milliseconds(',"overhead_ms":', record.overheadMs);
  if (usage !== undefined) line += serialiseUsage(usage, cost, record.attempts.findLast(isBilled)?.priceVersion);
  if (record.details !== undefined) line += `,${JSON.stringify(record.details).slice(1, -1)}`;
  line += ',"attempts":[';
  let separator = '';
  for (const attempt of record.attempts) {
    line += separator + serialiseAttempt(attempt, record.attempts.length > 1);
    separator = ',';
  }
  line += ']}';
  // Measuring the string makes V8 flatten it once, where the journal and the log would each walk its pieces.
  Buffer.byteLength(line);
  return line;
}

function isBilled({ usage }: AttemptRecord): boolean {
  return usage !== undefined;
}

/** The usage of a request's only attempt is the same as the request's, and is not repeated. */
function serialiseAttempt(attempt: AttemptRecord, isOneOfSeveral: boolean): string {
  return (
    text('{"provider":', attempt.provider) +
    text(',"model":', attempt.model) +
    `,"outcome":"${attempt.outcome}","status":${attempt.status ?? 'null'}` +
    text(',"error_code":', attempt.errorCode) +
    (attempt.message === undefined ? '' : serialiseMessage(attempt.message)) +
    text(',"provider_request_id":', attempt.providerRequestId) +
    (attempt.repairs === undefined ? '' : `,"repairs":${JSON.stringify(attempt.repairs)}`) +
    (attempt.chargedTo === undefined ? '' : `,"charged_to":${JSON.stringify(attempt.chargedTo)}`) +
    (isOneOfSeveral && attempt.usage ? serialiseUsage(attempt.usage, attempt.cost, attempt.priceVersion) : '') +
    (attempt.usage === undefined ? '' : serialiseUsageDetail(attempt.usage)) +
    (attempt.partialCost === undefined ? '' : `,"partial_cost_usd":${formatUsd(attempt.partialCost)}`) +
    (attempt.costLines === undefined ? '' : `,"cost_lines":${JSON.stringify(attempt.costLines.map(toCostEntry))}`) +
    `${milliseconds(',"duration_ms":', attempt.durationMs)}}`
  );
}

function serialiseMessage(message: ProviderMessage): string {
  return message.isContent ? ',"provider_message_withheld":true' : text(',"provider_message":', message.text);
}

/** The totals include the parts that follow them, as they do in OpenAI's usage. */
function serialiseUsage(usage: Usage, cost: NanoUsd | undefined, priceVersion: string | undefined): string {
  return (
    `,"input_tokens":${totalInput(usage)},"cache_read_tokens":${usage.cacheRead},"cache_write_tokens":${usage.cacheWrite}` +
    `,"output_tokens":${usage.output + usage.reasoning},"reasoning_tokens":${usage.reasoning}` +
    `,"usage_estimated":${usage.estimated},"cost_usd":${cost === undefined ? 'null' : formatUsd(cost)}` +
    text(',"price_version":', priceVersion)
  );
}

/** Writes what a repricing needs to know beyond the token counts. Most attempts have none of it. */
function serialiseUsageDetail(usage: Usage): string {
  const detail = usageDetailOf(usage);
  return detail === undefined ? '' : `,"usage_detail":${JSON.stringify(detail)}`;
}

const NEEDS_NO_ESCAPES = /^[ !#-[\]-~]*$/;

function text(key: string, value: string | undefined): string {
  if (value === undefined) return '';
  return NEEDS_NO_ESCAPES.test(value) ? `${key}"${value}"` : key + JSON.stringify(value);
}

/** Prints milliseconds from whole microseconds, since printing a fraction is several times slower. */
function milliseconds(key: string, value: number | undefined): string {
  if (value === undefined) return '';
  const micros = Math.round(value * 1000);
  return `${key}${Math.floor(micros / 1000)}.${threeDigits(micros % 1000)}`;
}

function threeDigits(value: number): string {
  return `${value < 10 ? '00' : value < 100 ? '0' : ''}${value}`;
}

let isoSecond = -1;
let isoPrefix = '';

function isoTime(time: number): string {
  const second = Math.floor(time / 1000);
  if (second !== isoSecond) {
    isoSecond = second;
    isoPrefix = new Date(time).toISOString().slice(0, -4);
  }
  return `${isoPrefix}${threeDigits(time - second * 1000)}Z`;
}
