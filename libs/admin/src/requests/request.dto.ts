import { IsIn, IsInt, IsOptional, Max, Min } from 'class-validator';
import { IsLabel, mustBe } from '../input/rules';
import { Page } from '../paging.dto';
import { LedgerQuery } from '../usage/usage.dto';
import { CostLine } from './cost.dto';

const STATUS = mustBe('an HTTP status');

export class RequestQuery extends LedgerQuery {
  @IsOptional() @IsIn(['ok', 'error', 'cancelled'], mustBe('ok, error or cancelled')) outcome?:
    'ok' | 'error' | 'cancelled';
  @IsOptional() @IsInt(STATUS) @Min(100, STATUS) @Max(599, STATUS) status?: number;
  @IsOptional() @IsLabel(64) endpoint?: string;
  @IsOptional() @IsIn(['hit', 'miss'], mustBe('hit or miss')) cache?: 'hit' | 'miss';
  @IsOptional() @IsLabel(256) end_user?: string;
  @IsOptional() @IsLabel(200) client_request_id?: string;
}

/** One call to a provider. It has tokens and a cost of its own only when the request made several. */
export class AttemptView {
  provider!: string;
  /** The model that the provider was asked for. */
  model!: string;
  /** `ok`, or whose fault the failure was. */
  outcome!: string;
  /** The provider's HTTP status. */
  status!: number | null;
  duration_ms!: number;
  error_code?: string;
  provider_request_id?: string;
  input_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  reasoning_tokens?: number;
  usage_estimated?: boolean;
  cost_usd?: number | null;
  price_version?: string;
  /** If only some of its usage had a rate: what was counted against budgets. */
  partial_cost_usd?: number;
  /** Present unless its cost is only plain tokens at the standard rates. */
  cost_lines?: CostLine[];
}

export class GuardrailView {
  name!: string;
  on!: 'input' | 'output';
  /** With `failed`, an outside check could not be made. */
  outcome!: 'blocked' | 'redacted' | 'recorded' | 'injected' | 'failed';
  /** How many of each kind of thing, or why the check failed. */
  found!: Record<string, number>;
}

/** A target that was passed over, and not called. */
export class SkipView {
  provider!: string;
  model!: string;
  /** With `resting`, its provider had asked for a pause. */
  reason!: 'breaker_open' | 'resting' | 'unsuited' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
  /** For `unsuited`, what it could not take. */
  detail?: string;
  /** How many attempts had been made by then. */
  after_attempts!: number;
}

export class ContentView {
  id!: string;
  /** The request's JSON, as guardrails left it. */
  prompt!: string | null;
  /** The text that the client got. */
  answer!: string | null;
  /** It was too long, and its middle is left out. */
  prompt_cut!: boolean;
  answer_cut!: boolean;
}

export class RequestView {
  id!: string;
  /** When it arrived. */
  time!: string;
  key_id!: string;
  team!: string | null;
  end_user!: string | null;
  tags!: string[];
  client_request_id!: string | null;
  endpoint!: string;
  /** As the client named it. */
  model!: string;
  /** The wildcard that the name matched. */
  model_pattern!: string | null;
  stream!: boolean;
  /** A stream that failed after it began has 200 here, so go by `outcome`. */
  status!: number;
  outcome!: 'ok' | 'error' | 'cancelled';
  error_code!: string | null;
  error!: string | null;
  duration_ms!: number;
  first_token_ms!: number | null;
  overhead_ms!: number | null;
  /** Cached tokens included. Null if no provider used any. */
  input_tokens!: number | null;
  cache_read_tokens!: number | null;
  cache_write_tokens!: number | null;
  /** Reasoning included. */
  output_tokens!: number | null;
  reasoning_tokens!: number | null;
  usage_estimated!: boolean;
  /** If it is `unpriced`, only the part that was counted against budgets. */
  cost_usd!: number | null;
  /** Some of its usage had no price. */
  unpriced!: boolean;
  /** What had no rate, such as `image_generation` or `tier:priority`. Empty if the model has no price at all. */
  unpriced_items!: string[];
  /** The tier that the provider used, unless it was the standard one. */
  service_tier!: string | null;
  price_version!: string | null;
  attempts!: AttemptView[];
  /** It was a raw call, whose usage nobody can tell. */
  usage_unmeasured!: boolean;
  /** The images, seconds, characters and hosted tool calls that it used. */
  units!: Record<string, number> | null;
  cache!: 'hit' | 'miss' | null;
  /** For a hit by meaning. */
  cache_similarity!: number | null;
  /** What the cached answer took to make. */
  saved_usd!: number | null;
  saved_tokens!: number | null;
  /** Those that found or did something. */
  guardrails!: GuardrailView[];
  /** For an embedding, a moderation or a job's bill: the request that caused it. */
  parent_id!: string | null;
  /** The file, batch or stored response that it made. */
  object_id!: string | null;
  /** The first 16. */
  skipped!: SkipView[];
  /** What the last attempt's translation left out or changed. */
  dropped!: string[];
  /** The cap on each choice that the gateway added, so that the response fits a budget. */
  token_cap!: number | null;
}

export class RequestPage extends Page {
  data!: RequestView[];
}
