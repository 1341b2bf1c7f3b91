import { GatewayError, type FailureKind } from '@sluice/core';
import type { ErrorReport } from '@sluice/dialects';
import type { FailureRule } from './presets';

export type ErrorShape = 'openai' | 'anthropic' | 'google' | 'aws';

/** A provider's failure, as far as it could be read. */
export interface ProviderFailure {
  /** 200 for an error inside a successful response. */
  readonly status: number;
  /** `undefined` if the body was not an error that we can read, such as a proxy's web page. */
  readonly report: ErrorReport | undefined;
  readonly retryAfterMs: number | undefined;
  /** Set if the client's dialect has the same error shape as the provider's, so that errors can be relayed verbatim. */
  readonly sharedShape?: ErrorShape;
}

/** What classification needs to know about the provider. `scrub` removes the provider's secrets from a text. */
export interface FailureSource {
  readonly name: string;
  readonly rules: readonly FailureRule[];
  scrub(text: string): string;
}

/** Most vendors say that a prompt is too long only in the error's message, and each words it differently. */
const CONTEXT_OVERFLOW = new RegExp(
  [
    'maximum (?:context|prompt) length',
    '(?:prompt|input) (?:is )?too long',
    'exceeds? (?:the )?(?:available |max(?:imum)? )?(?:context|number of tokens)',
    'context (?:window|length|size) (?:has been )?exceed',
    'reduce the length of the messages',
    "longer than the model's context",
    'input tokens exceeded',
  ].join('|'),
  'i',
);

/** Rules for all vendors, since any of them can be configured as `openai-compatible`. */
const COMMON_RULES: readonly FailureRule[] = [
  // OpenAI reports an empty account as a 429, and xAI and Google report a bad key as a 400.
  {
    kind: 'misconfigured',
    code: /^(?:insufficient_quota|invalid_api_key|billing_not_active|billing_hard_limit_reached)$/,
  },
  { kind: 'misconfigured', message: /^(?:Incorrect API key provided|API key not valid|Please pass a valid API key)/ },
  // Groq reports a request that exceeds its tokens a minute as a 413.
  { kind: 'rate_limit', code: /^rate_limit_exceeded$/ },
  // Ollama and llama.cpp report this refusal by a model's chat template as a 500.
  { kind: 'request', message: /(?:^|Exception: )system message must be at the beginning\.?\s*$/i },
  // The Responses API reports an unknown model as a 400.
  { kind: 'not_found', code: /^model_not_found$/ },
  { kind: 'context_overflow', code: /^(?:context_length_exceeded|exceed_context_size_error)$/ },
  { kind: 'content_filter', code: /^(?:content_filter|content_policy_violation|ResponsibleAIPolicyViolation)$/ },
];

/** The status to assume for an error that arrives inside a 200 response and names no status. */
const STATUS_BY_TYPE: readonly [RegExp, number][] = [
  [/rate_?limit/i, 429],
  [/authentication|permission/i, 401],
  [/not_?found/i, 404],
  [/invalid_?(?:request|prompt|image)|bad_?request|validation/i, 400],
  [/^overloaded_error/, 529],
];

const MAX_DETAIL_LENGTH = 2000;

/** Classifies a provider's failure, and builds the error that the client may see. */
export function classifyFailure(provider: FailureSource, failure: ProviderFailure): GatewayError {
  const { report, retryAfterMs } = failure;
  const status = failure.status === 200 ? impliedStatus(report) : failure.status;
  const kind = kindOf(status, report, provider.rules);
  const how = failure.status === 200 ? 'inside its response' : `with status ${failure.status}`;
  const sentence = (what: string): string => `The provider "${provider.name}" ${what}.`;

  if (kind === 'misconfigured') {
    // The provider's message is withheld, because it can quote part of the key and only the operator can act on it.
    const [code, what] = misconfiguration(status, report);
    return new GatewayError({ kind, status: 502, code, message: sentence(`${what} (${how})`) });
  }
  const detail = report && provider.scrub(report.message).slice(0, MAX_DETAIL_LENGTH);
  const statesRetryDelay = detail?.includes('try again in');
  const relayedBody = relayableBody(provider, failure, kind);
  if (kind === 'provider' || kind === 'timeout') {
    // Claude Code waits longer, or changes model, at Anthropic's own status for overload.
    const faultStatus = status === 529 && relayedBody !== undefined ? 529 : 502;
    const [ownStatus, code] = kind === 'timeout' ? [504, 'provider_timeout'] : [faultStatus, 'provider_error'];
    return new GatewayError({
      kind,
      status: ownStatus,
      code,
      message: sentence(`failed ${how}`),
      detail,
      relayedBody,
      retryAfterMs,
      statesRetryDelay,
    });
  }
  const [usualStatus, code] = RELAYED[kind] ?? REJECTED;
  return new GatewayError({
    kind,
    status: kind === 'request' && status >= 400 && status < 500 ? status : usualStatus,
    code,
    message: sentence(`refused the request ${how}`),
    detail,
    relayedBody,
    retryAfterMs,
    statesRetryDelay,
  });
}

