import { Injectable, Logger } from '@nestjs/common';
import { DAY_MS, describeAccount, formatUsd, type AccountBudget, type BudgetBalance } from '@sluice/core';
import { Outbox } from '@sluice/exports';
import { Retention } from '@sluice/ledger';
import { AlertsRepository } from './alerts.repository';
import type { TrackedBudget } from './tracked-budget';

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
  mayBeDue({ owner, budget }: AccountBudget, { balance, wasRefused }: TrackedBudget): boolean {
    // A customer that has only a default budget has no percentages, and raises no alert for a refusal either.
    if (owner.kind === 'customer' && budget.alerts.length === 0) return false;
    return wasRefused || budget.alerts.some((percent) => hasReached(balance, percent));
  }

  async check(of: AccountBudget, watched: TrackedBudget): Promise<void> {
    for (const percent of of.budget.alerts)
      if (hasReached(watched.balance, percent)) await this.raise(of, watched, percent);
    if (watched.wasRefused) await this.raise(of, watched, undefined);
    watched.wasRefused = false;
  }

  /** Raises the alert for a threshold or, with no `percent`, the alert that a request was refused. */
  private async raise(of: AccountBudget, watched: TrackedBudget, percent: number | undefined): Promise<void> {
    const { balance } = watched;
    const { owner, holder, budget } = of;
    const raised = (watched.raised ??= new Set());
    const [{ limit }, { period, model }] = [balance, budget];
    const id = [holder, period, balance.start, limit, percent ?? 'refused'].join(' ');
    if (raised.has(id)) return;
    const type = percent === undefined ? 'budget.refused' : 'budget.threshold';
    const data = {
      holder: owner.kind,
      id: owner.kind === 'key' || owner.kind === 'user' || owner.kind === 'member' ? owner.id : owner.name,
      name: owner.name,
      percent: percent ?? null,
      budget_usd: limit / 1e9,
      spent_usd: (balance.spent + balance.correction) / 1e9,
      period,
      ...(model !== undefined && { model }),
      resets_at: balance.end === Infinity ? null : new Date(balance.end).toISOString(),
    };
    const isFirst = await this.repository.insertOnce(
      id,
      this.outbox.messages('alert', type, () => [data]),
    );
    raised.add(id);
    const what = percent === undefined ? 'had a request refused by' : `has reached ${percent}% of`;
    if (isFirst) logger.warn(`T${describeAccount(owner).slice(1)} ${what} its budget of $${formatUsd(limit)}.`);
  }
}

function hasReached({ spent, correction, limit }: BudgetBalance, percent: number): boolean {
  return spent + correction > 0 && (spent + correction) * 100 >= limit * percent;
}
