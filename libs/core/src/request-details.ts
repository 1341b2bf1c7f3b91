/** What one guardrail found in a request or its response. A result never holds the text itself. */
export interface GuardrailResult {
  readonly name: string;
  readonly on: 'input' | 'output';
  /** `failed` means that an external guardrail could not be consulted. */
  readonly outcome: 'blocked' | 'redacted' | 'recorded' | 'injected' | 'failed';
  /** The number of findings of each kind, or the reason why the guardrail failed. */
  readonly found: Record<string, number>;
}

/** A file, batch or response that a provider keeps for the tenant that created it. */
export interface CreatedObject {
  readonly kind: 'file' | 'batch' | 'response';
  readonly id: string;
  readonly provider: string;
  /** For a job at the provider, the amount reserved of each budget until it is billed, in billionths of a dollar. */
  readonly held?: number;
  /** For a job at the provider, the tokens reserved of each daily limit until it is billed. */
  readonly heldTokens?: number;
  /** For a job at the provider, the holders that it will be charged to. */
  readonly holders?: readonly string[];
  readonly facts?: object;
}

/** A target that was skipped without being called. */
export interface SkippedTarget {
  readonly provider: string;
  readonly model: string;
  readonly reason:
    'drained' | 'breaker_open' | 'resting' | 'unsuited' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
  /** For the reason `unsuited`, the feature that the target does not support. */
  readonly detail?: string;
  /** The number of attempts that had been made before the target was skipped. */
  readonly after_attempts: number;
}

/**
 * The fields that only some requests have, under their names in the journal and the log. Each also needs an entry in
 * the ledger's `FIELDS`.
 */
export interface RequestDetails {
  cache?: 'hit' | 'miss';
  /** The similarity of the prompts, for a semantic cache hit. */
  cache_similarity?: number;
  /** What the cached response cost when it was generated. Null if that was not known. */
  saved_usd?: number | null;
  saved_tokens?: number;
  guardrails?: GuardrailResult[];
  /** The images, seconds, characters and hosted tool calls of all the request's attempts. */
  units?: Record<string, number>;
  /** The tier that the provider used, unless it was the standard one. */
  service_tier?: string;
  /** The items that the request used and that its target's price has no rate for. */
  unpriced_items?: string[];
  usage_unmeasured?: true;
  /** For an internal call or a job's bill, the id of the request that caused it. */
  parent_id?: string;
  object?: CreatedObject;
  skipped?: SkippedTarget[];
  /** The cap on each choice that the gateway added to the last attempt, so that the response fits a budget. */
  token_cap?: number;
  /** What the last attempt's translation left out or changed. */
  dropped?: string[];
}
