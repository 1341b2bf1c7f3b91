import { applyDecorators } from '@nestjs/common';
import { ArrayMaxSize, IsBoolean, IsIn, IsInt, IsOptional, Max, Min, ValidateBy } from 'class-validator';
import { ROLES, type Role } from '../identity/access';
import { InFile, limit, role, sectionOf, teamName, time } from './account-kinds';
import { BudgetInput, ExtraBudgetInput, IsBudget, IsBudgetList } from './budget.dto';
import { expectedTools } from './tool-patterns';
import {
  API_ONLY,
  IsLabel,
  IsMetadata,
  IsMoment,
  IsNames,
  IsTextList,
  Nested,
  mustBe,
} from '../validation/input-rules';
import { boolean, integer, nameList, names } from '../validation/kinds';

// These classes are the one schema of accounts. The class-validator rules apply to the admin API and to the config file
// alike, and the comments on the fields become descriptions in the OpenAPI document. In an update, an absent field is
// kept and null clears it.

const LIMIT = mustBe('a whole number from 1 to 1000000000000, or null for no limit');
const MODELS = mustBe('a list of up to 500 names or patterns, or null for all models');
const TOOL_LIST = 'a list of up to 500 patterns such as github/*, each of up to 256 characters, or null';
const WEIGHT = mustBe('a whole number from 1 to 1000');
const KEYS = mustBe('a whole number from 0 to 100');
const DAYS = mustBe('a whole number of days from 1 to 3650');
const BOOLEAN = mustBe('true or false');

export function IsModelList(): PropertyDecorator {
  return applyDecorators(
    InFile(names),
    IsOptional(),
    IsLabel(256, { ...MODELS, ...API_ONLY, each: true }),
    ArrayMaxSize(500, { ...MODELS, ...API_ONLY }),
    IsTextList(MODELS),
  );
}

/** The config file's patterns are checked by `readPolicy`, which can report the right spelling. */
function IsToolList(): PropertyDecorator {
  const expected = (value: unknown): string | undefined =>
    Array.isArray(value) && value.length <= 500 && value.every((item) => typeof item === 'string' && item.length <= 256)
      ? expectedTools(value as string[])
      : TOOL_LIST;
  const validate = (value: unknown): boolean => expected(value) === undefined;
  return applyDecorators(
    InFile({
      ...nameList,
      expected: 'a list of patterns such as github/*',
      fromText: (value) => value.split(/\s*,\s*/),
    }),
    IsOptional(),
    ValidateBy(
      { name: 'isToolList', validator: { validate } },
      { ...API_ONLY, message: ({ value }) => expected(value) ?? '' },
    ),
    IsTextList(mustBe(TOOL_LIST)),
  );
}

function IsDefaultLimits(): PropertyDecorator {
  return applyDecorators(InFile(sectionOf(RateFields)), IsOptional(), Nested(RateFields));
}

export class RateFields {
  /** The limit on requests in any minute. */
  @InFile(limit) @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) rpm?: number | null;
  /** The limit on tokens in any minute. */
  @InFile(limit) @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) tpm?: number | null;
  /** The limit on requests in any 24 hours. */
  @InFile(limit) @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) rpd?: number | null;
  /** The limit on tokens in any 24 hours. */
  @InFile(limit) @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) tpd?: number | null;
  /** The limit on concurrent requests. */
  @InFile(limit) @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) max_concurrent?: number | null;
}

export class SpendFields extends RateFields {
  @IsBudget() budget?: BudgetInput | null;
  /** Further budgets, each for another period or for one model. An update replaces the whole list. */
  @IsBudgetList() budgets?: ExtraBudgetInput[] | null;
}

/** The policy of a customer or a tag, which a request names after its model has been allowed. */
export class AccountFields extends SpendFields {
  /** If true, every request is refused with a 403. */
  @InFile(boolean) @IsOptional() @IsBoolean(BOOLEAN) blocked?: boolean | null;
  /** Any data of your own. An update replaces the whole object. */
  @IsOptional() @IsMetadata() metadata?: Record<string, unknown> | null;
}

