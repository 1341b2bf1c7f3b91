import { Injectable } from '@nestjs/common';
import { AccountStore, type AccountTransaction } from '@sluice/accounts';
import { Spending } from '@sluice/budgets';
import { MAX_BUDGET_USD, accountOf, forbidden, periodAt, toNanoUsd, type AccountKind } from '@sluice/core';
import { Ledger, resetSpend } from '@sluice/ledger';
import { periodOf } from '../accounts/durations';
import type { Settings } from '../accounts/facts';
import type { Actor } from './request-input';

/** An account whose spend can be set. */
export interface Spender {
  readonly kind: AccountKind;
  readonly id: string;
  readonly settings: Settings;
  /** How the audit trail names the account, if not by its id. */
  readonly name?: string;
  /** The id of the team whose audit trail shows the change. */
  readonly team?: string | null;
}

/** Runs the transactions of LiteLLM's routes. */
@Injectable()
export class Transactions {
  constructor(
    private readonly store: AccountStore,
    private readonly ledger: Ledger,
    private readonly spending: Spending,
  ) {}

  /** `spend` is the spend that `work` will set, if any. */
  run<T>(actor: Actor, work: (change: AccountTransaction) => Promise<T>, spend?: number | null): Promise<T> {
    return this.settingSpend(spend, () =>
      this.store.transaction(actor.principal.keyId, (change) => {
        change.onBehalfOf = actor.changedBy;
        return work(change);
      }),
    );
  }

  /** Runs `work`, which calls `setSpend`, after the ledger has stored what has been spent so far. */
  async settingSpend<T>(spend: number | null | undefined, work: () => Promise<T>): Promise<T> {
    if (spend == null) return work();
    await this.ledger.tryCatchUp();
    return work().finally(() => this.spending.invalidate());
  }
}

/**
 * Sets what an account has spent in its current period, as an audited correction. The ledger's requests and reports keep
 * their figures. Anyone may send the current figure, as a script does that reads a row and sends it back.
 */
export async function setSpend(
  change: AccountTransaction,
  { principal }: Actor,
  { kind, id, settings, name = id, team = null }: Spender,
  usd: number | null | undefined,
): Promise<number | undefined> {
  if (usd == null) return undefined;
  const target = toNanoUsd(Math.min(usd, MAX_BUDGET_USD));
  const { start } = periodAt(periodOf(settings), change.time);
  const before = await resetSpend(change.session, { holder: accountOf(kind, id), start, time: change.time }, target);
  if (before === target) return before / 1e9;
  if (principal.role !== 'admin') throw forbidden('role_required', 'Only an admin can change spend.', 'spend');
  const changes = { spent_usd: { from: before / 1e9, to: target / 1e9 } };
  await change.audit(name, team, { action: `${kind}.reset_spend`, changes });
  return before / 1e9;
}
