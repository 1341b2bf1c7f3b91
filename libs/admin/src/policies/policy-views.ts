import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import { toPolicy, type AccountDefaults, type PolicySettings } from '@sluice/config';
import { isoTime, periodAt, type Account, type Budget, type Limits, type Policy } from '@sluice/core';
import { Ledger } from '@sluice/ledger';
import type { BudgetView, DefaultBudgetView, PolicyView, RateView } from './policy.dto';

/** The columns that the rows of all stored accounts have. */
interface StoredRow {
  readonly created_at: number | null;
  readonly revision: number;
  /** JSON. */
  readonly settings: string;
}

export interface ListedAccount {
  readonly account: Account;
  /** The account's own policy, if `account` also has defaults of its team or the organization. */
  readonly own?: Policy;
  /** Absent for an account that the config declares. */
  readonly row?: StoredRow;
}

/** Builds the fields that the views of all accounts have in common, including the spend of each budget. */
@Injectable()
export class PolicyViews {
  constructor(
    private readonly spending: Spending,
    private readonly ledger: Ledger,
  ) {}

  /** Reads the spend of all these accounts at once, and returns a function that builds the view of any of them. */
  async prepare(items: readonly ListedAccount[]): Promise<(item: ListedAccount) => PolicyView> {
    const now = Date.now();
    const budgets = items.flatMap(({ account }) => account.budgets);
    // A ledger backlog must not fail this view, which may carry the only copy of a new key's secret.
    const isComplete = budgets.length === 0 || (await this.ledger.tryCatchUp());
    const amounts = await this.spending.spentOf(budgets, now);
    const spent = new Map(budgets.map((budget, i) => [budget, amounts[i]]));
    return ({ account, own = account.policy, row }) => {
      const views = account.budgets.map((of): BudgetView => ({
        ...toBudgetView(of.budget),
        ...(of.budget.model !== undefined && { model: of.budget.model }),
        ...(of.budget === account.policy.budget && own.budget === undefined && { is_default: true }),
        spent_usd: (spent.get(of) ?? 0) / 1e9,
        ...(!isComplete && { spent_incomplete: true }),
        resets_at: isoTime(periodAt(of.budget.period, now).end),
      }));
      return {
        source: row === undefined ? 'config' : 'api',
        version: row?.revision ?? null,
        models: own.models === undefined ? null : [...own.models],
        tools: own.tools === undefined ? null : [...own.tools],
        ...(own.toolsOnlyLimit && { tools_only_limit: true }),
        ...toRateView(own.limits),
        budget: account.policy.budget === undefined ? null : (views.shift() as BudgetView),
        budgets: views,
        blocked: own.blocked,
        guardrails: [...own.guardrails],
        metadata: { ...(JSON.parse(row?.settings ?? '{}') as PolicySettings).metadata },
        created_at: isoTime(row?.created_at),
      };
    };
  }
}

/** Returns the two fields that show a default, such as `member_budget` and `member_limits`. */
export function toDefaultViews<Name extends string>(
  name: Name,
  defaults: AccountDefaults = {},
): Record<`${Name}_budget`, DefaultBudgetView | null> & Record<`${Name}_limits`, RateView> {
  const { budget, limits } = toPolicy(defaults);
  return { [`${name}_budget`]: budget ? toBudgetView(budget) : null, [`${name}_limits`]: toRateView(limits) } as never;
}

function toBudgetView({ limit, period, alerts, increase }: Budget): DefaultBudgetView {
  const view = { usd: limit / 1e9, period, alerts: [...alerts] };
  if (increase === undefined || increase.until <= Date.now()) return view;
  return { ...view, increase: { usd: increase.amount / 1e9, expires_at: new Date(increase.until).toISOString() } };
}

function toRateView({ rpm, tpm, rpd, tpd, maxConcurrent }: Limits): RateView {
  return {
    rpm: rpm ?? null,
    tpm: tpm ?? null,
    rpd: rpd ?? null,
    tpd: tpd ?? null,
    max_concurrent: maxConcurrent ?? null,
  };
}
