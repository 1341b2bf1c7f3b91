import { Injectable } from '@nestjs/common';
import { Spending } from '@sluice/budgets';
import { GatewayError, totalTokens, type AccountBudget, type BudgetBalance, type NanoUsd } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import { Ledger } from '@sluice/ledger';
import { BudgetQueue, BudgetReservedError, BudgetSpentError, Limiter, type Admission } from '@sluice/limits';
import { ProviderObjects } from '@sluice/provider-objects';
import { Router, type Route, type Target } from '@sluice/routing';
import type { Call } from '../call/call';
import type { AttemptReservation } from '../call/reservation';
import type { LocalRequest, RoutedRequest } from '../call/routed-request';
import { notPriced, otherModelsRefused, ruledOut } from './budget-errors';
import { leftOf, reservationFor } from './budget-reservation';

type Refusal = GatewayError | undefined;

/** Applies the principal's rate limits and budgets to a call, from its first reservation to its settlement. */
@Injectable()
export class AdmissionControl {
  constructor(
    private readonly limiter: Limiter,
    private readonly queue: BudgetQueue,
    private readonly spending: Spending,
    private readonly ledger: Ledger,
    private readonly router: Router,
    private readonly objects: ProviderObjects,
  ) {}

  /** Reserves everything that the call needs, or reserves nothing and throws. Waits only for a store or for other calls. */
  admit(call: Call, routed: RoutedRequest | LocalRequest): Promise<void> | void {
    this.ledger.checkRoom();
    const withdrawn = call.reservation.slot?.withdraw();
    if (!call.demand.isJob)
      return withdrawn ? withdrawn.then(() => this.admitNow(call, routed)) : this.admitNow(call, routed);
    // Reread the budgets, because amounts that other replicas have just held for jobs must count against this job.
    this.objects.checkReachable();
    const holders = [...call.principal.budgets, ...call.principal.modelBudgets].map(({ holder }) => holder);
    return Promise.all([this.spending.reread(holders), withdrawn]).then(() => this.admitNow(call, routed));
  }

  /** Returns what an attempt at this target must reserve. Rules the target out if it has no price. */
  sizeAttempt(call: Call, request: ClientRequest, target: Target): AttemptReservation | undefined {
    const { admission } = call.reservation;
    if (admission === undefined || !needsBudget(call)) return undefined;
    const reservation = reservationFor(call, request, target, admission.remainingBudget - call.record.knownCost);
    if (reservation === undefined) throw ruledOut(notPriced(call, call.principal.budgets[0] as AccountBudget));
    return reservation;
  }

  /**
   * Makes sure that the budgets can pay `cost` on top of the request's earlier attempts. Rules the target out if they
   * cannot, and fails as `full` if only other requests' reservations are in the way.
   */
  extendReservation(call: Call, cost: NanoUsd): Promise<void> | undefined {
    return this.topUp(call, cost)?.then((refusal) => {
      if (refusal instanceof BudgetReservedError) throw refusal.asFull();
      if (refusal !== undefined) throw ruledOut(this.reportIfSpent(refusal));
    });
  }

  /** Waits until `extendReservation` would succeed. */
  async waitToExtendReservation(call: Call, cost: NanoUsd): Promise<void> {
    const retry = async (): Promise<Refusal> => this.topUp(call, cost);
    return this.waitForReservations(call, await retry(), (call.reservation.admission as Admission).reserved, retry);
  }

  /** Replaces the reservation with actual usage. Returns a promise only if the client's next request could depend on it. */
  settle({ reservation: { admission }, principal, record }: Call): Promise<unknown> | undefined {
    if (admission === undefined || !record.admitted) return undefined;
    const settled = admission.settle(
      totalTokens(record.usage),
      record.details?.object?.heldTokens ?? 0,
      record.knownCost,
    );
    for (const budget of principal.budgets) {
      this.spending.touch(budget, admission.spentOf(budget) + record.knownCost);
      this.queue.wake(budget.id);
    }
    return settled;
  }

  private admitNow(call: Call, routed: RoutedRequest | LocalRequest): Promise<void> | void {
    const { principal, record } = call;
    if (!principal.hasCounters) return void (record.admitted = true);
    const refusal = this.reserve(call, routed, Infinity);
    if (refusal instanceof Promise) return refusal.then((given) => given && this.retryRefused(call, routed, given));
    return refusal && this.retryRefused(call, routed, refusal);
  }

