import { IsOptional } from 'class-validator';
import { IsLabel } from '@sluice/config';

/** At most one. With none, an admin purges everything, and a team admin its team. */
export class PurgeQuery {
  @IsOptional() @IsLabel(64) team?: string;
  /** A key in a team shares that team's cache, which is then purged. */
  @IsOptional() @IsLabel(300) key_id?: string;
  /** For every team. A name under a wildcard purges all of the wildcard. */
  @IsOptional() @IsLabel(256) model?: string;
}

export class PurgeView {
  /** `all`, or `team:`, `key:` or `model:` and a name. */
  purged!: string;
}
