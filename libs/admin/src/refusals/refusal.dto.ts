import { IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter } from '@sluice/config';
import { REFUSAL_GROUPINGS } from '@sluice/ledger';
import { Page, PageQuery } from '../paging.dto';
import { IsGrouping } from '../usage/grouping';

export class RefusalQuery extends PageQuery {
  /** The start of the range, which is rounded down to a whole hour. The default is the start of the retention. */
  @IsOptional() @IsMoment() from?: string;
  /** The end of the range, which is rounded up to a whole hour. The default is now. */
  @IsOptional() @IsMoment() to?: string;
  /** The name of the team whose requests were refused. */
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsLabel(300) key_id?: string;
  /** A user's id. */
  @IsOptional() @IsLabel(256) user?: string;
  /** The account that refused, such as `team:search`. */
  @IsOptional() @IsLabel(400) account?: string;
  /** The error's code, such as `insufficient_quota`. */
  @IsOptional() @IsLabel(64) reason?: string;
  /**
   * Any of `team`, `key`, `user`, `account`, `reason` and one of `hour` and `day`, with commas between them. The
   * default is `account,reason`.
   */
  @IsOptional() @IsGrouping(REFUSAL_GROUPINGS) group_by?: string;
}

/** The count of one group, with the fields that the report is grouped by. */
export class RefusalGroup {
  /** The start of the group's hour or day, in UTC. */
  time?: string;
  team?: string | null;
  /** Null for requests that were not authenticated. */
  key_id?: string | null;
  key_name?: string | null;
  user?: string | null;
  user_name?: string | null;
  /** The account that refused, as the header `x-sluice-refused-by` names it. Null if no account's policy did. */
  account?: string | null;
  /** The error's code. */
  reason?: string;
  refusals!: number;
}

export class RefusalsView extends Page {
  /** The range that was counted. */
  from!: string;
  to!: string;
  /** The total of all pages. */
  refusals!: number;
  data!: RefusalGroup[];
}
