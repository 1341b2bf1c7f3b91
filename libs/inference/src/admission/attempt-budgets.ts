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
import { notPriced, otherModelsRefused, ruledOut } from './budget-errors';
import { leftOf, reservationFor } from './budget-reservation';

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
  constructor(
    private readonly directory: AccountDirectory,
    private readonly limiter: Limiter,
    private readonly spending: Spending,
    private readonly queue: BudgetQueue,
  ) {}

  /**
   * Returns the budgets that apply to an attempt, if any, and records on the call whom the attempt is charged to. Rules
   * the target out if the request would let the provider choose a model, which might be one that has a budget.
   */
  select(call: Call, request: ClientRequest, lease: Lease): AccountBudget[] | undefined {
    const { principal, reservation, isUnmetered, parent } = call;
    const { providerBudgets } = this.directory.named;
    const { modelBudgets } = principal;
    const { sharedCustomer } = reservation;
    if (isUnmetered || (providerBudgets.size + modelBudgets.length === 0 && sharedCustomer === undefined))
      return (reservation.chargedTo = undefined);
    const { target } = lease;
    const ofModel = modelBudgets.filter(({ budget }) => covers(budget.model as string, lease));
    const ofProvider = providerBudgets.get(target.config.provider.name) ?? [];
    const any = modelBudgets[0] ?? ofProvider[0];
    if (any !== undefined && request.otherModels !== undefined)
      throw ruledOut(otherModelsRefused(any.owner, request.otherModels));
    const holders = new Set([...ofModel.map(({ holder }) => holder), ...(sharedCustomer ? [sharedCustomer] : [])]);
    reservation.chargedTo = holders.size === 0 ? undefined : [...holders];
    const budgets = [
      // A client that could spend its budget for a guardrail's model could thereby turn the guardrail off.
      ...(parent === undefined ? ofModel : []),
      ...ofProvider.filter(({ budget: { model = target.model } }) => model === target.model),
    ];
    return budgets.length === 0 ? undefined : budgets;
  }

  /** Reserves the attempt's cost on all its budgets or on none. Rules the target out if it has no price. */
  async reserve(attempt: BudgetedAttempt): Promise<AttemptHold> {
    const { record, principal } = attempt.call;
    const balances = await this.spending.balances(attempt.budgets, record.time, principal.hashSlot);
    const isInternal = attempt.call.parent !== undefined;
    const hold = await (isInternal ? this.admitInternal(attempt, balances) : this.reserveFitting(attempt, balances));
    if (hold.admission.refusal instanceof BudgetSpentError) this.spending.refused(hold.admission.refusal.budget);
    return hold;
  }

  /** Waits until the open requests that were in the way of `refused` have made room, and returns the new hold. */
  async wait(refused: AttemptHold): Promise<AttemptHold> {
    const { call, admission } = refused;
    let hold = refused;
    const retry = async (): Promise<Admission['refusal']> => (hold = await this.reserve(refused)).admission.refusal;
    call.cancellation.throwIfAborted();
    const wait = call.cancellation.enter(
      this.queue.wait(admission.refusal as BudgetReservedError, call.principal.queueLane, 0, retry),
    );
    await call.deadlines.excludeFromOverhead(wait.reserved).catch((error: unknown) => {
      // A budget that has been spent meanwhile rules out only this target.
      if (error !== hold.admission.refusal || error instanceof BudgetReservedError) throw error;
    });
    return hold;
  }

  /** Replaces a hold with what its attempt cost. */
  settle({ admission, budgets }: AttemptHold, cost: NanoUsd): void {
    for (const budget of budgets) this.spending.touch(budget, admission.spentOf(budget) + cost);
    void Promise.resolve(admission.settle(0, 0, cost)).then(() => budgets.forEach(({ id }) => this.queue.wake(id)));
  }

  private async reserveFitting(attempt: BudgetedAttempt, balances: readonly BudgetBalance[]): Promise<AttemptHold> {
    let hold = await this.reserveSized(attempt, balances, this.size(attempt, leftOf(balances)));
    // The counters may include more spend than the ledger did, and a lower token cap may then fit.
    while (hold.admission.refusal !== undefined) {
      const smaller = this.size(attempt, hold.admission.remainingBudget);
      if (smaller.cost >= hold.size.cost) break;
      hold = await this.reserveSized(attempt, balances, smaller);
    }
    return hold;
  }

  /**
   * An internal call reserves nothing, or it could wait for the reservation of the call that it serves. It is still
   * refused if a provider's budget has been spent, since the calls that it serves may go to other providers for ever.
   */
  private async admitInternal(attempt: BudgetedAttempt, balances: readonly BudgetBalance[]): Promise<AttemptHold> {
    const hold = await this.reserveSized(attempt, balances, { cost: 0 });
    const cost = reservationFor(attempt.call, attempt.request, attempt.target, Infinity)?.cost ?? 0;
    if (cost === 0 || cost <= hold.admission.remainingBudget) return hold;
    this.settle(hold, 0);
    return this.reserveSized(attempt, balances, { cost });
  }

  /** Returns a size that fits what is `left` of the attempt's own budgets, and what the request's budgets allow it. */
  private size({ call, request, target, budgets }: BudgetedAttempt, left: NanoUsd): AttemptReservation {
    const leftOfRequest = (call.reservation.admission?.remainingBudget ?? Infinity) - call.record.knownCost;
    const size = reservationFor(call, request, target, Math.min(left, leftOfRequest));
    if (size === undefined) throw ruledOut(notPriced(call, budgets[0] as AccountBudget));
    return size;
  }

  private async reserveSized(
    attempt: BudgetedAttempt,
    balances: readonly BudgetBalance[],
    size: AttemptReservation,
  ): Promise<AttemptHold> {
    const { call, budgets } = attempt;
    const payer = { hashSlot: call.principal.hashSlot, limited: [], budgets };
    return { ...attempt, size, admission: await this.limiter.admit(payer, NO_DEMAND, balances, size.cost) };
  }
}

/** A budget for a model covers it under any of its names, in any of its groups, and as the model of a target. */
function covers(model: string, { route: { config, captures }, target }: Lease): boolean {
  const names = [new ModelPattern(config.name).fill(captures), ...config.aliases, target.model];
  const pattern = new ModelPattern(model);
  return config.groups.includes(model) || names.some((name) => pattern.match(name));
}