/** The fields that keys, users, team memberships and teams have in common. */
export class PolicyFields extends AccountFields {
  /** Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
  @IsModelList() models?: string[] | null;
  /** Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
  @IsToolList() tools?: string[] | null;
  /** Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
  @InFile(nameList) @IsOptional() @IsNames() guardrails?: string[] | null;
}

export class OrganizationSection extends SpendFields {
  /** Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
  @IsModelList() models?: string[] | null;
  /** Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
  @IsToolList() tools?: string[] | null;
  /** The budget of each user that has no `budget` of their own. */
  @IsBudget() user_budget?: BudgetInput | null;
  /** The limits of each user. A limit on the user replaces the same limit here. */
  @IsDefaultLimits() user_limits?: RateFields | null;
  /** A member who has this many working keys cannot create another. The default is 5, and 0 lets members create none. */
  @InFile(integer(0, 100)) @IsOptional() @IsInt(KEYS) @Min(0, KEYS) @Max(100, KEYS) member_max_keys?: number | null;
  /** The longest lifetime of a key that a member creates. The default is 30 days. */
  @InFile(integer(1, 3650)) @IsOptional() @IsInt(DAYS) @Min(1, DAYS) @Max(3650, DAYS) member_max_key_days?:
    number | null;
  /** The budget of each customer that gets none from its own record or from its team. */
  @IsBudget() customer_budget?: BudgetInput | null;
  /** The limits of each customer. A limit on the customer, or its team's default, replaces the same limit here. */
  @IsDefaultLimits() customer_limits?: RateFields | null;
}

export class ProviderBudgetSection {
  @IsBudget() budget?: BudgetInput | null;
  /** Further budgets, each for another period or for one of the provider's own models, by its exact name. */
  @IsBudgetList() budgets?: ExtraBudgetInput[] | null;
  /** The providers that share the budget. The default is the provider that has the budget's name. */
  @InFile(nameList) @IsOptional() @IsNames() providers?: string[] | null;
}

export class TeamSection extends PolicyFields {
  /** The team's share of a provider's quota while other teams are also waiting for it. The default is 1. */
  @InFile(integer(1, 1000)) @IsOptional() @IsInt(WEIGHT) @Min(1, WEIGHT) @Max(1000, WEIGHT) weight?: number | null;
  /** If true, the team's prompts and responses are stored. */
  @InFile(boolean) @IsOptional() @IsBoolean(BOOLEAN) log_content?: boolean | null;
  /** If set, the team's Responses history and conversations are kept in the database for this many days, not in memory. */
  @InFile(integer(1, 3650)) @IsOptional() @IsInt(DAYS) @Min(1, DAYS) @Max(3650, DAYS) history_days?: number | null;
  /** What each member may spend in this team, unless the membership has a `budget` of its own. */
  @IsBudget() member_budget?: BudgetInput | null;
  /** The limits of each member in this team. A limit on the membership replaces the same limit here. */
  @IsDefaultLimits() member_limits?: RateFields | null;
  /** The budget of each of this team's customers that gets none from its own record. */
  @IsBudget() customer_budget?: BudgetInput | null;
  /** The limits of each of this team's customers. A limit on the customer replaces the same limit here. */
  @IsDefaultLimits() customer_limits?: RateFields | null;
}

export class KeyFields extends PolicyFields {
  /** The name of an existing team. */
  @InFile(teamName) @IsOptional() @IsLabel(64) team?: string | null;
  /** The id of the user whom the key belongs to. With a team, the user must be one of its members. */
  @IsOptional() @IsLabel(64) user?: string | null;
  /** The key's role in the admin API. Only an admin can assign a role. */
  @InFile(role) @IsOptional() @IsIn(ROLES, mustBe(`one of ${ROLES.join(', ')}, or null`)) role?: Role | null;
  /** The providers whose raw routes the key may call. Only an admin can set this field. */
  @InFile(nameList) @IsOptional() @IsNames() raw_providers?: string[] | null;
  /** When the key expires: a date, which means midnight UTC, or a time with its zone. */
  @InFile(time) @IsOptional() @IsMoment() expires_at?: string | null;
}
