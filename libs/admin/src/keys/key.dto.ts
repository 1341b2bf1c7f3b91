import { IsBoolean, IsIn, IsInt, IsOptional, Max, Min, ValidateIf } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter, KeyFields, Satisfies, mustBe, type Role } from '@sluice/config';
import { DAY_MS, parseDuration } from '@sluice/core';
import { Page, PageQuery } from '../paging.dto';
import { IsVersion } from '../policies/is-version';
import { PolicyView } from '../policies/policy.dto';
import { InheritedParts, KeyStop } from './key-accounts.dto';

const SORTS = ['created', 'expires', 'last_used', 'budget_used'] as const;
const PERCENT = mustBe('a whole number from 0 to 1000');

export type KeySort = (typeof SORTS)[number];

export class NewKey extends KeyFields {
  /** A display name, which need not be unique. */
  @IsLabel(200) name!: string;
  /** If true, a key that would get a warning is refused instead. */
  @IsOptional() @IsBoolean(mustBe('true or false')) if_usable?: boolean;
}

export class KeyChange extends KeyFields {
  @ValidateIf((_key, name) => name !== undefined) @IsLabel(200) name?: string;
  /** If given, the change is refused unless this is still the key's `version`. */
  @IsVersion() if_version?: number;
  /** If true, the change is refused if the key could not work afterwards. */
  @IsOptional() @IsBoolean(mustBe('true or false')) if_usable?: boolean;
}

export class Rotation {
  /** How long the old secret keeps working, such as `1h` or `7d`. Older secrets keep their own grace periods. `0s` ends them all at once. */
  @Satisfies(
    'a duration of up to 90d, such as 0s, 1h or 7d',
    (text) => typeof text === 'string' && (parseDuration(text) ?? Infinity) <= 90 * DAY_MS,
  )
  grace?: string = '24h';
}

export class KeyQuery extends PageQuery {
  /** A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
  @IsOptional() @IsTeamFilter() team?: string;
  /** A user's id. */
  @IsOptional() @IsLabel(64) user?: string;
  /** A key's whole name, in the same case. Several keys can have it. */
  @IsOptional() @IsLabel(200) name?: string;
  @IsOptional() @IsBoolean(mustBe('true or false')) include_revoked?: boolean;
  /** Part of a key's name, its id, its team's name or its user's address or name, or its hint. Never send a secret. */
  @IsOptional() @IsLabel(200) search?: string;
  @IsOptional() @IsMoment() expires_before?: string;
  /** Keys that never expire match too. */
  @IsOptional() @IsMoment() expires_after?: string;
  @IsOptional() @IsBoolean(mustBe('true or false')) has_expiry?: boolean;
  /** Keys that were used on this day in UTC, or later. */
  @IsOptional() @IsMoment() used_since?: string;
  /** Keys that were last used before this day in UTC, or never. */
  @IsOptional() @IsMoment() unused_since?: string;
  /** Keys that have spent at least this percentage of one of their own budgets. */
  @IsOptional() @IsInt(PERCENT) @Min(0, PERCENT) @Max(1000, PERCENT) min_budget_used?: number;
  /** In ascending order, keys with no expiry come last, and unused keys and keys with no budget come first. */
  @IsOptional() @IsIn(SORTS, mustBe(`one of ${SORTS.join(', ')}`)) sort?: KeySort;
  @IsOptional() @IsIn(['asc', 'desc'], mustBe('asc or desc')) order?: 'asc' | 'desc';
}

export class KeyView extends PolicyView {
  /** The key's id. A key from the config uses its name as its id. */
  id!: string;
  name!: string;
  /** The last characters of the key's secret. */
  hint!: string | null;
  /** The key's own state. An active key may still be stopped: see `stopped_by`. */
  status!: 'active' | 'blocked' | 'expired' | 'revoked';
  /** Why the key's requests are refused, apart from its expiry and revocation. */
  stopped_by!: KeyStop | null;
  inherits!: InheritedParts;
  /** The last day in UTC, such as `2027-01-31`, on which the ledger has a request of the key. */
  last_used_on!: string | null;
  team!: string | null;
  /** The id of the user whom the key belongs to. */
  user!: string | null;
  role!: Role | null;
  raw_providers!: string[];
  expires_at!: string | null;
  revoked_at!: string | null;
  /** When the secret that the last rotation replaced stops working. */
  previous_key_expires_at!: string | null;
  /** When each old secret that still works expires, starting with the latest rotation. There are at most 5. */
  old_keys_expire_at!: string[];
}

export class KeyWithSecret extends KeyView {
  /** The secret, which is shown only in this response and is not stored. */
  key!: string;
  /** The reasons why the key cannot work as it stands. */
  warnings!: string[];
  /** A chat model that the key may call. Null if there is none, or if it may call only names that match a pattern. */
  example_model!: string | null;
}

export class KeyPage extends Page {
  data!: KeyView[];
}
