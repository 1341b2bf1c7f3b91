import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter, mustBe } from '@sluice/config';
import { Totals } from './usage.dto';

export class SeriesQuery {
  /** The start of the range, which is rounded down to a whole step. */
  @IsMoment() from!: string;
  /** The end of the range, which is rounded up to a whole step. The default is now. */
  @IsOptional() @IsMoment() to?: string;
  /** The length of each step. A series can have at most 200 steps. */
  @IsIn(['minute', 'hour', 'day'], mustBe('minute, hour or day')) step!: 'minute' | 'hour' | 'day';
  /** A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsLabel(300) key_id?: string;
  /** The model as clients named it. */
  @IsOptional() @IsLabel(256) model?: string;
  @IsOptional() @IsLabel(64) tag?: string;
  /** A user's id. */
  @IsOptional() @IsLabel(256) user?: string;
  @IsOptional() @IsLabel(256) end_user?: string;
  /** The provider of a request's last attempt, or of any attempt that was billed. */
  @IsOptional() @IsLabel(256) provider?: string;
  /** The model that the provider was asked for. */
  @IsOptional() @IsLabel(256) target_model?: string;
}

/**
 * Totals with latency percentiles, to two significant digits, of the requests that succeeded and were not cache hits. A
 * percentile is null if there are no such requests.
 */
export class TimedTotals extends Totals {
  /** The number of requests that the percentiles are computed from. */
  timed_requests!: number;
  /** The number of requests in steps whose latencies are no longer known. The percentiles leave those steps out. */
  untimed_requests!: number;
  latency_p50_ms!: number | null;
  latency_p95_ms!: number | null;
  /** The median time to the first token, which only streams have. */
  first_token_p50_ms!: number | null;
  first_token_p95_ms!: number | null;
}

export class SeriesTotals extends TimedTotals {
  /** The calls that were not admitted, which `requests` leaves out. Null with any filter but `team` and `user`. */
  refusals!: number | null;
  /** The failed calls to providers, even if a retry or a fallback then answered. Null whenever `refusals` is. */
  failed_attempts!: number | null;
}

export class ProviderFailuresView {
  provider!: string;
  failed_attempts!: number;
}

export class SeriesPoint extends SeriesTotals {
  /** The start of the step. */
  time!: string;
}

export class SeriesView extends SeriesTotals {
  /** Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
  complete_until!: string | null;
  /** The providers of the failed attempts, with the most first. */
  failing_providers!: ProviderFailuresView[];
  /** Every step, oldest first, even if it has no request. */
  data!: SeriesPoint[];
}
