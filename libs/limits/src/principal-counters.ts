import { DAY_MS, type Account, type BudgetBalance, type BudgetedAccount, type Limits } from '@sluice/core';
import type { Counter } from './counters/counter';

const MINUTE = 60_000;

const LIMIT_TYPES = {
  rpm: { kind: 'window', unit: 'requests', windowMs: MINUTE, words: 'requests a minute' },
  tpm: { kind: 'window', unit: 'tokens', windowMs: MINUTE, words: 'tokens a minute' },
  rpd: { kind: 'window', unit: 'requests', windowMs: DAY_MS, words: 'requests a day' },
  tpd: { kind: 'window', unit: 'tokens', windowMs: DAY_MS, words: 'tokens a day' },
  maxConcurrent: { kind: 'slots', unit: 'requests', windowMs: 0, words: 'requests at once' },
} as const;

/** The part of a principal that the limiter needs. */
export interface Limited {
  readonly hashSlot: string;
  /** The accounts that have a limit or a budget. */
  readonly scopes: readonly Account[];
  /** The accounts that have a budget. */
  readonly budgets: readonly BudgetedAccount[];
}

export interface HeldCounter extends Counter {
  readonly holder: Account;
  /** The limit's unit as error messages state it, such as `requests a minute`. */
  readonly words: string;
  /** The balance, if this counter is a budget's. */
  readonly standing: BudgetBalance | undefined;
}

/** The counters on which one principal's requests make reservations. */
export class PrincipalCounters {
  readonly all: readonly HeldCounter[];
  readonly budgets: readonly HeldCounter[];
  readonly leastTokens: HeldCounter | undefined;
  /** True if admitting the principal's next request can depend on how the previous request was settled. */
  readonly settlementMatters: boolean;

  /** `balances` has one entry for each budgeted account, in order. Only the balances may differ from `previous`. */
  constructor(principal: Limited, balances: readonly BudgetBalance[], previous?: PrincipalCounters) {
    this.budgets = principal.budgets.map((holder, i) =>
      budgetCounter(holder, balances[i] as BudgetBalance, previous?.budgets[i]),
    );
    const limits =
      previous?.all.slice(0, previous.all.length - previous.budgets.length) ?? principal.scopes.flatMap(limitCounters);
    this.all = limits.concat(this.budgets);
    this.leastTokens =
      previous?.leastTokens ?? limits.filter(({ unit }) => unit === 'tokens').sort((a, b) => a.limit - b.limit)[0];
    this.settlementMatters = this.all.some(({ kind, unit }) => kind === 'slots' || unit !== 'requests');
  }

  isFor(balances: readonly BudgetBalance[]): boolean {
    return balances.every((standing, i) => standing === this.budgets[i]?.standing);
  }
}

/** Returns an account's daily counter, for changing its counts without knowing its limit. */
export function dailyCounter(account: string, name: 'rpd' | 'tpd'): Counter {
  const { kind, unit, windowMs } = LIMIT_TYPES[name];
  return { id: `${account}:${name}`, kind, unit, windowMs, limit: 0 };
}

export function limitCounters(holder: Account): HeldCounter[] {
  return (Object.keys(LIMIT_TYPES) as (keyof Limits)[]).flatMap((name): HeldCounter | [] => {
    const limit = holder.policy.limits[name];
    if (limit === undefined) return [];
    const { kind, unit, windowMs, words } = LIMIT_TYPES[name];
    return {
      id: [holder.account, name].join(':'),
      kind,
      unit,
      limit,
      windowMs,
      floor: 0,
      holder,
      words,
      standing: undefined,
    };
  });
}

function budgetCounter(
  holder: BudgetedAccount,
  standing: BudgetBalance,
  previous: HeldCounter | undefined,
): HeldCounter {
  const { limit, period } = holder.policy.budget;
  return {
    id: previous?.standing?.start === standing.start ? previous.id : [holder.account, period, standing.start].join(':'),
    kind: 'budget',
    unit: 'cost',
    limit: limit - standing.held,
    windowMs: DAY_MS,
    floor: standing.spent,
    holder,
    words: previous?.words ?? (period === 'total' ? 'in total' : `a ${period}`),
    standing,
  };
}
