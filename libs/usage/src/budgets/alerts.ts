import { Injectable, Logger } from '@nestjs/common';
import { formatUsd, type BudgetBalance, type BudgetedAccount } from '@sluice/core';
import { Database, DatabaseError, sql } from '@sluice/storage';
import { Outbox } from '../webhooks/outbox';

export interface Watched {
  readonly holder: BudgetedAccount;
  readonly standing: BudgetBalance;
  wasRefused: boolean;
  /** Alerts that are known to have been raised, by this replica or another. */
  raised: Set<string> | undefined;
}

const logger = new Logger('budgets');

/** Raises each alert once in a period, whichever replica sees it first. A changed budget has its alerts anew. */
@Injectable()
export class Alerts {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
  ) {}

  /** Whether `check` could have anything to raise. */
  mayBeDue({ holder, standing, wasRefused }: Watched): boolean {
    return (
      wasRefused ||
      holder.policy.budget.alerts.some((percent) => standing.spent * 100 >= holder.policy.budget.limit * percent)
    );
  }

  async check(watched: Watched): Promise<void> {
    const { limit, alerts } = watched.holder.policy.budget;
    const { spent } = watched.standing;
    for (const percent of alerts) if (spent > 0 && spent * 100 >= limit * percent) await this.raise(watched, percent);
    if (watched.wasRefused) await this.raise(watched, undefined);
    watched.wasRefused = false;
  }

  /** With no `percent`, it says that a request was refused. */
  private async raise(watched: Watched, percent: number | undefined): Promise<void> {
    const { holder, standing } = watched;
    const raised = (watched.raised ??= new Set());
    const { limit, period } = holder.policy.budget;
    const id = [holder.account, period, standing.start, limit, percent ?? 'refused'].join(' ');
    if (raised.has(id)) return;
    const type = percent === undefined ? 'budget.refused' : 'budget.threshold';
    const data = {
      holder: holder.kind,
      id: holder.kind === 'team' ? holder.name : holder.id,
      name: holder.name,
      percent: percent ?? null,
      budget_usd: limit / 1e9,
      spent_usd: standing.spent / 1e9,
      period,
      resets_at: standing.end === Infinity ? null : new Date(standing.end).toISOString(),
    };
    const isFirst = await this.database
      .use(async (session) => {
        if ((await session.rows(sql`select 1 from sluice.alerts where id = ${id}`)).length > 0) return false;
        // If another replica is quicker, this is refused as a duplicate.
        const alert = { table: 'sluice.alerts', columns: ['id', 'time'], then: '', rows: [[id, Date.now()]] };
        await session.insertAll([alert, this.outbox.messages('alert', type, () => [data])]);
        return true;
      })
      .catch((error: unknown) => {
        if (error instanceof DatabaseError && error.fault === 'data') return false;
        throw error;
      });
    raised.add(id);
    const what = percent === undefined ? 'had a request refused by' : `has reached ${percent}% of`;
    if (isFirst) logger.warn(`The ${holder.kind} "${holder.name}" ${what} its budget of $${formatUsd(limit)}.`);
  }
}
