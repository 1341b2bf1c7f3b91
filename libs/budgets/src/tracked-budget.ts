import { limitAt, periodAt, type AccountBudget, type BudgetBalance, type NanoUsd } from '@sluice/core';

/** What this replica knows of one period of one budget. */
export class TrackedBudget {
  balance: BudgetBalance;
  /** The most that the budget's counter has shown as spent, which can be ahead of the ledger. */
  counted: NanoUsd = 0;
  /** The budget, unless it is far from its limit and `Spending` is not refreshing it. Keeping it costs memory. */
  of: AccountBudget | undefined = undefined;
  /** The providers of a provider budget, as one text. */
  readonly providers: string | undefined;
  wasRefused = false;
  /** Alerts that are known to have been raised, by this replica or another. */
  raised: Set<string> | undefined = undefined;
  refreshesLeft = 0;
  /** The numbers of the last refreshes after which the budget was used, and was read. */
  usedAfter = -1;
  readAfter = 0;
  /** For a key's budget, the hash slot of its counter. */
  hashSlot: string | undefined = undefined;
  /** The sequence number of the latest read that was applied, since an earlier read can finish after it. */
  lastRead = 0;
  /** The read that requests are waiting for, if any. */
  loading: Promise<BudgetBalance> | undefined = undefined;

  constructor({ owner, budget }: AccountBudget, time: number) {
    const { start, end } = periodAt(budget.period, time);
    this.balance = { start, end, limit: limitAt(budget, time), spent: 0, correction: 0, held: 0 };
    this.providers = owner.policy.providers?.join();
  }

  /** Builds the balance by hand, because a spread would create a new V8 shape and deoptimise the hot path. */
  update(changes: Partial<BudgetBalance>): void {
    const { start, end, limit, spent, correction, held } = { ...this.balance, ...changes };
    this.balance = { start, end, limit, spent, correction, held };
  }

  /** True from halfway to the first alert, or to the limit if there is none. Providers' budgets always count as near. */
  isNearLimit({ budget: { alerts } }: AccountBudget): boolean {
    const { limit, spent, correction, held } = this.balance;
    const used = Math.max(spent, this.counted) + correction + held;
    return this.providers !== undefined || this.wasRefused || 200 * used >= limit * Math.min(100, ...alerts);
  }
}
