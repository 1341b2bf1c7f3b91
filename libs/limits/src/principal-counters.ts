import { DAY_MS, sharedSlotOf, type Account, type AccountBudget, type BudgetBalance, type Limits } from '@sluice/core';
import type { Counter } from './counters/counter';

const MINUTE = 60_000;

const LIMIT_TYPES = {
  rpm: { kind: 'window', unit: 'requests', windowMs: MINUTE, unitLabel: 'requests a minute' },
  tpm: { kind: 'window', unit: 'tokens', windowMs: MINUTE, unitLabel: 'tokens a minute' },
  rpd: { kind: 'window', unit: 'requests', windowMs: DAY_MS, unitLabel: 'requests a day' },
  tpd: { kind: 'window', unit: 'tokens', windowMs: DAY_MS, unitLabel: 'tokens a day' },
  maxConcurrent: { kind: 'slots', unit: 'requests', windowMs: 0, unitLabel: 'requests at once' },
} as const;

/** The part of a principal that the limiter needs. */
export interface LimitedPrincipal {
  readonly hashSlot: string;
  /** The accounts that have a rate or concurrency limit. */
  readonly limited: readonly Account[];
  readonly budgets: readonly AccountBudget[];
}

export interface AccountCounter extends Counter {
  readonly holder: Account;
  /** The limit's unit as error messages state it, such as `requests a minute`. */
  readonly unitLabel: string;
  /** The budget and its balance, if this counter is a budget's. */
  readonly budget: AccountBudget | undefined;
  readonly balance: BudgetBalance | undefined;
}

/** The counters on which one principal's requests make reservations. */
export class PrincipalCounters {
  readonly all: readonly AccountCounter[];
  readonly budgets: readonly AccountCounter[];
  readonly tightestTokenLimit: AccountCounter | undefined;
  /** True if admitting the principal's next request can depend on how the previous request was settled. */
  readonly settlementMatters: boolean;

  /** `balances` has one entry for each budget, in order. Only the balances may differ from `previous`. */
  constructor(principal: LimitedPrincipal, balances: readonly BudgetBalance[], previous?: PrincipalCounters) {
    this.budgets = principal.budgets.map((budget, i) =>
      budgetCounter(budget, balances[i] as BudgetBalance, previous?.budgets[i]),
    );
    const limits =
      previous?.all.slice(0, previous.all.length - previous.budgets.length) ?? principal.limited.flatMap(limitCounters);
    this.all = limits.concat(this.budgets);
    this.tightestTokenLimit =
      previous?.tightestTokenLimit ??
      limits.filter(({ unit }) => unit === 'tokens').sort((a, b) => a.limit - b.limit)[0];
    this.settlementMatters = this.all.some(({ kind, unit }) => kind === 'slots' || unit !== 'requests');
  }

  isFor(balances: readonly BudgetBalance[]): boolean {
    return balances.every((balance, i) => balance === this.budgets[i]?.balance);
  }
}

/** Returns an account's daily counter, for changing its counts without knowing its limit. */
export function dailyCounter(account: string, name: 'rpd' | 'tpd'): Counter {
  const { kind, unit, windowMs } = LIMIT_TYPES[name];
  return {
    id: `${account}:${name}`,
    kind,
    unit,
    windowMs,
    limit: 0,
    group: sharedSlotOf(account),
    transientFor: tenantOfCustomer(account),
  };
}

export function limitCounters(holder: Account): AccountCounter[] {
  return (Object.keys(LIMIT_TYPES) as (keyof Limits)[]).flatMap((name): AccountCounter | [] => {
    const limit = holder.policy.limits[name];
    if (limit === undefined) return [];
    const { kind, unit, windowMs, unitLabel } = LIMIT_TYPES[name];
    return {
      id: [holder.account, name].join(':'),
      kind,
      unit,
      limit,
      windowMs,
      floor: 0,
      group: sharedSlotOf(holder.account),
      transientFor: tenantOfCustomer(holder.account),
      holder,
      unitLabel,
      budget: undefined,
      balance: undefined,
    };
  });
}

function budgetCounter(
  budget: AccountBudget,
  balance: BudgetBalance,
  previous: AccountCounter | undefined,
): AccountCounter {
  const { owner } = budget;
  return {
    id:
      previous?.balance?.start === balance.start
        ? previous.id
        : [budget.id, balance.start, ...(owner.policy.providers ?? [])].join(':'),
    kind: 'budget',
    unit: 'cost',
    limit: balance.limit - balance.held - balance.correction,
    windowMs: DAY_MS,
    floor: balance.spent,
    group: previous === undefined ? sharedSlotOf(owner.account) : previous.group,
    transientFor: tenantOfCustomer(owner.account),
    holder: owner,
    unitLabel: previous?.unitLabel ?? labelOf(budget),
    budget,
    balance,
  };
}

function labelOf({ budget: { period, model } }: AccountBudget): string {
  return (period === 'total' ? 'in total' : `a ${period}`) + (model === undefined ? '' : ` for the model "${model}"`);
}

/** Returns the scope of a customer's account, or `undefined` for an account of any other kind. */
function tenantOfCustomer(account: string): string | undefined {
  return account.startsWith('customer:') ? account.slice(account.indexOf('/') + 1) : undefined;
}
