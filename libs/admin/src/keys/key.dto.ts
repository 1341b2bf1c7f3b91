import { ROLES, type Role } from '@sluice/config';
import { DAY_MS, parseDuration } from '@sluice/core';
import { IsBoolean, IsIn, IsOptional, ValidateIf } from 'class-validator';
import { GrantInput, GrantView } from '../grants/grant.dto';
import { IsLabel, IsMoment, IsNames, IsTeamFilter, Satisfies, mustBe } from '../input/rules';
import { Page, PageQuery } from '../paging.dto';

export class KeyFields extends GrantInput {
  /** The name of a team, which must exist. */
  @IsOptional() @IsLabel(64) team?: string | null;
  /** What it may do in the admin API. Only an admin can give one. */
  @IsOptional() @IsIn(ROLES, mustBe(`one of ${ROLES.join(', ')}, or null`)) role?: Role | null;
  /** The providers whose raw routes it may call. Only an admin can grant one. */
  @IsOptional() @IsNames() raw_providers?: string[] | null;
  /** A date, which starts at midnight UTC, or a time with its zone. */
  @IsOptional() @IsMoment() expires_at?: string | null;
}

export class NewKey extends KeyFields {
  /** For people. It need not be unique. */
  @IsLabel(200) name!: string;
}

export class KeyChange extends KeyFields {
  @ValidateIf((_key, name) => name !== undefined) @IsLabel(200) name?: string;
}

export class Rotation {
  /** How long the old secret goes on working, such as `1h` or `7d`. Older secrets keep their own grace. `0s` ends them all at once. */
  @Satisfies(
    'a duration of up to 90d, such as 0s, 1h or 7d',
    (text) => typeof text === 'string' && (parseDuration(text) ?? Infinity) <= 90 * DAY_MS,
  )
  grace?: string = '24h';
}

export class KeyQuery extends PageQuery {
  /** A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsBoolean(mustBe('true or false')) include_revoked?: boolean;
}

export class KeyView extends GrantView {
  /** For a key from the config, its name. */
  id!: string;
  name!: string;
  /** The last characters of its secret. */
  hint!: string | null;
  status!: 'active' | 'blocked' | 'expired' | 'revoked';
  team!: string | null;
  role!: Role | null;
  raw_providers!: string[];
  expires_at!: string | null;
  revoked_at!: string | null;
  /** Until when the secret that it had before its last rotation works. */
  previous_key_expires_at!: string | null;
  /** When each old secret that still works will stop, the latest rotation's first. There can be 5. */
  old_keys_expire_at!: string[];
}

export class KeyWithSecret extends KeyView {
  /** The secret. It is shown this once, and not stored. */
  key!: string;
}

export class KeyPage extends Page {
  data!: KeyView[];
}
