import { IsIn, IsInt, IsOptional, Matches, Max, Min } from 'class-validator';
import { IsLabel, mustBe } from '@sluice/config';
import type { LedgerEntry, OriginalEntry } from '@sluice/ledger';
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
  @IsOptional() @IsLabel(200) client_request_id?: string;
  /** Part of the model's name as clients gave it, in any case. */
  @IsOptional() @IsLabel(256) model_contains?: string;
  /** Selects requests with a failed attempt, even if another succeeded. `provider` and `target_model` apply to it. */
  @IsOptional() @IsIn(['failed'], mustBe('failed')) attempt?: 'failed';
  /** The `next_since` of an earlier response. Selects the requests that have been stored since, and a few from before. */
  @IsOptional() @Matches(/^\d{1,15}-\d{1,15}$/, mustBe('the next_since of an earlier response')) since?: string;
}

/** One call to a provider. An attempt has its own tokens and cost only if the request made several attempts. */
export class AttemptView {
  provider!: string;
  /** The model that the provider was asked for. */
  model!: string;
  /** `ok`, or the classification of the error. */
  outcome!: string;
  /** The provider's HTTP status. */
  status!: number | null;
  duration_ms!: number;
  error_code?: string;
  /** The provider's own message about the failure, without credentials, in up to 500 characters. */
  provider_message?: string;
  /** True if the provider's message could quote the prompt. It is then kept only with the request's logged content. */
  provider_message_withheld?: boolean;
  provider_request_id?: string;
  /** The kinds of repair that this attempt was sent with, after the same target had refused the request. */
  repairs?: string[];
  /** The budgets for one model, and the shared customer, that this attempt's cost was also charged to. */
  charged_to?: string[];
  input_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  reasoning_tokens?: number;
  usage_estimated?: boolean;
  cost_usd?: number | null;
  price_version?: string;
  /** The amount that was counted against budgets, if only some of the usage had a rate. */
  partial_cost_usd?: number;
  /** The itemised cost. Absent if the cost is only plain tokens at the standard rates. */
  cost_lines?: CostLine[];
}

export class GuardrailView {
  name!: string;
  on!: 'input' | 'output';
  /** `failed` means that an external guardrail could not be consulted. */
  outcome!: 'blocked' | 'redacted' | 'recorded' | 'injected' | 'failed';
  /** The number of findings of each kind, or the reason why the guardrail failed. */
  found!: Record<string, number>;
}

/** A target that was skipped without being called. */
export class SkipView {
  provider!: string;
  model!: string;
  /** `resting` means that the target was in a cooldown that its provider had asked for. */
  reason!: 'drained' | 'breaker_open' | 'resting' | 'unsuited' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
  /** For the reason `unsuited`, the feature that the target does not support. */
  detail?: string;
  /** The number of attempts that had been made before the target was skipped. */
  after_attempts!: number;
}

export class AttemptMessageView {
  /** The attempt's position in the request's `attempts`, from 0. */
  attempt!: number;
  message!: string;
}

export class ContentView {
  id!: string;
  /** The request's JSON, after any changes by guardrails. */
  prompt!: string | null;
  /** The text of the response that the client received. */
  answer!: string | null;
  /** True if the prompt was too long, so that its middle is left out. */
  prompt_cut!: boolean;
  answer_cut!: boolean;
  /** The providers' messages that the request's attempts withhold. */
  provider_messages!: AttemptMessageView[];
}

export class RequestView implements LedgerEntry, OriginalEntry {
  id!: string;
  /** When the request arrived. */
  time!: string;
  key_id!: string;
  team!: string | null;
  /** The id of the user whom the credential belonged to. */
  user!: string | null;
  end_user!: string | null;
  tags!: string[];
  client_request_id!: string | null;
  endpoint!: string;
  /** The model as the client named it. */
  model!: string;
  /** The wildcard pattern that the model's name matched. */
  model_pattern!: string | null;
  stream!: boolean;
  /** The HTTP status. A stream that failed after it began has the status 200, so use `outcome` to detect errors. */
  status!: number;
  outcome!: 'ok' | 'error' | 'cancelled';
  error_code!: string | null;
  error!: string | null;
  duration_ms!: number;
  first_token_ms!: number | null;
  overhead_ms!: number | null;
  /** Input tokens, including cached ones. Null if no provider used any. */
  input_tokens!: number | null;
  cache_read_tokens!: number | null;
  cache_write_tokens!: number | null;
  /** Output tokens, including reasoning. */
  output_tokens!: number | null;
  reasoning_tokens!: number | null;
  usage_estimated!: boolean;
  /** The cost. If the request is `unpriced`, this is only the part that was counted against budgets. */
  cost_usd!: number | null;
  /** True if some of the usage had no price. */
  unpriced!: boolean;
  /** What had no rate, such as `image_generation` or `tier:priority`. Empty if the model has no price at all. */
  unpriced_items!: string[];
  /** The tier that the provider used, unless it was the standard one. */
  service_tier!: string | null;
  price_version!: string | null;
  attempts!: AttemptView[];
  /** True for a raw call, whose usage cannot be measured. */
  usage_unmeasured!: boolean;
  /** The images, seconds, characters and hosted tool calls that the request used. */
  units!: Record<string, number> | null;
  cache!: 'hit' | 'miss' | null;
  /** The similarity of the prompts, for a semantic cache hit. */
  cache_similarity!: number | null;
  /** What the cached response cost when it was generated. */
  saved_usd!: number | null;
  saved_tokens!: number | null;
  /** The guardrails that found or changed something. */
  guardrails!: GuardrailView[];
  /**
   * For an embedding, a moderation or a job's bill that the gateway recorded itself, the id of the request that caused
   * it.
   */
  parent_id!: string | null;
  /** The id of the file, batch or stored response that the request created. */
  object_id!: string | null;
  /** The first 16 targets that were skipped. */
  skipped!: SkipView[];
  /** The request fields that the last attempt's translation left out or changed. */
  dropped!: string[];
  /** The limit on each choice's output tokens that the gateway added so that the response fits a budget. */
  token_cap!: number | null;
  /** The cost as it was first recorded. Only a request that has been repriced has this field and the next three. */
  original_cost_usd?: number | null;
  original_unpriced?: boolean;
  original_price_version?: string | null;
  /** The latest repricing that changed the request. */
  repricing_id?: string;
}

export class RequestPage extends Page {
  data!: RequestView[];
  /** Set if the search stopped at this time before the page was full. `next_cursor` continues it. */
  searched_back_to!: string | null;
  /** The `since` of a live feed's next poll. Take it from the first page. */
  next_since!: string;
}
