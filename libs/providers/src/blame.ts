import { GatewayError, type FailureKind } from '@sluice/core';
import type { ErrorReport } from '@sluice/dialects';
import type { BlameRule } from './presets';

export type ErrorShape = 'openai' | 'anthropic';

/** A provider's failure, as far as it could be read. */
export interface ProviderFailure {
  /** 200 for an error inside a successful response. */
  readonly status: number;
  /** `undefined` if the body was not an error that we can read, such as a proxy's web page. */
  readonly report: ErrorReport | undefined;
  readonly retryAfterMs: number | undefined;
  /** Present if the client reads errors in the provider's own shape, and so can have them word for word. */
  readonly sharedShape?: ErrorShape;
}

export interface Blamed {
  readonly name: string;
  readonly rules: readonly BlameRule[];
  scrub(text: string): string;
}

/** Most vendors say that a prompt is too long only in words, each in its own. */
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

/** Rules for all vendors, since any of them can stand behind `openai-compatible`. */
const COMMON_RULES: readonly BlameRule[] = [
  // OpenAI's empty account is a 429, and xAI's and Google's bad key a 400.
  {
    kind: 'misconfigured',
    code: /^(?:insufficient_quota|invalid_api_key|billing_not_active|billing_hard_limit_reached)$/,
  },
  { kind: 'misconfigured', message: /^(?:Incorrect API key provided|API key not valid|Please pass a valid API key)/ },
  // Responses answers an unknown model with a 400.
  { kind: 'not_found', code: /^model_not_found$/ },
  { kind: 'context_overflow', code: /^(?:context_length_exceeded|exceed_context_size_error)$/ },
  { kind: 'content_filter', code: /^(?:content_filter|content_policy_violation|ResponsibleAIPolicyViolation)$/ },
];

/** For an error inside a 200 that names no status. */
const STATUS_BY_TYPE: readonly [RegExp, number][] = [
  [/rate_?limit/i, 429],
  [/authentication|permission/i, 401],
  [/not_?found/i, 404],
  [/invalid_?(?:request|prompt|image)|bad_?request|validation/i, 400],
  [/^overloaded_error/, 529],
];

const MAX_DETAIL_LENGTH = 2000;

/** Decides whose fault a provider's failure is, and what the client may hear of it. */
export function blame(provider: Blamed, failure: ProviderFailure): GatewayError {
  const { report, retryAfterMs } = failure;
  const status = failure.status === 200 ? impliedStatus(report) : failure.status;
  const kind = classify(status, report, provider.rules);
  const how = failure.status === 200 ? 'inside its answer' : `with status ${failure.status}`;
  const say = (what: string): string => `The provider "${provider.name}" ${what}.`;

  if (kind === 'misconfigured') {
    // Its own words are withheld: they can quote part of the key, and only the operator can act on them.
    const [code, what] = misconfiguration(status, report);
    return new GatewayError({ kind, status: 502, code, message: say(`${what} (${how})`) });
  }
  const detail = report && provider.scrub(report.message).slice(0, MAX_DETAIL_LENGTH);
  const statesRetryDelay = detail?.includes('try again in');
  const relayedBody = relayable(provider, failure, kind);
  if (kind === 'provider' || kind === 'timeout') {
    // Claude Code waits longer, or changes model, at Anthropic's own status for overload.
    const faultStatus = status === 529 && relayedBody !== undefined ? 529 : 502;
    const [ownStatus, code] = kind === 'timeout' ? [504, 'provider_timeout'] : [faultStatus, 'provider_error'];
    return new GatewayError({
      kind,
      status: ownStatus,
      code,
      message: say(`failed ${how}`),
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
    message: say(`refused the request ${how}`),
    detail,
    relayedBody,
    retryAfterMs,
    statesRetryDelay,
  });
}

/** The error body that the client gets in the provider's own words, if it can read them. */
function relayable(provider: Blamed, { report, sharedShape }: ProviderFailure, kind: FailureKind): string | undefined {
  if (report === undefined || sharedShape === undefined) return undefined;
  if (sharedShape === 'anthropic')
    return report.body?.type === 'error' ? scrubbed(provider, report.body, report.text) : undefined;
  if (kind === 'provider' || kind === 'timeout') return undefined;
  if (report.body !== undefined) return scrubbed(provider, report.body, report.text);
  const { type = null, param = null, code = (RELAYED[kind] ?? REJECTED)[1] } = report;
  const message = provider.scrub(report.message).slice(0, MAX_DETAIL_LENGTH);
  return message === '' ? undefined : scrubbed(provider, { error: { message, type, param, code } }, undefined);
}

/** The provider's own text on one line, unless a secret hides in it behind escapes. */
function scrubbed(provider: Blamed, body: object, original: string | undefined): string {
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

function classify(status: number, report: ErrorReport | undefined, rules: readonly BlameRule[]): FailureKind {
  // Whatever else a 401 says, its text is never relayed.
  if (status === 401) return 'misconfigured';
  if (report !== undefined) {
    const ruled = [...rules, ...COMMON_RULES].find((rule) => applies(rule, report))?.kind;
    const mayOverflow = ruled === 'request' || (ruled === undefined && ![402, 403, 429].includes(status));
    if (mayOverflow && CONTEXT_OVERFLOW.test(report.message)) return 'context_overflow';
    if (ruled !== undefined) return ruled;
  }
  if (status === 429) return 'rate_limit';
  if (status === 408 || status === 504) return 'timeout';
  if (status === 404 && report !== undefined && !report.plain) return 'not_found';
  if ((status >= 300 && status < 400) || (status >= 402 && status <= 405) || status === 407) return 'misconfigured';
  // 498 is Groq's "no capacity".
  if (status >= 400 && status < 498 && ![409, 421, 424, 425].includes(status)) return 'request';
  return 'provider';
}

function applies({ code, message }: BlameRule, report: ErrorReport): boolean {
  return Boolean(code?.test(report.code ?? '') || code?.test(report.type ?? '') || message?.test(report.message));
}

function impliedStatus(report: ErrorReport | undefined): number {
  const labels = `${report?.type} ${report?.code}`;
  return report?.status ?? STATUS_BY_TYPE.find(([pattern]) => pattern.test(labels))?.[1] ?? 500;
}

function misconfiguration(status: number, report: ErrorReport | undefined): [code: string, what: string] {
  if (status < 400)
    return ['provider_redirected', 'answered with a redirect, which is not followed; check its base_url'];
  if (status === 405 || (status === 404 && (report === undefined || report.plain))) {
    return ['provider_route_not_found', 'has no such route; check its base_url'];
  }
  const unpaid = status === 402 || status === 429 || /credit balance|usage limits/.test(report?.message ?? '');
  return [
    'provider_auth_failed',
    unpaid ? "says that the gateway's account has no credit or quota" : "refused the gateway's key or account",
  ];
}