/** Returns the provider's own error body for the client, or `undefined` if the body cannot be relayed. */
function relayableBody(
  provider: FailureSource,
  { report, sharedShape }: ProviderFailure,
  kind: FailureKind,
): string | undefined {
  if (report === undefined || sharedShape === undefined) return undefined;
  if (sharedShape === 'anthropic')
    return report.body?.type === 'error' ? scrubbed(provider, report.body, report.text) : undefined;
  if (kind === 'provider' || kind === 'timeout') return undefined;
  // Google's SDKs ignore an error in a stream unless it states its status.
  if (sharedShape === 'google' && (report.body === undefined || report.status === undefined)) return undefined;
  if (report.body !== undefined) return scrubbed(provider, report.body, report.text);
  const { type = null, param = null, code = (RELAYED[kind] ?? REJECTED)[1] } = report;
  const message = provider.scrub(report.message).slice(0, MAX_DETAIL_LENGTH);
  return message === '' ? undefined : scrubbed(provider, { error: { message, type, param, code } }, undefined);
}

/** Returns the provider's original text on one line, or re-serialised JSON if the body holds a secret, even an escaped one. */
function scrubbed(provider: FailureSource, body: object, original: string | undefined): string {
  const plain = JSON.stringify(body);
  const clean = provider.scrub(plain);
  return original === undefined || clean !== plain ? clean : provider.scrub(original.replace(/[\r\n]+/g, ' ').trim());
}

const REJECTED = [400, 'provider_rejected_request'] as const;

const RELAYED: Partial<Record<FailureKind, [status: number, code: string]>> = {
  context_overflow: [400, 'context_length_exceeded'],
  content_filter: [400, 'content_filter'],
  not_found: [404, 'model_not_found'],
  rate_limit: [429, 'rate_limit_exceeded'],
};

function kindOf(status: number, report: ErrorReport | undefined, rules: readonly FailureRule[]): FailureKind {
  // A 401 is always a misconfiguration, so its text is never relayed.
  if (status === 401) return 'misconfigured';
  if (report !== undefined) {
    const ruleKind = [...rules, ...COMMON_RULES].find((rule) => applies(rule, report))?.kind;
    const mayOverflow = ruleKind === 'request' || (ruleKind === undefined && ![402, 403, 429].includes(status));
    if (mayOverflow && CONTEXT_OVERFLOW.test(report.message)) return 'context_overflow';
    if (ruleKind !== undefined) return ruleKind;
  }
  if (status === 429) return 'rate_limit';
  if (status === 408 || status === 504) return 'timeout';
  if (status === 404 && report !== undefined && !report.plain) return 'not_found';
  if ((status >= 300 && status < 400) || (status >= 402 && status <= 405) || status === 407) return 'misconfigured';
  // 498 is Groq's "no capacity".
  if (status >= 400 && status < 498 && ![409, 421, 424, 425].includes(status)) return 'request';
  return 'provider';
}

function applies({ code, message }: FailureRule, report: ErrorReport): boolean {
  return Boolean(code?.test(report.code ?? '') || code?.test(report.type ?? '') || message?.test(report.message));
}

function impliedStatus(report: ErrorReport | undefined): number {
  const labels = `${report?.type} ${report?.code}`;
  return report?.status ?? STATUS_BY_TYPE.find(([pattern]) => pattern.test(labels))?.[1] ?? 500;
}

function misconfiguration(status: number, report: ErrorReport | undefined): [code: string, what: string] {
  if (status < 400)
    return ['provider_redirected', 'responded with a redirect, which is not followed; check its base_url'];
  if (status === 405 || (status === 404 && (report === undefined || report.plain))) {
    return ['provider_route_not_found', 'has no such route; check its base_url'];
  }
  const unpaid = status === 402 || status === 429 || /credit balance|usage limits/.test(report?.message ?? '');
  return [
    'provider_auth_failed',
    unpaid ? "says that the gateway's account has no credit or quota" : "refused the gateway's key or account",
  ];
}
