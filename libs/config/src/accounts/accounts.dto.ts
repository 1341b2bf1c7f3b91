import { ArrayMaxSize, IsArray, IsBoolean, IsIn, IsInt, IsNumber, IsOptional, Max, Min } from 'class-validator';
import { MAX_BUDGET_USD, PERIODS, type Period } from '@sluice/core';
import { ROLES, type Role } from '../identity/access';
import { InFile, limit, percentages, role, sectionOf, teamName, time } from './account-kinds';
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
import { boolean, decimal, integer, nameList, names, oneOf } from '../validation/kinds';

// These classes are the one schema of keys and teams. The class-validator rules apply to the admin API and to the
// config file alike, and the comments on the fields become descriptions in the OpenAPI document.

const LIMIT = mustBe('a whole number from 1 to 1000000000000, or null for no limit');
const MODELS = mustBe('a list of up to 500 names or patterns, or null for all models');
const USD = mustBe('a number of dollars from 0 to 1000000000');
const ALERTS = mustBe('a list of up to 10 whole percentages from 1 to 100');
const WEIGHT = mustBe('a whole number from 1 to 1000');
const BOOLEAN = mustBe('true or false');

export class BudgetInput {
  @InFile(decimal(MAX_BUDGET_USD)) @IsNumber({}, USD) @Min(0, USD) @Max(1e9, USD) usd!: number;
  /** Periods follow the calendar in UTC. A week starts on Monday. */
  @InFile(oneOf(PERIODS)) @IsIn(PERIODS, mustBe(`one of ${PERIODS.join(', ')}`)) period!: Period;
  /** The percentages at which to raise an alert. The default is 80. */
  @InFile(percentages)
  @IsOptional()
  @IsArray(ALERTS)
  @ArrayMaxSize(10, ALERTS)
  @IsInt({ ...ALERTS, each: true })
  @Min(1, { ...ALERTS, each: true })
  @Max(100, { ...ALERTS, each: true })
  alerts?: number[];
}

/** The fields that keys and teams have in common. In an update, an absent field is kept and null clears it. */
export class PolicyFields {
  /** Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
  @InFile(names)
  @IsOptional()
  @IsTextList(MODELS)
  @ArrayMaxSize(500, { ...MODELS, ...API_ONLY })
  @IsLabel(256, { ...MODELS, ...API_ONLY, each: true })
  models?: string[] | null;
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
  @InFile(sectionOf(BudgetInput)) @IsOptional() @Nested(BudgetInput) budget?: BudgetInput | null;
  /** If true, every request is refused with a 403. */
  @InFile(boolean) @IsOptional() @IsBoolean(BOOLEAN) blocked?: boolean | null;
  /** Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
  @InFile(nameList) @IsOptional() @IsNames() guardrails?: string[] | null;
  /** Any data of your own. An update replaces the whole object. */
  @IsOptional() @IsMetadata() metadata?: Record<string, unknown> | null;
}

export class TeamSection extends PolicyFields {
  /** The team's share of a provider's quota while other teams are also waiting for it. The default is 1. */
  @InFile(integer(1, 1000)) @IsOptional() @IsInt(WEIGHT) @Min(1, WEIGHT) @Max(1000, WEIGHT) weight?: number | null;
  /** If true, the team's prompts and responses are stored. */
  @InFile(boolean) @IsOptional() @IsBoolean(BOOLEAN) log_content?: boolean | null;
}

export class KeyFields extends PolicyFields {
  /** The name of an existing team. */
  @InFile(teamName) @IsOptional() @IsLabel(64) team?: string | null;
  /** The key's role in the admin API. Only an admin can assign a role. */
  @InFile(role) @IsOptional() @IsIn(ROLES, mustBe(`one of ${ROLES.join(', ')}, or null`)) role?: Role | null;
  /** The providers whose raw routes the key may call. Only an admin can set this field. */
  @InFile(nameList) @IsOptional() @IsNames() raw_providers?: string[] | null;
  /** When the key expires: a date, which means midnight UTC, or a time with its zone. */
  @InFile(time) @IsOptional() @IsMoment() expires_at?: string | null;
}
