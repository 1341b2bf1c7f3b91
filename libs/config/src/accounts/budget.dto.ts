import { applyDecorators } from '@nestjs/common';
import { ArrayMaxSize, IsArray, IsIn, IsInt, IsNumber, IsOptional, Max, Min } from 'class-validator';
import { MAX_BUDGET_USD, PERIODS, type Period } from '@sluice/core';
import { InFile, listOf, percentages, sectionOf, time } from './account-kinds';
import { IsLabel, IsMoment, Nested, NestedList, mustBe } from '../validation/input-rules';
import { decimal, oneOf, text } from '../validation/kinds';

const USD = mustBe('a number of dollars from 0 to 1000000000');
const ALERTS = mustBe('a list of up to 10 whole percentages from 1 to 100');
const MAX_BUDGETS = 20;

export class BudgetIncrease {
  /** The amount that is added to the budget in every period until the increase expires. */
  @InFile(decimal(MAX_BUDGET_USD)) @IsNumber({}, USD) @Min(0, USD) @Max(1e9, USD) usd!: number;
  /** When the increase ends: a date, which means midnight UTC, or a time with its zone. */
  @InFile(time) @IsMoment() expires_at!: string;
}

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
  /** A temporary increase. */
  @InFile(sectionOf(BudgetIncrease)) @IsOptional() @Nested(BudgetIncrease) increase?: BudgetIncrease | null;
}

export class ExtraBudgetInput extends BudgetInput {
  /** The model, pattern or group that the budget is for. Without it, the budget is for all models. */
  @InFile(text) @IsOptional() @IsLabel(256) model?: string | null;
}

/** Declares the field `budget`, or a default budget. */
export function IsBudget(): PropertyDecorator {
  return applyDecorators(InFile(sectionOf(BudgetInput)), IsOptional(), Nested(BudgetInput));
}

/** Declares the field `budgets`. */
export function IsBudgetList(): PropertyDecorator {
  const syntax = listOf(ExtraBudgetInput, `a list of up to ${MAX_BUDGETS} budgets`);
  return applyDecorators(InFile(syntax), IsOptional(), NestedList(ExtraBudgetInput, MAX_BUDGETS));
}
