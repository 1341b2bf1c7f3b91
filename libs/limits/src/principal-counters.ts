import { DAY_MS, type Account, type BudgetBalance, type BudgetedAccount, type Limits } from '@sluice/core';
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
  /** The accounts that have a limit or a budget. */
  readonly scopes: readonly Account[];
  /** The accounts that have a budget. */
  readonly budgets: readonly BudgetedAccount[];
}

export interface AccountCounter extends Counter {
  readonly holder: Account;
  /** The limit's unit as error messages state it, such as `requests a minute`. */
  readonly unitLabel: string;
  /** The balance, if this counter is a budget's. */
  readonly balance: BudgetBalance | undefined;
}

/** The counters on which one principal's requests make reservations. */
export class PrincipalCounters {
  readonly all: readonly AccountCounter[];
  readonly budgets: readonly AccountCounter[];
  readonly tightestTokenLimit: AccountCounter | undefined;
  /** True if admitting the principal's next request can depend on how the previous request was settled. */
  readonly settlementMatters: boolean;

  /** `balances` has one entry for each budgeted account, in order. Only the balances may differ from `previous`. */
  constructor(principal: LimitedPrincipal, balances: readonly BudgetBalance[], previous?: PrincipalCounters) {
    this.budgets = principal.budgets.map((holder, i) =>
      budgetCounter(holder, balances[i] as BudgetBalance, previous?.budgets[i]),
    );
    const limits =
      previous?.all.slice(0, previous.all.length - previous.budgets.length) ?? principal.scopes.flatMap(limitCounters);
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
  return { id: `${account}:${name}`, kind, unit, windowMs, limit: 0 };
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
      holder,
      unitLabel,
      balance: undefined,
    };
  });
}

function budgetCounter(
  holder: BudgetedAccount,
  balance: BudgetBalance,
  previous: AccountCounter | undefined,
): AccountCounter {
  const { limit, period } = holder.policy.budget;
  return {
    id: previous?.balance?.start === balance.start ? previous.id : [holder.account, period, balance.start].join(':'),
    kind: 'budget',
    unit: 'cost',
    limit: limit - balance.held,
    windowMs: DAY_MS,
    floor: balance.spent,
    holder,
    unitLabel: previous?.unitLabel ?? (period === 'total' ? 'in total' : `a ${period}`),
    balance,
  };
}
