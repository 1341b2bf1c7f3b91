import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter, mustBe } from '../input/rules';
import { Totals } from './usage.dto';

export class SeriesQuery {
  /** It is moved back to the start of its step. */
  @IsMoment() from!: string;
  /** It is moved on to the end of its step. The default is now. */
  @IsOptional() @IsMoment() to?: string;
  /** There can be 200 of them. */
  @IsIn(['minute', 'hour', 'day'], mustBe('minute, hour or day')) step!: 'minute' | 'hour' | 'day';
  /** A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsLabel(300) key_id?: string;
  /** As clients named it. */
  @IsOptional() @IsLabel(256) model?: string;
  @IsOptional() @IsLabel(64) tag?: string;
}

/** Times are of all requests that succeeded and were not from the cache, to two significant digits. They are null if there are none. */
export class TimedTotals extends Totals {
  /** How many requests the times come from. */
  timed_requests!: number;
  /** The requests in steps whose times are no longer known. The percentiles leave those steps out. */
  untimed_requests!: number;
  latency_p50_ms!: number | null;
  latency_p95_ms!: number | null;
  /** Of streams. */
  first_token_p50_ms!: number | null;
  first_token_p95_ms!: number | null;
}

export class SeriesPoint extends TimedTotals {
  /** The start of its step. */
  time!: string;
}

export class SeriesView extends TimedTotals {
  /** What other replicas answered after this time may be missing. It is null if there are no others. */
  complete_until!: string | null;
  /** Every step, oldest first, even if it has no request. */
  data!: SeriesPoint[];
}
