import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import { isoTime, periodAt, type Account } from '@sluice/core';
import { Ledger } from '@sluice/ledger';
import type { PolicyView } from './policy.dto';

export interface ListedAccount {
  readonly account: Account;
  /** Absent for an account that the config declares. */
  readonly stored: { readonly createdAt: number; readonly metadata: object | undefined } | undefined;
}

/** Builds the fields that the views of keys and teams have in common, including the spend of each budget. */
@Injectable()
export class PolicyViews {
  constructor(
    private readonly spending: Spending,
    private readonly ledger: Ledger,
  ) {}

  /** Reads the spend of all these accounts at once, and returns a function that builds the view of any of them. */
  async prepare(items: readonly ListedAccount[]): Promise<(item: ListedAccount) => PolicyView> {
    const now = Date.now();
    const queries = items.flatMap(({ account: { account, policy } }) =>
      policy.budget === undefined ? [] : { account, start: periodAt(policy.budget.period, now).start },
    );
    // A ledger backlog must not fail this view, which may carry the only copy of a new key's secret.
    const isComplete = queries.length === 0 || (await this.ledger.tryCatchUp());
    const amounts = await this.spending.spent(queries);
    const spent = new Map(queries.map(({ account }, i) => [account, amounts[i]]));
    return ({ account, stored }) => {
      const { models, limits, budget, blocked, guardrails } = account.policy;
      return {
        source: stored === undefined ? 'config' : 'api',
        models: models === undefined ? null : [...models],
        rpm: limits.rpm ?? null,
        tpm: limits.tpm ?? null,
        rpd: limits.rpd ?? null,
        tpd: limits.tpd ?? null,
        max_concurrent: limits.maxConcurrent ?? null,
        budget:
          budget === undefined
            ? null
            : {
                usd: budget.limit / 1e9,
                period: budget.period,
                alerts: [...budget.alerts],
                spent_usd: (spent.get(account.account) ?? 0) / 1e9,
                ...(!isComplete && { spent_incomplete: true }),
                resets_at: isoTime(periodAt(budget.period, now).end),
              },
        blocked,
        guardrails: [...guardrails],
        metadata: { ...stored?.metadata },
        created_at: isoTime(stored?.createdAt),
      };
    };
  }
}
