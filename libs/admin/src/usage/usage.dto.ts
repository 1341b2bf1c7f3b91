import { IsIn, IsOptional } from 'class-validator';
import { GROUPINGS } from '@sluice/ledger';
import { IsLabel, IsMoment, IsTeamFilter, Satisfies, mustBe } from '../input/rules';
import { PageQuery } from '../paging.dto';

export class LedgerQuery extends PageQuery {
  /** Included. A date, which starts at midnight UTC, or a time with its zone. */
  @IsOptional() @IsMoment() from?: string;
  /** Not included. */
  @IsOptional() @IsMoment() to?: string;
  /** A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsLabel(300) key_id?: string;
  /** As clients named it. */
  @IsOptional() @IsLabel(256) model?: string;
  @IsOptional() @IsLabel(64) tag?: string;
}

export class UsageQuery extends LedgerQuery {
  /** Any of `team`, `key`, `model`, `tag` and one of `hour`, `day` and `month`, with commas between them. */
  @IsOptional()
  @Satisfies('any of team, key, model, tag and one of hour, day and month, with commas between them', isGrouping)
  group_by?: string;
  /** CSV holds every group, and has no pages. */
  @IsOptional() @IsIn(['json', 'csv'], mustBe('json or csv')) format?: 'json' | 'csv';
}

export class Totals {
  requests!: number;
  /** Not counting those that the client gave up. */
  errors!: number;
  /** Cached tokens included. */
  input_tokens!: number;
  cache_read_tokens!: number;
  cache_write_tokens!: number;
  /** Reasoning included. */
  output_tokens!: number;
  reasoning_tokens!: number;
  /** Of what had a price. Null if something had none and nothing else cost anything. */
  cost_usd!: number | null;
  /** Those whose usage the provider did not report. */
  estimated_requests!: number;
  /** Those that used a model with no price. */
  unpriced_requests!: number;
  cache_hits!: number;
  /** What the answers to those hits cost when they were made. */
  saved_usd!: number;
}

/** It has the fields that were grouped by. */
export class UsageGroup extends Totals {
  /** The start of its hour, day or month, in UTC. */
  time?: string;
  team?: string | null;
  key_id?: string;
  key_name?: string;
  model?: string;
  tag?: string;
}

/** The totals are those of all pages. */
export class UsageView extends Totals {
  /** What other replicas answered after this time may be missing. It is null if there are no others. */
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
