import { Injectable } from '@nestjs/common';
import { forbidden } from '@sluice/auth';
import { GatewayError, totalTokens, type NanoUsd, type Standing } from '@sluice/core';
import { BudgetSpentError, Limiter, type Admission } from '@sluice/limits';
import { Router, type Route, type Target } from '@sluice/routing';
import { Ledger, Objects, Spending } from '@sluice/usage';
import type { Exchange } from './exchange';
import { mostCost } from './most-cost';

/** Takes a request through its caller's limits and budgets, from its first reservation to its settlement. */
@Injectable()
export class Admitter {
  constructor(
    private readonly limiter: Limiter,
    private readonly spending: Spending,
    private readonly ledger: Ledger,
    private readonly router: Router,
    private readonly objects: Objects,
  ) {}

  /** Reserves all that the request needs or nothing, and fails if nothing. It waits only for a store. */
  admit(exchange: Exchange, route: Route | undefined): Promise<void> | void {
    this.ledger.checkRoom();
    if (!exchange.isJob) return this.admitNow(exchange, route);
    // What other replicas have just set aside for jobs must count against this one.
    this.objects.checkReachable();
    const accounts = exchange.caller.budgets.map(({ account }) => account);
    return this.spending.reread(accounts).then(() => this.admitNow(exchange, route));
  }

  private admitNow(exchange: Exchange, route: Route | undefined): Promise<void> | void {
    const { caller, record } = exchange;
    if (caller.scopes.length === 0) return void (record.admitted = true);
    const cost = route === undefined || !needsCover(exchange) ? 0 : this.firstCost(exchange, route);
    const standings = caller.budgets.map((holder) => this.spending.standing(holder, record.time));
    if (!standings.some((standing) => standing instanceof Promise))
      return this.reserve(exchange, standings as Standing[], cost);
    const loaded = Promise.all(standings.map((standing) => Promise.resolve(standing)));
    return loaded.then((all) => this.reserve(exchange, all, cost));
  }

  /** Makes sure that the budgets can pay for an attempt at this target too, or rules the target out. */
  cover(exchange: Exchange, target: Target): Promise<void> | undefined {
    const { admission, record } = exchange;
    if (admission === undefined || !needsCover(exchange)) return undefined;
    const cost = mostCost(exchange, target);
    if (cost === undefined) throw ruledOut(notPriced(exchange));
    const needed = record.knownCost + cost;
    if (cost === 0 || needed <= admission.reserved) return undefined;
    return admission.topUp(needed).then((refusal) => {
      if (refusal !== undefined) throw ruledOut(this.noted(refusal));
    });
  }

  /** Gives a promise only if the client's next request could depend on it. */
  settle({ admission, caller, record }: Exchange): Promise<unknown> | undefined {
    if (admission === undefined || !record.admitted) return undefined;
    for (const holder of caller.budgets) this.spending.touch(holder);
    return admission.settle(totalTokens(record.usage), record.knownCost);
  }

  private reserve(exchange: Exchange, standings: readonly Standing[], cost: NanoUsd): Promise<void> | void {
    const admission = this.limiter.admit(exchange.caller, exchange.record.id, exchange.demand, standings, cost);
    if (!(admission instanceof Promise)) return this.take(exchange, admission);
    return admission.then((given) => this.take(exchange, given));
  }

  private take(exchange: Exchange, admission: Admission): void {
    exchange.admission = admission;
    if (admission.refusal !== undefined) throw this.noted(admission.refusal);
    exchange.record.admitted = true;
  }

  private noted(refusal: GatewayError): GatewayError {
    if (refusal instanceof BudgetSpentError) this.spending.refused(refusal.holder);
    return refusal;
  }

  /** At the target that comes first, or the cheapest of those that may. */
  private firstCost(exchange: Exchange, requested: Route): NanoUsd {
    const cost =
      leastCost(exchange, requested) ??
      this.router
        .chain(requested)
        .map((route) => leastCost(exchange, route))
        .find((found) => found !== undefined);
    if (cost === undefined) throw notPriced(exchange);
    return cost;
  }
}

function leastCost(exchange: Exchange, { config, targets }: Route): NanoUsd | undefined {
  let least: NanoUsd | undefined;
  for (const target of targets) {
    const cost = mostCost(exchange, target);
    if (cost !== undefined && config.strategy === 'ordered') return cost;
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
