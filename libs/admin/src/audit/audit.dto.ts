import { IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter } from '@sluice/config';
import { Page, PageQuery } from '../paging.dto';

export class AuditQuery extends PageQuery {
  /** A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsLabel(256) target?: string;
  /** A key's id, or a person's identifier with or without `user:`. */
  @IsOptional() @IsLabel(300) actor?: string;
  @IsOptional() @IsLabel(64) action?: string;
  /** Part of the actor or the target, or of the current name or address of the key or the user that either is. */
  @IsOptional() @IsLabel(200) search?: string;
  /** The start of the range, which is included. */
  @IsOptional() @IsMoment() from?: string;
  /** The end of the range, which is not included. */
  @IsOptional() @IsMoment() to?: string;
}

export class AuditView {
  id!: number;
  time!: string;
  /** The id of the key that made the change, or `user:` followed by the person's identifier. */
  actor!: string;
  /** The kind of change, such as `key.create` or `team.update`. */
  action!: string;
  /** The id of a key, a user or a customer, or the name of any other account. */
  target!: string;
  team!: string | null;
  /** For each field that changed, its `from` and `to`. */
  changes!: Record<string, unknown>;
}

export class AuditPage extends Page {
  data!: AuditView[];
}
