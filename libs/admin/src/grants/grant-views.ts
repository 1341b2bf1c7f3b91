import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import type { Grant } from '@sluice/config';
import { periodAt } from '@sluice/core';
import { Ledger } from '@sluice/ledger';
import type { GrantView } from './grant.dto';

export interface Shown {
  readonly account: string;
  readonly grant: Grant;
  /** Absent for one from the config. */
  readonly stored: { readonly createdAt: number; readonly metadata: object | undefined } | undefined;
}

/** Describes what keys and teams have in common, with what each budget has spent. */
@Injectable()
export class GrantViews {
  constructor(
    private readonly spending: Spending,
    private readonly ledger: Ledger,
  ) {}

  /** Gives a function that describes any of these. */
  async of(items: readonly Shown[]): Promise<(item: Shown) => GrantView> {
    const now = Date.now();
    const questions = items.flatMap(({ account, grant: { budget } }) =>
      budget === undefined ? [] : { account, start: periodAt(budget.period, now).start },
    );
    // This also answers a change that has been made, and a new key's secret is shown only once, so it must not fail.
    const isComplete = questions.length === 0 || (await this.ledger.tryCatchUp());
    const amounts = await this.spending.spent(questions);
    const spent = new Map(questions.map(({ account }, i) => [account, amounts[i]]));
    return ({ account, grant: { models, limits, budget, blocked, guardrails }, stored }) => ({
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
              spent_usd: (spent.get(account) ?? 0) / 1e9,
              ...(!isComplete && { spent_incomplete: true }),
              resets_at: isoTime(periodAt(budget.period, now).end),
            },
      blocked,
      guardrails: [...guardrails],
      metadata: { ...stored?.metadata },
      created_at: isoTime(stored?.createdAt),
    });
  }
}

export function isoTime(time: number | null | undefined): string | null {
  return Number.isFinite(time) ? new Date(time as number).toISOString() : null;
}
