import type { AccountRef } from './account';

/** The classification of an error. Retries, fallbacks and circuit breakers act on this value. */
export type FailureKind =
  /** The request is invalid. Unless the error has a `recourse`, it would be invalid at any target. */
  | 'request'
  /** The target does not support the request, and was not called. Another target may support it. */
  | 'unsuited'
  /** The target has reached its configured quota, and was not called. */
  | 'full'
  /** The prompt does not fit the model's context window. */
  | 'context_overflow'
  /** The provider's content filter rejected the prompt or the response. */
  | 'content_filter'
  /** This provider does not know the model. */
  | 'not_found'
  /** The gateway's key, account or URL for the provider is wrong, so a retry cannot help. */
  | 'misconfigured'
  | 'rate_limit'
  /** The provider failed, was unreachable, or sent an invalid response. */
  | 'provider'
  | 'timeout'
  /** The gateway itself is overloaded, shutting down or broken. */
  | 'gateway'
  /** The client disconnected, or stopped reading. */
  | 'cancelled';

type ExceededLimit = 'requests' | 'tokens' | 'concurrency';

/** What may follow a provider's refusal of a request. */
type Recourse =
  /** The gateway has a repair, so the same target is tried again. */
  | 'retry-repaired'
  /** The request was translated, so the refusal may be the gateway's doing, and other targets are tried. */
  | 'fall-back'
  /** The request passed through, so other targets are tried only if an earlier refusal began that. */
  | 'keep-falling-back';

export interface GatewayErrorFields {
  readonly kind: FailureKind;
  readonly status: number;
  readonly code: string;
  /** The gateway's own description. The message is logged, so it must contain no prompt and no secret. */
  readonly message: string;
  /** The request field that caused the error. */
  readonly param?: string;
  /** The provider's message, with secrets removed. Only the client gets it, because it can quote the prompt. */
  readonly detail?: string;
  /** The provider's own error body, with secrets removed. Present if the client should get that body verbatim. */
  readonly relayedBody?: string;
  /** The whole error body as a compatibility adapter has rewritten it. */
  readonly reformattedBody?: string;
  readonly retryAfterMs?: number;
  /** True if the message or the detail already contains "try again in" and a delay, which Codex parses. */
  readonly statesRetryDelay?: boolean;
  /** What an account's exceeded rate or concurrency limit counts. Absent for budgets, quotas and providers' limits. */
  readonly exceededLimit?: ExceededLimit;
  /** True if the request may have caused the error, which then does not count against the target's health. */
  readonly inconclusive?: boolean;
  /** True if retries by the client cannot help. */
  readonly final?: boolean;
  /** For the kind `request`. With no recourse, the error ends the request. */
  readonly recourse?: Recourse;
  /** The account whose policy refused the request. */
  readonly refusedBy?: AccountRef;
}

export class GatewayError extends Error implements GatewayErrorFields {
  readonly kind: FailureKind;
  readonly status: number;
  readonly code: string;
  readonly param?: string;
  readonly detail?: string;
  readonly relayedBody?: string;
  readonly reformattedBody?: string;
  readonly retryAfterMs?: number;
  readonly statesRetryDelay?: boolean;
  readonly exceededLimit?: ExceededLimit;
  readonly inconclusive?: boolean;
  readonly final?: boolean;
  readonly recourse?: Recourse;
  readonly refusedBy?: AccountRef;

  constructor(fields: GatewayErrorFields, cause?: unknown) {
    super(fields.message, cause === undefined ? undefined : { cause });
    this.kind = fields.kind;
    this.status = fields.status;
    this.code = fields.code;
    this.param = fields.param;
    this.detail = fields.detail;
    this.relayedBody = fields.relayedBody;
    this.reformattedBody = fields.reformattedBody;
    this.retryAfterMs = fields.retryAfterMs;
    this.statesRetryDelay = fields.statesRetryDelay;
    this.exceededLimit = fields.exceededLimit;
    this.inconclusive = fields.inconclusive;
    this.final = fields.final;
    this.recourse = fields.recourse;
    this.refusedBy = fields.refusedBy;
  }

  /** The message followed by the provider's detail. Only the client may see it, because the detail can quote the prompt. */
  get clientMessage(): string {
    return this.detail ? `${this.message} It said: ${this.detail}` : this.message;
  }

  /** Wraps a thrown value. Anything but a GatewayError is a bug in the gateway, and becomes the `cause` of a 500. */
  static from(thrown: unknown): GatewayError {
    if (thrown instanceof GatewayError) return thrown;
    const message = 'The gateway failed unexpectedly. The cause is in its log.';
    return new GatewayError({ kind: 'gateway', status: 500, code: 'internal_error', message }, thrown);
  }
}

export function invalidRequest(code: string, message: string, param?: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 400, code, message, param });
}

/**
 * Returns the error for a request that a target does not support. `what` completes the sentence "No target of this
 * model takes ...", which the client sees only if every target rejects the request.
 */
export function unsupportedByTarget(what: string, param?: string): GatewayError {
  const message = `No target of this model takes ${what}.`;
  return new GatewayError({ kind: 'unsuited', status: 400, code: 'unsupported_request', message, param });
}

/**
 * Returns the error for an invalid provider response. `problem` completes the sentence "The provider's answer ...".
 */
export function malformedResponse(problem: string, code = 'invalid_provider_answer'): GatewayError {
  return new GatewayError({ kind: 'provider', status: 502, code, message: `The provider's answer ${problem}.` });
}
