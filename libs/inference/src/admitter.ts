import { Injectable } from '@nestjs/common';
import { forbidden } from '@sluice/auth';
import { GatewayError, totalTokens, type NanoUsd, type BudgetBalance } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import { BudgetQueue, BudgetReservedError, BudgetSpentError, Limiter, type Admission } from '@sluice/limits';
import { Router, type Route, type Target } from '@sluice/routing';
import { Ledger, Objects, Spending } from '@sluice/usage';
import type { Exchange, Reservation } from './exchange';
import { reservationFor } from './reservation';
import type { LocalWork, Work } from './work';

/** One try at reserving. Each has an id of its own, since Valkey takes a repeated id for the same reservation. */
interface Try {
  readonly id: string;
  /** What the tightest budget was last known to have left. */
  readonly left: NanoUsd;
}

type Refusal = GatewayError | undefined;

/** Takes a request through its caller's limits and budgets, from its first reservation to its settlement. */
@Injectable()
export class Admitter {
  constructor(
    private readonly limiter: Limiter,
    private readonly queue: BudgetQueue,
    private readonly spending: Spending,
    private readonly ledger: Ledger,
    private readonly router: Router,
    private readonly objects: Objects,
  ) {}

  /** Reserves all that the request needs, or nothing and fails. It waits only for a store or for other reservations. */
  admit(exchange: Exchange, work: Work | LocalWork): Promise<void> | void {
    this.ledger.checkRoom();
    const withdrawn = exchange.slot?.withdraw();
    if (!exchange.isJob)
      return withdrawn ? withdrawn.then(() => this.admitNow(exchange, work)) : this.admitNow(exchange, work);
    // What other replicas have just set aside for jobs must count against this one.
    this.objects.checkReachable();
    const accounts = exchange.caller.budgets.map(({ account }) => account);
    return Promise.all([this.spending.reread(accounts), withdrawn]).then(() => this.admitNow(exchange, work));
  }

  /** What an attempt at this target must have reserved. Rules the target out if it has no price. */
  reservationAt(exchange: Exchange, request: ClientRequest, target: Target): Reservation | undefined {
    const { admission, record } = exchange;
    if (admission === undefined || !needsCover(exchange)) return undefined;
    const reservation = reservationFor(exchange, request, target, admission.left - record.knownCost);
    if (reservation === undefined) throw ruledOut(notPriced(exchange));
    return reservation;
  }

  /**
   * Makes sure that the budgets can pay `cost` on top of the request's earlier attempts. Rules the target out if they
   * cannot, and fails as `full` if only other requests' reservations are in the way.
   */
  cover(exchange: Exchange, cost: NanoUsd): Promise<void> | undefined {
    return this.topUp(exchange, cost)?.then((refusal) => {
      if (refusal instanceof BudgetReservedError) throw refusal.asFull();
      if (refusal !== undefined) throw ruledOut(this.noted(refusal));
    });
  }

  /** Waits until `cover` would succeed. */
  async waitToCover(exchange: Exchange, cost: NanoUsd): Promise<void> {
    const retry = async (): Promise<Refusal> => this.topUp(exchange, cost);
    return this.waitOut(exchange, await retry(), (exchange.admission as Admission).reserved, retry);
  }

  /** Gives a promise only if the client's next request could depend on it. */
  settle({ admission, caller, record }: Exchange): Promise<unknown> | undefined {
    if (admission === undefined || !record.admitted) return undefined;
    const settled = admission.settle(
      totalTokens(record.usage),
      record.details?.object?.heldTokens ?? 0,
      record.knownCost,
    );
    for (const holder of caller.budgets) {
      this.spending.touch(holder);
      this.queue.wake(holder.account);
    }
    return settled;
  }

  private admitNow(exchange: Exchange, work: Work | LocalWork): Promise<void> | void {
    const { caller, record } = exchange;
    if (caller.scopes.length === 0) return void (record.admitted = true);
    const refusal = this.reserve(exchange, work, { id: record.id, left: Infinity });
    if (refusal instanceof Promise) return refusal.then((given) => given && this.insist(exchange, work, given));
    return refusal && this.insist(exchange, work, refusal);
  }

