import { IsOptional } from 'class-validator';
import { IsLabel } from '@sluice/config';

/**
 * Give at most one of these filters. With none, an admin purges the whole cache, and a team admin purges its team's.
 */
export class PurgeQuery {
  @IsOptional() @IsLabel(64) team?: string;
  /** Purges this key's cache. A key in a team shares the team's cache, so the whole team's cache is purged. */
  @IsOptional() @IsLabel(300) key_id?: string;
  /** Purges this model's cache for every team. A name that matches a wildcard purges all of the wildcard's models. */
  @IsOptional() @IsLabel(256) model?: string;
}

export class PurgeView {
  /** What was purged: `all`, or `team:`, `key:` or `model:` followed by a name. */
  purged!: string;
}
