import { IsOptional } from 'class-validator';
import { IsLabel, IsMoment, IsTeamFilter, Satisfies } from '@sluice/config';
import { toNanoUsd } from '@sluice/core';
import type { AdjustmentEntry } from '@sluice/ledger';
import { Page, PageQuery } from '../paging.dto';

const MAX_USD = 1_000_000;

/** An adjustment takes exactly one of `key_id`, `team` and `user`, except that a shared customer needs none. */
export class NewAdjustment {
  @IsOptional() @IsLabel(300) key_id?: string;
  /** A team's name. */
  @IsOptional() @IsTeamFilter() team?: string;
  /** A user's id. */
  @IsOptional() @IsLabel(256) user?: string;
  /** An end user of that key, team or user, whose spend is adjusted too. */
  @IsOptional() @IsLabel(256) customer?: string;
  /** The amount in dollars. A negative amount is a credit, and a positive one is a charge. */
  @Satisfies(`a number of dollars from -${MAX_USD} to ${MAX_USD}, other than 0`, isAmount) usd!: number;
  @IsLabel(1000) reason!: string;
  /** The past moment that the adjustment counts at, in budgets and in reports. The default is now. */
  @IsOptional() @IsMoment() time?: string;
  /** Makes a repeat return the first adjustment, at any later time. The header `Idempotency-Key` does the same. */
  @IsOptional() @IsLabel(256) idempotency_key?: string;
}

export class AdjustmentQuery extends PageQuery {
  @IsOptional() @IsMoment() from?: string;
  @IsOptional() @IsMoment() to?: string;
  @IsOptional() @IsTeamFilter() team?: string;
  @IsOptional() @IsLabel(300) key_id?: string;
  /** A user's id. */
  @IsOptional() @IsLabel(256) user?: string;
  @IsOptional() @IsLabel(256) customer?: string;
}

export class AdjustmentView implements AdjustmentEntry {
  id!: string;
  /** The moment that the adjustment counts at. */
  time!: string;
  created_at!: string;
  actor!: string;
  key_id!: string | null;
  /** The team that was named, or that the key belonged to. */
  team!: string | null;
  /** The id of the user who was named, or whom the key belonged to. */
  user!: string | null;
  customer!: string | null;
  usd!: number;
  reason!: string;
}

export class CreatedAdjustment extends AdjustmentView {
  /** True if the request repeated an earlier one, whose adjustment this is. Nothing was changed. */
  repeated!: boolean;
}

export class AdjustmentPage extends Page {
  data!: AdjustmentView[];
}

function isAmount(usd: unknown): boolean {
  return typeof usd === 'number' && Math.abs(usd) <= MAX_USD && toNanoUsd(usd) !== 0;
}
