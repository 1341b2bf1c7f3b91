import type { Schemas } from '../api/client';
import { usd } from '../format/numbers';
import type { Account } from './kinds';

export type Budget = Schemas['BudgetView'];

const PERIODS = { day: 'a day', week: 'a week', month: 'a month', total: 'in all' } as const;

export function budgetsOf({ budget, budgets }: Account): Budget[] {
  return budget === null ? budgets : [budget, ...budgets];
}

/** Returns what may be spent in the current period, including any temporary increase. */
function limitOf(budget: Schemas['DefaultBudgetView']): number {
  return budget.usd + (budget.increase?.usd ?? 0);
}

export function usedShare(budget: Budget): number {
  return limitOf(budget) === 0 ? 1 : budget.spent_usd / limitOf(budget);
}

export function roundUsd(amount: number): string {
  return usd(amount).replace(/\.00$/, '');
}

/** Returns text such as "$50 a month". */
export function budgetText(budget: Schemas['DefaultBudgetView']): string {
  return `${roundUsd(limitOf(budget))} ${PERIODS[budget.period]}`;
}
