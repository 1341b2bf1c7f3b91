import { PERIODS, type Period } from '@sluice/core';
import { ArrayMaxSize, IsArray, IsBoolean, IsIn, IsInt, IsNumber, IsOptional, Max, Min } from 'class-validator';
import { IsLabel, IsMetadata, IsNames, Nested, mustBe } from '../input/rules';

const LIMIT = mustBe('a whole number from 1 to 1000000000000, or null for no limit');
const MODELS = mustBe('a list of up to 500 names or patterns, or null for all models');
const USD = mustBe('a number of dollars from 0 to 1000000000');
const ALERTS = mustBe('a list of up to 10 whole percentages from 1 to 100');

export class BudgetInput {
  @IsNumber({}, USD) @Min(0, USD) @Max(1e9, USD) usd!: number;
  /** By the calendar in UTC. A week starts on Monday. */
  @IsIn(PERIODS, mustBe(`one of ${PERIODS.join(', ')}`)) period!: Period;
  /** The percentages at which to raise an alert. The default is 80. */
  @IsOptional()
  @IsArray(ALERTS)
  @ArrayMaxSize(10, ALERTS)
  @IsInt({ ...ALERTS, each: true })
  @Min(1, { ...ALERTS, each: true })
  @Max(100, { ...ALERTS, each: true })
  alerts?: number[];
}

/** What keys and teams have in common. In a change, a field that is absent stays, and null clears it. */
export class GrantInput {
  /** Names or patterns, which need not exist yet. Null means all, and an empty list means none. */
  @IsOptional()
  @IsArray(MODELS)
  @ArrayMaxSize(500, MODELS)
  @IsLabel(256, { ...MODELS, each: true })
  models?: string[] | null;
  /** Requests in any minute. */
  @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) rpm?: number | null;
  /** Tokens in any minute. */
  @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) tpm?: number | null;
  /** Requests in any 24 hours. */
  @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) rpd?: number | null;
  /** Tokens in any 24 hours. */
  @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) tpd?: number | null;
  /** Requests at once. */
  @IsOptional() @IsInt(LIMIT) @Min(1, LIMIT) @Max(1e12, LIMIT) max_concurrent?: number | null;
  @IsOptional() @Nested(BudgetInput) budget?: BudgetInput | null;
  /** Refuses every request with a 403. */
  @IsOptional() @IsBoolean(mustBe('true or false')) blocked?: boolean | null;
  /** Names from the config, or `pii` and `secrets`. Only an admin can remove one that an admin set. */
  @IsOptional() @IsNames() guardrails?: string[] | null;
  /** Yours to use. A change replaces all of it. */
  @IsOptional() @IsMetadata() metadata?: Record<string, unknown> | null;
}

export class BudgetView {
  usd!: number;
  period!: Period;
  alerts!: number[];
  /** In this period, by the ledger. */
  spent_usd!: number;
  /** Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
  spent_incomplete?: boolean;
  resets_at!: string | null;
}

export class GrantView {
  /** One from the config is read-only here. */
  source!: 'api' | 'config';
  models!: string[] | null;
  rpm!: number | null;
  tpm!: number | null;
  rpd!: number | null;
  tpd!: number | null;
  max_concurrent!: number | null;
  budget!: BudgetView | null;
  blocked!: boolean;
  guardrails!: string[];
  metadata!: Record<string, unknown>;
  created_at!: string | null;
}
