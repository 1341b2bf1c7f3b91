import { Injectable, Logger } from '@nestjs/common';
import { DAY_MS, formatUsd, type BudgetBalance, type BudgetedAccount } from '@sluice/core';
import { Outbox } from '@sluice/exports';
import { Retention } from '@sluice/ledger';
import { AlertsRepository } from './alerts.repository';

export interface WatchedBudget {
  readonly owner: BudgetedAccount;
  readonly balance: BudgetBalance;
  wasRefused: boolean;
  /** Alerts that are known to have been raised, by this replica or another. */
  raised: Set<string> | undefined;
}

/** Alerts are kept longer than any budget's period, or they would be sent again. */
const KEEP_MS = 400 * DAY_MS;

const logger = new Logger('budgets');

/** Raises each alert once in a period, on whichever replica sees it first. Changing a budget resets its alerts. */
@Injectable()
export class Alerts {
  constructor(
    private readonly repository: AlertsRepository,
    private readonly outbox: Outbox,
    retention: Retention,
  ) {
    retention.alsoPrune(() => repository.deleteBefore(Date.now() - KEEP_MS));
  }

  /** True if `check` might have an alert to raise. */
  mayBeDue({ owner, balance, wasRefused }: WatchedBudget): boolean {
    return (
      wasRefused ||
      owner.policy.budget.alerts.some((percent) => balance.spent * 100 >= owner.policy.budget.limit * percent)
    );
  }

  async check(watched: WatchedBudget): Promise<void> {
    const { limit, alerts } = watched.owner.policy.budget;
    const { spent } = watched.balance;
    for (const percent of alerts) if (spent > 0 && spent * 100 >= limit * percent) await this.raise(watched, percent);
    if (watched.wasRefused) await this.raise(watched, undefined);
    watched.wasRefused = false;
  }

  /** Raises the alert for a threshold or, with no `percent`, the alert that a request was refused. */
  private async raise(watched: WatchedBudget, percent: number | undefined): Promise<void> {
    const { owner, balance } = watched;
    const raised = (watched.raised ??= new Set());
    const { limit, period } = owner.policy.budget;
    const id = [owner.account, period, balance.start, limit, percent ?? 'refused'].join(' ');
    if (raised.has(id)) return;
    const type = percent === undefined ? 'budget.refused' : 'budget.threshold';
    const data = {
      holder: owner.kind,
      id: owner.kind === 'team' ? owner.name : owner.id,
      name: owner.name,
      percent: percent ?? null,
      budget_usd: limit / 1e9,
      spent_usd: balance.spent / 1e9,
      period,
      resets_at: balance.end === Infinity ? null : new Date(balance.end).toISOString(),
    };
    const isFirst = await this.repository.insertOnce(
      id,
      this.outbox.messages('alert', type, () => [data]),
    );
    raised.add(id);
    const what = percent === undefined ? 'had a request refused by' : `has reached ${percent}% of`;
    if (isFirst) logger.warn(`The ${owner.kind} "${owner.name}" ${what} its budget of $${formatUsd(limit)}.`);
  }
}
