import { crc32 } from 'node:zlib';
import {
  DAY_MS,
  PERIODS,
  sharedSlotOf,
  type Account,
  type AccountBudget,
  type BudgetBalance,
  type Limits,
} from '@sluice/core';
import { MINUTE, type Counter } from './counters/counter';

type CounterType = Pick<Counter, 'code' | 'kind' | 'unit' | 'windowMs'>;

const RPM: CounterType = { code: 1, kind: 'window', unit: 'requests', windowMs: MINUTE };
const TPM: CounterType = { code: 2, kind: 'window', unit: 'tokens', windowMs: MINUTE };
const RPD: CounterType = { code: 3, kind: 'window', unit: 'requests', windowMs: DAY_MS };
const TPD: CounterType = { code: 4, kind: 'window', unit: 'tokens', windowMs: DAY_MS };
const SLOTS: CounterType = { code: 5, kind: 'slots', unit: 'requests', windowMs: 0 };
const FIRST_BUDGET_CODE = 8;
/** More than the code of any budget for all models, for the next 700 years. */
const SCOPE_CODE_STEP = 2 ** 20;

/** The part of a principal that the limiter needs. */
export interface LimitedPrincipal {
  readonly hashSlot: string;
  /** The accounts that have a rate or concurrency limit. */
  readonly limited: readonly Account[];
  readonly budgets: readonly AccountBudget[];
}

export interface AccountCounter extends Counter {
  readonly holder: Account;
  /** The budget and its balance, if this counter is a budget's. */
  readonly budget: AccountBudget | undefined;
  readonly balance: BudgetBalance | undefined;
}

/**
 * Returns the counters of the principal's limits, and of its budgets if their `balances` are given in the same order.
 * Each request builds its own, which costs less than fetching them from memory when many keys are busy.
 */
export function countersOf(principal: LimitedPrincipal, balances?: readonly BudgetBalance[]): AccountCounter[] {
  const counters: AccountCounter[] = [];
  for (const holder of principal.limited) {
    const { rpm, tpm, rpd, tpd, maxConcurrent }: Limits = holder.policy.limits;
    if (rpm !== undefined) counters.push(counterOf(holder, RPM, rpm));
    if (tpm !== undefined) counters.push(counterOf(holder, TPM, tpm));
    if (rpd !== undefined) counters.push(counterOf(holder, RPD, rpd));
    if (tpd !== undefined) counters.push(counterOf(holder, TPD, tpd));
    if (maxConcurrent !== undefined) counters.push(counterOf(holder, SLOTS, maxConcurrent));
  }
  balances?.forEach((balance, i) => {
    const budget = principal.budgets[i] as AccountBudget;
    const type: CounterType = { code: budgetCode(budget, balance), kind: 'budget', unit: 'cost', windowMs: DAY_MS };
    counters.push(counterOf(budget.owner, type, balance.limit - balance.held - balance.correction, budget, balance));
  });
  return counters;
}

/** Returns an account's daily counter, for changing its counts without knowing its limit. */
export function dailyCounter(account: string, name: 'rpd' | 'tpd'): Counter {
  const type = name === 'rpd' ? RPD : TPD;
  return { ...type, owner: account, limit: 0, group: sharedSlotOf(account), transientFor: tenantOfCustomer(account) };
}

function counterOf(
  holder: Account,
  { code, kind, unit, windowMs }: CounterType,
  limit: number,
  budget?: AccountBudget,
  balance?: BudgetBalance,
): AccountCounter {
  const { account: owner } = holder;
  const isOwn = holder.kind === 'key' || holder.kind === 'team';
  const group = isOwn ? undefined : sharedSlotOf(owner);
  const transientFor = isOwn ? undefined : tenantOfCustomer(owner);
  const floor = balance?.spent ?? 0;
  const isExtra = budget !== undefined && budget !== holder.budgets[0];
  return { owner, code, kind, unit, limit, windowMs, floor, isExtra, group, transientFor, holder, budget, balance };
}

/** Tells a budget's current period from its other periods, and from the other budgets of its account. */
function budgetCode({ owner, budget: { period, model } }: AccountBudget, { start }: BudgetBalance): number {
  const { providers } = owner.policy;
  const scope = model === undefined && providers === undefined ? 0 : 1 + crc32(JSON.stringify([model, providers]));
  return FIRST_BUDGET_CODE + PERIODS.indexOf(period) + (PERIODS.length * start) / DAY_MS + SCOPE_CODE_STEP * scope;
}

/** Returns the scope of a customer's account, or `undefined` for an account of any other kind. */
function tenantOfCustomer(account: string): string | undefined {
  return account.startsWith('customer:') ? account.slice(account.indexOf('/') + 1) : undefined;
}
