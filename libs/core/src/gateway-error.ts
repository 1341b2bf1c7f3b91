/** Whose fault a failure is. Retries, fallbacks and breakers act on this alone. */
export type FailureKind =
  /** The client's request is wrong, and would be wrong anywhere. */
  | 'request'
  /** This target cannot take the request, and was not called. Another may. */
  | 'unsuited'
  /** This target is at the quota that it declared, and was not called. */
  | 'full'
  /** The prompt does not fit this model. */
  | 'context_overflow'
  /** This provider's filter refused the prompt or the answer. */
  | 'content_filter'
  /** This provider does not know the model. */
  | 'not_found'
  /** Our key, account or URL for this provider is wrong, so asking it again cannot help. */
  | 'misconfigured'
  | 'rate_limit'
  /** The provider failed, could not be reached, or sent something that is not an answer. */
  | 'provider'
  | 'timeout'
  /** The gateway itself is full, stopping or broken. */
  | 'gateway'
  /** The client left, or stopped reading. */
  | 'cancelled';

type ExceededLimit = 'requests' | 'tokens' | 'concurrency';

export interface GatewayErrorFields {
  readonly kind: FailureKind;
  readonly status: number;
  readonly code: string;
  /** Our own words. They are logged, so they hold no prompt and no secret. */
  readonly message: string;
  /** The request field at fault. */
  readonly param?: string;
  /** The provider's words, scrubbed. They can quote the prompt, so they go to the client only. */
  readonly detail?: string;
  /** The provider's own error body, scrubbed, when the client should get it word for word. */
  readonly relayedBody?: string;
  /** An adapter's wording of the whole body. */
  readonly restatedBody?: string;
  readonly retryAfterMs?: number;
  /** True if the message or the detail already contains "try again in" and a delay, which Codex parses. */
  readonly statesRetryDelay?: boolean;
  /** What an account's exceeded rate or concurrency limit counts. Absent for budgets, quotas and providers' limits. */
  readonly exceededLimit?: ExceededLimit;
  /** This request may have caused it, so it is not held against the target. */
  readonly inconclusive?: boolean;
  /** A client's own retries cannot help. */
  readonly final?: boolean;
}

export class GatewayError extends Error implements GatewayErrorFields {
  readonly kind: FailureKind;
  readonly status: number;
  readonly code: string;
  readonly param?: string;
  readonly detail?: string;
  readonly relayedBody?: string;
  readonly restatedBody?: string;
  readonly retryAfterMs?: number;
  readonly statesRetryDelay?: boolean;
  readonly exceededLimit?: ExceededLimit;
  readonly inconclusive?: boolean;
  readonly final?: boolean;

  constructor(fields: GatewayErrorFields, cause?: unknown) {
    super(fields.message, cause === undefined ? undefined : { cause });
    this.kind = fields.kind;
    this.status = fields.status;
    this.code = fields.code;
    this.param = fields.param;
    this.detail = fields.detail;
    this.relayedBody = fields.relayedBody;
    this.restatedBody = fields.restatedBody;
    this.retryAfterMs = fields.retryAfterMs;
    this.statesRetryDelay = fields.statesRetryDelay;
    this.exceededLimit = fields.exceededLimit;
    this.inconclusive = fields.inconclusive;
    this.final = fields.final;
  }

  /** The message followed by the provider's detail. Only the client may see it, because the detail can quote the prompt. */
  get clientMessage(): string {
    return this.detail ? `${this.message} It said: ${this.detail}` : this.message;
  }

  /** Anything thrown that is not a GatewayError is a bug of ours, kept as the `cause`. */
  static from(thrown: unknown): GatewayError {
    if (thrown instanceof GatewayError) return thrown;
    const message = 'The gateway failed unexpectedly. Its log has the cause.';
    return new GatewayError({ kind: 'gateway', status: 500, code: 'internal_error', message }, thrown);
  }
}

export function invalidRequest(code: string, message: string, param?: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 400, code, message, param });
}

/** `what` completes the sentence "No target of this model takes ...", which the client hears only if none does. */
export function unsuited(what: string, param?: string): GatewayError {
  const message = `No target of this model takes ${what}.`;
  return new GatewayError({ kind: 'unsuited', status: 400, code: 'unsupported_request', message, param });
}

/** `problem` completes the sentence "The provider's answer ...". */
export function malformedAnswer(problem: string, code = 'invalid_provider_answer'): GatewayError {
  return new GatewayError({ kind: 'provider', status: 502, code, message: `The provider's answer ${problem}.` });
}
