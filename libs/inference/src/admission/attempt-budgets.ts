import { Injectable } from '@nestjs/common';
import { AccountDirectory } from '@sluice/accounts';
import { Spending } from '@sluice/budgets';
import { ModelPattern, type AccountBudget, type BudgetBalance, type NanoUsd } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import { BudgetQueue, BudgetReservedError, BudgetSpentError, Limiter, type Admission } from '@sluice/limits';
import type { Lease, Target } from '@sluice/routing';
import type { Call } from '../call/call';
import { NO_DEMAND } from '../call/call-demand';
import type { AttemptReservation } from '../call/reservation';
import { notPriced, ruledOut } from './budget-errors';
import { leftOf, reservationFor } from './budget-reservation';
import { otherModelsRefused } from './permission';

/** An attempt that is about to be made, with the budgets that apply only to attempts like it. */
export interface BudgetedAttempt {
  readonly call: Call;
  readonly request: ClientRequest;
  readonly target: Target;
  readonly budgets: readonly AccountBudget[];
}

/** What an attempt holds of those budgets, or the refusal in `admission`. */
export interface AttemptHold extends BudgetedAttempt {
  readonly admission: Admission;
  readonly size: AttemptReservation;
}

/**
 * Enforces the budgets that depend on where an attempt goes: its provider's, and its accounts' budgets for one model.
 * A target that cannot be paid for is skipped, so the request can still be served by another.
 */
@Injectable()
export class AttemptBudgets {
  private tries = 0;

  constructor(
    private readonly directory: AccountDirectory,
    private readonly limiter: Limiter,
    private readonly spending: Spending,
    private readonly queue: BudgetQueue,
  ) {}

  /** Returns the budgets that apply to an attempt, if any, and records on the call whom the attempt is charged to. */
  select({ principal, reservation, isUnmetered }: Call, lease: Lease): AccountBudget[] | undefined {
    const { providerBudgets } = this.directory.named;
    const { modelBudgets } = principal;
    const { sharedCustomer } = reservation;
    if (isUnmetered || (providerBudgets.size + modelBudgets.length === 0 && sharedCustomer === undefined))
      return (reservation.chargedTo = undefined);
    const { target } = lease;
    const ofModel = modelBudgets.filter(({ budget }) => covers(budget.model as string, lease));
    const ofProvider = providerBudgets.get(target.config.provider.name) ?? [];
    const holders = new Set([...ofModel.map(({ holder }) => holder), ...(sharedCustomer ? [sharedCustomer] : [])]);
    reservation.chargedTo = holders.size === 0 ? undefined : [...holders];
    const budgets = [
      ...ofModel,
      ...ofProvider.filter(({ budget: { model = target.model } }) => model === target.model),
    ];
    return budgets.length === 0 ? undefined : budgets;
  }

  /** Reserves the attempt's cost on all its budgets or on none. Rules the target out if it has no price. */
  async reserve(attempt: BudgetedAttempt): Promise<AttemptHold> {
    const balances = await this.spending.balances(attempt.budgets, attempt.call.record.time);
    let hold = await this.reserveSized(attempt, balances, this.size(attempt, leftOf(balances)));
    // The counters may include more spend than the ledger did, and a lower token cap may then fit.
    while (hold.admission.refusal !== undefined) {
      const smaller = this.size(attempt, hold.admission.remainingBudget);
      if (smaller.cost >= hold.size.cost) break;
      hold = await this.reserveSized(attempt, balances, smaller);
    }
    if (hold.admission.refusal instanceof BudgetSpentError) this.spending.refused(hold.admission.refusal.budget);
    return hold;
  }

  /** Waits until the open requests that were in the way of `refused` have made room, and returns the new hold. */
  async wait(refused: AttemptHold): Promise<AttemptHold> {
    const { call, admission } = refused;
    let hold = refused;
    const retry = async (): Promise<Admission['refusal']> => (hold = await this.reserve(refused)).admission.refusal;
    call.cancellation.throwIfAborted();
    const wait = call.cancellation.enter(this.queue.wait(admission.refusal as BudgetReservedError, 0, retry));
    await call.deadlines.excludeFromOverhead(wait.reserved).catch((error: unknown) => {
      // A budget that has been spent meanwhile rules out only this target.
      if (error !== hold.admission.refusal || error instanceof BudgetReservedError) throw error;
    });
    return hold;
  }

  /** Replaces a hold with what its attempt cost. */
  settle({ admission, budgets }: AttemptHold, cost: NanoUsd): void {
    for (const budget of budgets) this.spending.touch(budget);
    void Promise.resolve(admission.settle(0, 0, cost)).then(() => budgets.forEach(({ id }) => this.queue.wake(id)));
  }

  /** Returns a size that fits what is `left` of the attempt's own budgets, and what the request's budgets allow it. */
  private size({ call, request, target, budgets }: BudgetedAttempt, left: NanoUsd): AttemptReservation {
    // An internal call on behalf of another call is small, so it reserves nothing and is charged afterwards.
    if (call.parent !== undefined) return { cost: 0 };
    const [first] = budgets as [AccountBudget];
    if (request.otherModels !== undefined) throw ruledOut(otherModelsRefused(first.owner, request.otherModels));
    const leftOfRequest = (call.reservation.admission?.remainingBudget ?? Infinity) - call.record.knownCost;
    const size = reservationFor(call, request, target, Math.min(left, leftOfRequest));
    if (size === undefined) throw ruledOut(notPriced(call, first));
    return size;
  }

  private async reserveSized(
    attempt: BudgetedAttempt,
    balances: readonly BudgetBalance[],
    size: AttemptReservation,
  ): Promise<AttemptHold> {
    const { call, budgets } = attempt;
    const payer = { hashSlot: call.principal.hashSlot, limited: [], budgets };
    const id = `${call.record.id}@${++this.tries}`;
    return { ...attempt, size, admission: await this.limiter.admit(payer, id, NO_DEMAND, balances, size.cost) };
  }
}

/** A budget for a model covers it under any of its names, in any of its groups, and as the model of a target. */
function covers(model: string, { route: { config, captures }, target }: Lease): boolean {
  const names = [new ModelPattern(config.name).fill(captures), ...config.aliases, target.model];
  const pattern = new ModelPattern(model);
  return config.groups.includes(model) || names.some((name) => pattern.match(name));
}
