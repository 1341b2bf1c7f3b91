import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter, mustBe } from '@sluice/config';
import { GROUPINGS } from '@sluice/ledger';
import { Page, PageQuery } from '../paging.dto';
import { IsGrouping } from './grouping';

export class LedgerQuery extends PageQuery {
  /** The start of the range, inclusive: a date, which starts at midnight UTC, or a time with its zone. */
  @IsOptional() @IsMoment() from?: string;
  /** The end of the range, exclusive. */
  @IsOptional() @IsMoment() to?: string;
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

export class UsageQuery extends LedgerQuery {
  /**
   * Any of `team`, `key`, `model`, `tag`, `user`, `end_user`, `provider`, `target_model` and one of `hour`, `day` and
   * `month`, with commas between them.
   */
  @IsOptional() @IsGrouping(GROUPINGS) group_by?: string;
  /** `only` selects the requests that have no tag. `include` adds them to a report by tag, as the group null. */
  @IsOptional() @IsIn(['only', 'include'], mustBe('only or include')) untagged?: 'only' | 'include';
  /** The response's format. A CSV report contains every group and is not paginated. */
  @IsOptional() @IsIn(['json', 'csv'], mustBe('json or csv')) format?: 'json' | 'csv';
}

export class Totals {
  /** By provider or target's model, a request counts once, under its last attempt. */
  requests!: number;
  /** The number of failed requests, not counting those that the client cancelled. */
  errors!: number;
  /** Input tokens, including cached ones. */
  input_tokens!: number;
  cache_read_tokens!: number;
  cache_write_tokens!: number;
  /** Output tokens, including reasoning. */
  output_tokens!: number;
  reasoning_tokens!: number;
  /** The cost of the usage that had a price. Null if some usage had no price and the rest cost nothing. */
  cost_usd!: number | null;
  /** The number of requests whose usage the provider did not report. */
  estimated_requests!: number;
  /** The number of requests that used a model with no price. */
  unpriced_requests!: number;
  cache_hits!: number;
  /** What the cached responses cost when they were generated. */
  saved_usd!: number;
  /** The sum of the adjustments, in which a credit is negative. It is not part of `cost_usd`. */
  adjustment_usd!: number;
}

/** The totals of one group, with the fields that the report is grouped by. */
export class UsageGroup extends Totals {
  /** The start of the group's hour, day or month, in UTC. */
  time?: string;
  team?: string | null;
  /** Null for adjustments that have no key. */
  key_id?: string | null;
  key_name?: string | null;
  /** The team that the key is in now. Null if it has none that the client may see. */
  key_team?: string | null;
  /** Null for adjustments. */
  model?: string | null;
  /** Null for untagged requests. */
  tag?: string | null;
  /** The user's id. */
  user?: string | null;
  /** The user's address, or else the user's name. */
  user_name?: string | null;
  end_user?: string | null;
  /** Null for what reached no provider, such as cache hits. `unknown` for days that were pruned before an upgrade. */
  provider?: string | null;
  target_model?: string | null;
}

export class ReportTeam {
  /** The team's name in reports and their filters. */
  name!: string;
}

export class ReportTeamPage extends Page {
  data!: ReportTeam[];
}

/** One page of a usage report. The totals cover all pages. */
export class UsageView extends Totals {
  /** Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
  complete_until!: string | null;
  /** Empty without `group_by`. */
  data!: UsageGroup[];
  next_cursor!: string | null;
}
