import { IsInt, IsOptional, Max, Min } from 'class-validator';
import { IsLabel, mustBe } from '@sluice/config';
import { BudgetView } from '../policies/policy.dto';

const LIMIT = mustBe('a whole number from 1 to 1000');

export class BudgetQuery {
  @IsOptional() @IsLabel(64) team?: string;
  /** The number of budgets to return, most used first. */
  @IsInt(LIMIT) @Min(1, LIMIT) @Max(1000, LIMIT) limit?: number = 100;
}

export class HeldBudget extends BudgetView {
  kind!: 'key' | 'user' | 'member' | 'team' | 'tag' | 'provider' | 'organization';
  /** The id of a key, a user or a member's user, or the name of any other account. */
  id!: string;
  name!: string;
  team!: string | null;
  /** The share of the budget that is spent, which can exceed 1. A budget of zero has the share 1. */
  used!: number;
}

export class BudgetList {
  data!: HeldBudget[];
}