  /**
   * Retries a refused reservation. The counters may include more spend than the ledger did, and a lower token cap may
   * then fit.
   */
  private async retryRefused(call: Call, routed: RoutedRequest | LocalRequest, first: GatewayError): Promise<void> {
    const once = async (): Promise<Refusal> =>
      this.reserve(call, routed, (call.reservation.admission as Admission).remainingBudget);
    const resized = async (refusal: Refusal): Promise<Refusal> => {
      if (!(refusal instanceof BudgetSpentError || refusal instanceof BudgetReservedError)) return refusal;
      const { remainingBudget, reserved: asked } = call.reservation.admission as Admission;
      return this.firstCost(call, routed, remainingBudget) < asked ? resized(await once()) : refusal;
    };
    return this.waitForReservations(call, await resized(first), 0, async () => resized(await once()));
  }

  private async waitForReservations(
    call: Call,
    refusal: Refusal,
    held: NanoUsd,
    retry: () => Promise<Refusal>,
  ): Promise<void> {
    if (refusal === undefined) return;
    if (!(refusal instanceof BudgetReservedError)) throw this.reportIfSpent(refusal);
    call.cancellation.throwIfAborted();
    const wait = call.cancellation.enter(this.queue.wait(refusal, call.principal.queueLane, held, retry));
    await call.deadlines
      .excludeFromOverhead(wait.reserved)
      .catch((error: GatewayError) => Promise.reject(this.reportIfSpent(error)));
  }

  /** `left` is the last known remaining balance of the tightest budget. */
  private reserve(call: Call, routed: RoutedRequest | LocalRequest, left: NanoUsd): Refusal | Promise<Refusal> {
    const { principal, record } = call;
    const balances = this.spending.balances(principal.budgets, record.time, principal.hashSlot);
    return balances instanceof Promise
      ? balances.then((all) => this.reserveAt(call, routed, left, all))
      : this.reserveAt(call, routed, left, balances);
  }

  private reserveAt(
    call: Call,
    routed: RoutedRequest | LocalRequest,
    left: NanoUsd,
    balances: readonly BudgetBalance[],
  ): Refusal | Promise<Refusal> {
    const { principal, demand } = call;
    left = Math.min(left, leftOf(balances));
    const admission = this.limiter.admit(principal, demand, balances, this.firstCost(call, routed, left));
    return admission instanceof Promise
      ? admission.then((given) => keepAdmission(call, given))
      : keepAdmission(call, admission);
  }

  private topUp({ reservation: { admission }, record }: Call, cost: NanoUsd): Promise<Refusal> | undefined {
    const needed = record.knownCost + cost;
    return admission === undefined || cost === 0 || needed <= admission.reserved ? undefined : admission.topUp(needed);
  }

  private reportIfSpent(refusal: GatewayError): GatewayError {
    if (refusal instanceof BudgetSpentError) this.spending.refused(refusal.budget);
    return refusal;
  }

  /** Returns the cost to reserve at admission: that of the first target, or of the cheapest if any may come first. */
  private firstCost(call: Call, routed: RoutedRequest | LocalRequest, left: NanoUsd): NanoUsd {
    if (!needsBudget(call)) return 0;
    if (routed.route === undefined) return routed.cost ?? 0;
    const budget = call.principal.budgets[0] as AccountBudget;
    const { otherModels } = routed.request;
    // The permission check has seen the credential's budgets, but not those of the customer or the tags.
    if (otherModels !== undefined) throw otherModelsRefused(budget.owner, otherModels);
    const cost =
      leastCost(call, routed.request, routed.route, left) ??
      this.router
        .chain(routed.route)
        .map((route) => leastCost(call, routed.request, route, left))
        .find((found) => found !== undefined);
    if (cost === undefined) throw notPriced(call, budget);
    return cost;
  }
}

function keepAdmission(call: Call, admission: Admission): Refusal {
  call.reservation.admission = admission;
  call.record.admitted = admission.refusal === undefined;
  return admission.refusal;
}

function leastCost(call: Call, request: ClientRequest, route: Route, left: NanoUsd): NanoUsd | undefined {
  let least: NanoUsd | undefined;
  for (const target of route.targets) {
    const cost = reservationFor(call, request, target, left)?.cost;
    if (cost !== undefined && route.config.strategy === 'ordered') return cost;
    if (cost !== undefined && cost < (least ?? Infinity)) least = cost;
  }
  return least;
}

/** An internal call on behalf of another call is small, so it reserves nothing and is charged afterwards. */
function needsBudget({ principal, isUnmetered, parent }: Call): boolean {
  return principal.budgets.length > 0 && !isUnmetered && parent === undefined;
}
