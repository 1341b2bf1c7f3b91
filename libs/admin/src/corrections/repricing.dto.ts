import { IsBoolean, IsOptional } from 'class-validator';
import { IsLabel, IsMoment, mustBe } from '@sluice/config';
import { Page } from '../paging.dto';

export class NewRepricing {
  /** The start of the range, inclusive: a date, which starts at midnight UTC, or a time with its zone. */
  @IsMoment() from!: string;
  /** The end of the range, exclusive. */
  @IsMoment() to!: string;
  @IsLabel(1000) reason!: string;
  /** Limits the repricing to one model, as clients named it or as the provider was asked for it. */
  @IsOptional() @IsLabel(256) model?: string;
  /** True to compute the figures and change nothing. */
  @IsOptional() @IsBoolean(mustBe('true or false')) dry_run?: boolean;
}

/** The numbers of requests that were left as they are, because they cannot be repriced exactly. */
export class SkipReasons {
  /** The config no longer has a target with the attempt's provider and model. */
  no_target!: number;
  /** Several targets match the attempt, at different prices. */
  ambiguous_target!: number;
  /** The target still has no price for something that the request used. */
  no_price!: number;
  /** The price depends on something that the request's row does not record. */
  usage_incomplete!: number;
}

/** A repricing. While it is running, its figures cover the requests before `completed_until`. */
export class RepricingView {
  id!: string;
  status!: 'running' | 'completed';
  dry_run!: boolean;
  from!: string;
  to!: string;
  model!: string | null;
  reason!: string;
  actor!: string;
  created_at!: string;
  completed_at!: string | null;
  completed_until!: string;
  /** The number of requests that were examined. */
  requests!: number;
  changed_requests!: number;
  /** The number of changed requests that were unpriced, and now have a whole cost. */
  newly_priced_requests!: number;
  skipped_requests!: number;
  skipped!: SkipReasons;
  /** The cost of all the examined requests before the repricing. */
  cost_before_usd!: number;
  cost_after_usd!: number;
  difference_usd!: number;
}

export class RepricingPage extends Page {
  data!: RepricingView[];
}
