import type { Limits } from '@sluice/config';
import { DAY_MS, type Budget, type Holder, type BudgetBalance } from '@sluice/core';
import type { Counter } from './counters/counter';

const MINUTE = 60_000;

const SHAPES = {
  rpm: { kind: 'window', unit: 'requests', windowMs: MINUTE, words: 'requests a minute' },
  tpm: { kind: 'window', unit: 'tokens', windowMs: MINUTE, words: 'tokens a minute' },
  rpd: { kind: 'window', unit: 'requests', windowMs: DAY_MS, words: 'requests a day' },
  tpd: { kind: 'window', unit: 'tokens', windowMs: DAY_MS, words: 'tokens a day' },
  maxConcurrent: { kind: 'slots', unit: 'requests', windowMs: 0, words: 'requests at once' },
} as const;

export type Budgeted = Holder & { readonly budget: Budget };

/** Whoever has limits: a key, its team, or both. */
export interface Limited {
  readonly tenant: string;
  readonly scopes: readonly (Holder & { readonly limits: Limits })[];
  readonly budgets: readonly Budgeted[];
}

export interface HeldCounter extends Counter {
  readonly holder: Holder;
  /** What it is a limit of, such as `requests a minute`. */
  readonly words: string;
  /** Of a budget. */
  readonly standing: BudgetBalance | undefined;
}

/** The counters that one caller's requests claim. */
export class CallerCounters {
  readonly all: readonly HeldCounter[];
  readonly budgets: readonly HeldCounter[];
  readonly leastTokens: HeldCounter | undefined;
  /** Whether the caller's next request could depend on how the last one settled. */
  readonly settlementMatters: boolean;

  /** `standings` are those of the caller's budgets, in their order. Only they differ from those of `previous`. */
  constructor(caller: Limited, standings: readonly BudgetBalance[], previous?: CallerCounters) {
    this.budgets = caller.budgets.map((holder, i) =>
      budgetCounter(holder, standings[i] as BudgetBalance, previous?.budgets[i]),
    );
    const limits =
      previous?.all.slice(0, previous.all.length - previous.budgets.length) ?? caller.scopes.flatMap(limitCounters);
    this.all = limits.concat(this.budgets);
    this.leastTokens =
      previous?.leastTokens ?? limits.filter(({ unit }) => unit === 'tokens').sort((a, b) => a.limit - b.limit)[0];
    this.settlementMatters = this.all.some(({ kind, unit }) => kind === 'slots' || unit !== 'requests');
  }

  isFor(standings: readonly BudgetBalance[]): boolean {
    return standings.every((standing, i) => standing === this.budgets[i]?.standing);
  }
}

/** The daily window of an account, for changing its counts without knowing its limit. */
export function dailyCounter(account: string, name: 'rpd' | 'tpd'): Counter {
  const { kind, unit, windowMs } = SHAPES[name];
  return { id: `${account}:${name}`, kind, unit, windowMs, limit: 0 };
}

export function limitCounters(holder: Limited['scopes'][number]): HeldCounter[] {
  return (Object.keys(SHAPES) as (keyof Limits)[]).flatMap((name): HeldCounter | [] => {
    const limit = holder.limits[name];
    if (limit === undefined) return [];
    const { kind, unit, windowMs, words } = SHAPES[name];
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

function budgetCounter(holder: Budgeted, standing: BudgetBalance, previous: HeldCounter | undefined): HeldCounter {
  const { limit, period } = holder.budget;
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
