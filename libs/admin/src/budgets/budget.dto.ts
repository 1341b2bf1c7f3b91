import { IsInt, IsOptional, Max, Min } from 'class-validator';
import { BudgetView } from '../grants/grant.dto';
import { IsLabel, mustBe } from '../input/rules';

const LIMIT = mustBe('a whole number from 1 to 1000');

export class BudgetQuery {
  @IsOptional() @IsLabel(64) team?: string;
  /** How many of the fullest to give. */
  @IsInt(LIMIT) @Min(1, LIMIT) @Max(1000, LIMIT) limit?: number = 100;
}

export class HeldBudget extends BudgetView {
  kind!: 'key' | 'team';
  /** A key's id or a team's name. */
  id!: string;
  name!: string;
  team!: string | null;
  /** The share that is spent, which can pass 1. A budget of nothing has 1. */
  used!: number;
}

export class BudgetList {
  data!: HeldBudget[];
}