  /** The counters may know of more spend than the ledger did, and a lower token cap may then fit. */
  private async insist(exchange: Exchange, work: Work | LocalWork, first: GatewayError): Promise<void> {
    let tries = 0;
    const once = async (): Promise<Refusal> =>
      this.reserve(exchange, work, {
        id: `${exchange.record.id}.${++tries}`,
        left: (exchange.admission as Admission).left,
      });
    const resized = async (refusal: Refusal): Promise<Refusal> => {
      if (!(refusal instanceof BudgetSpentError || refusal instanceof BudgetReservedError)) return refusal;
      const { left, reserved: asked } = exchange.admission as Admission;
      return this.firstCost(exchange, work, left) < asked ? resized(await once()) : refusal;
    };
    return this.waitOut(exchange, await resized(first), 0, async () => resized(await once()));
  }

  private async waitOut(
    exchange: Exchange,
    refusal: Refusal,
    holds: NanoUsd,
    retry: () => Promise<Refusal>,
  ): Promise<void> {
    if (refusal === undefined) return;
    if (!(refusal instanceof BudgetReservedError)) throw this.noted(refusal);
    if (exchange.aborted !== undefined) throw exchange.aborted;
    const wait = (exchange.step = this.queue.wait(refusal, holds, retry));
    await exchange.waitFor(wait.reserved).catch((error: GatewayError) => Promise.reject(this.noted(error)));
  }

  private reserve(exchange: Exchange, work: Work | LocalWork, attempt: Try): Refusal | Promise<Refusal> {
    const { caller, record } = exchange;
    const standings = caller.budgets.map((holder) => this.spending.standing(holder, record.time));
    if (!standings.some((standing) => standing instanceof Promise))
      return this.reserveAt(exchange, work, attempt, standings as BudgetBalance[]);
    const loaded = Promise.all(standings.map((standing) => Promise.resolve(standing)));
    return loaded.then((all) => this.reserveAt(exchange, work, attempt, all));
  }

  private reserveAt(
    exchange: Exchange,
    work: Work | LocalWork,
    { id, left }: Try,
    standings: readonly BudgetBalance[],
  ): Refusal | Promise<Refusal> {
    const { caller, demand } = exchange;
    for (const [i, { spent, held }] of standings.entries())
      left = Math.min(left, (caller.budgets[i]?.budget.limit ?? 0) - spent - held);
    const admission = this.limiter.admit(caller, id, demand, standings, this.firstCost(exchange, work, left));
    return admission instanceof Promise ? admission.then((given) => take(exchange, given)) : take(exchange, admission);
  }

  private topUp({ admission, record }: Exchange, cost: NanoUsd): Promise<Refusal> | undefined {
    const needed = record.knownCost + cost;
    return admission === undefined || cost === 0 || needed <= admission.reserved ? undefined : admission.topUp(needed);
  }

  private noted(refusal: GatewayError): GatewayError {
    if (refusal instanceof BudgetSpentError) this.spending.refused(refusal.holder);
    return refusal;
  }

  /** At the target that comes first, or the cheapest of those that may. */
  private firstCost(exchange: Exchange, work: Work | LocalWork, left: NanoUsd): NanoUsd {
    if (work.route === undefined || !needsCover(exchange)) return 0;
    const cost =
      leastCost(exchange, work.request, work.route, left) ??
      this.router
        .chain(work.route)
        .map((route) => leastCost(exchange, work.request, route, left))
        .find((found) => found !== undefined);
    if (cost === undefined) throw notPriced(exchange);
    return cost;
  }
}

function take(exchange: Exchange, admission: Admission): Refusal {
  exchange.admission = admission;
  exchange.record.admitted = admission.refusal === undefined;
  return admission.refusal;
}

function leastCost(exchange: Exchange, request: ClientRequest, route: Route, left: NanoUsd): NanoUsd | undefined {
  let least: NanoUsd | undefined;
  for (const target of route.targets) {
    const cost = reservationFor(exchange, request, target, left)?.cost;
    if (cost !== undefined && route.config.strategy === 'ordered') return cost;
    if (cost !== undefined && cost < (least ?? Infinity)) least = cost;
  }
  return least;
}

/** The gateway's own calls are small, and are charged once they have been made. */
function needsCover({ caller, incidental, isOwn }: Exchange): boolean {
  return caller.budgets.length > 0 && !incidental && !isOwn;
}

function notPriced({ record }: Exchange): GatewayError {
  const message = `This key is under a budget, and the model "${record.model}" has no price to hold it to. Give its target a price in the config.`;
  return forbidden('model_not_priced', message, 'model');
}

/** Another target may be cheaper. The client hears this only if none is. */
function ruledOut({ status, code, message, param, retryAfterMs, final }: GatewayError): GatewayError {
  return new GatewayError({ kind: 'unsuited', status, code, message, param, retryAfterMs, final });
}
