/** What one guardrail found in a request or its answer. It never holds the text. */
export interface GuardrailResult {
  readonly name: string;
  readonly on: 'input' | 'output';
  /** With `failed`, an outside check could not be made. */
  readonly outcome: 'blocked' | 'redacted' | 'recorded' | 'injected' | 'failed';
  /** How many of each kind of thing, or why the check failed. */
  readonly found: Record<string, number>;
}

/** Something that a provider keeps for the tenant that made it. */
export interface MadeObject {
  readonly kind: 'file' | 'batch' | 'response';
  readonly id: string;
  readonly provider: string;
  /** For work that goes on at the provider: what is set aside of each budget until it is billed, in billionths of a dollar. */
  readonly held?: number;
  /** The same for daily token limits. */
  readonly heldTokens?: number;
  readonly facts?: object;
}

/** A target that was passed over, and not called. */
export interface SkippedTarget {
  readonly provider: string;
  readonly model: string;
  readonly reason: 'breaker_open' | 'resting' | 'unsuited' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
  /** For `unsuited`, what it could not take. */
  readonly detail?: string;
  /** How many attempts had been made by then. */
  readonly after_attempts: number;
}

/** What only some requests have, named as the journal and the log name it. */
export interface RequestDetails {
  cache?: 'hit' | 'miss';
  /** For a hit by meaning. */
  cache_similarity?: number;
  /** What the answer cost when it was made. Null if that was not known. */
  saved_usd?: number | null;
  saved_tokens?: number;
  guardrails?: GuardrailResult[];
  /** The images, seconds, characters and hosted tool calls of all its attempts. */
  units?: Record<string, number>;
  /** The tier that the provider used, unless it was the standard one. */
  service_tier?: string;
  /** What it used that its target's price has no rate for. */
  unpriced_items?: string[];
  usage_unmeasured?: true;
  /** The request that the gateway made this one for. */
  parent_id?: string;
  object?: MadeObject;
  skipped?: SkippedTarget[];
  /** The cap on each choice that the gateway added to the last attempt, so that the response fits a budget. */
  token_cap?: number;
  /** What the last attempt's translation left out or changed. */
  dropped?: string[];
}
