import { IsOptional } from 'class-validator';
import { IsLabel, IsModelList, PolicyFields, Satisfies, TEAM_NAME, isEmail } from '@sluice/config';
import { Page, PageQuery } from '../paging.dto';
import { IsVersion } from '../policies/is-version';
import { PolicyView } from '../policies/policy.dto';

export class UserFields extends PolicyFields {
  /** The address is stored in lower case, and no two users can have the same one. A new user needs it or a `name`. */
  @IsOptional()
  @Satisfies('an email address', (text) => typeof text === 'string' && isEmail(text.trim()))
  email?: string | null;
  @IsOptional() @IsLabel(255) name?: string | null;
  /** The models that the user may use outside any team, within `models`. Null adds no restriction. */
  @IsModelList() personal_models?: string[] | null;
  /** The names of all the user's teams. An update replaces the whole list. */
  @IsOptional()
  @Satisfies(
    "a list of teams' names",
    (names) => Array.isArray(names) && names.every((name) => typeof name === 'string' && TEAM_NAME.test(name)),
  )
  teams?: string[] | null;
}

export class UserChange extends UserFields {
  /** If given, the change is refused unless this is still the user's `version`. */
  @IsVersion() if_version?: number;
}

export class UserQuery extends PageQuery {
  /** Lists only the members of this team. */
  @IsOptional() @IsLabel(64) team?: string;
  @IsOptional() @IsLabel(320) email?: string;
  /** Text that the user's address, name or metadata contains, in any case. */
  @IsOptional() @IsLabel(320) search?: string;
}

export class UserView extends PolicyView {
  id!: string;
  email!: string | null;
  name!: string | null;
  /** `deactivated` means that the identity provider has deactivated the user. */
  status!: 'active' | 'blocked' | 'deactivated' | 'deleted';
  teams!: string[];
  personal_models!: string[] | null;
}

export class UserPage extends Page {
  data!: UserView[];
}

export class MemberChange extends PolicyFields {
  /** If given, the change is refused unless this is still the membership's `version`. With 0, the user must not be a member yet. */
  @IsVersion() if_version?: number;
}

/** One user's membership of one team. Its policy applies to what the user does in that team. */
export class MemberView extends PolicyView {
  /** The user's id. */
  user!: string;
  email!: string | null;
  name!: string | null;
  team!: string;
  /** What added the user to the team: the admin API, single sign-on or SCIM. */
  added_by!: 'api' | 'sso' | 'scim';
}

export class MemberPage extends Page {
  data!: MemberView[];
}
