import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter, Satisfies, mustBe } from '@sluice/config';
import { GROUPINGS } from '@sluice/ledger';
import { PageQuery } from '../paging.dto';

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
}

export class UsageQuery extends LedgerQuery {
  /** Any of `team`, `key`, `model`, `tag` and one of `hour`, `day` and `month`, with commas between them. */
  @IsOptional()
  @Satisfies('any of team, key, model, tag and one of hour, day and month, with commas between them', isGrouping)
  group_by?: string;
  /** The response's format. A CSV report contains every group and is not paginated. */
  @IsOptional() @IsIn(['json', 'csv'], mustBe('json or csv')) format?: 'json' | 'csv';
}

export class Totals {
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
}

/** The totals of one group, with the fields that the report is grouped by. */
export class UsageGroup extends Totals {
  /** The start of the group's hour, day or month, in UTC. */
  time?: string;
  team?: string | null;
  key_id?: string;
  key_name?: string;
  model?: string;
  tag?: string;
}

/** One page of a usage report. The totals cover all pages. */
export class UsageView extends Totals {
  /** Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
  complete_until!: string | null;
  /** Empty without `group_by`. */
  data!: UsageGroup[];
  next_cursor!: string | null;
}

function isGrouping(text: unknown): boolean {
  const names = String(text).split(',');
  const kinds = new Set(names.map((name) => name.replace(/^(?:hour|day|month)$/, 'time')));
  return kinds.size === names.length && names.every((name) => GROUPINGS.some((known) => known === name));
}
