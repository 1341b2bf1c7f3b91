import { Injectable } from '@nestjs/common';
import { DailyLimits } from '@sluice/budgets';
import { header, type GatewayError } from '@sluice/core';
import { Concurrency, Limiter, RefusedBodies, type Admission } from '@sluice/limits';
import type { Exchange } from './exchange';

/** A smaller body costs less to read than the check would. */
const SMALL_BODY = 16 * 1024;

/** Applies the limits that need only the headers, so that a caller who is past one costs no reading or decompression. */
@Injectable()
export class EarlyLimits {
  constructor(
    private readonly concurrency: Concurrency,
    private readonly dailyLimits: DailyLimits,
    private readonly limiter: Limiter,
    private readonly refusedBodies: RefusedBodies,
  ) {}

  /** Takes the request's concurrency slot, or fails with a 429. It waits only for a store, and seldom. */
  check(exchange: Exchange): Promise<void> | void {
    const { caller, record } = exchange;
    if (caller.scopes.length === 0) return;
    exchange.slot = this.concurrency.enter(caller, record.id);
    const restored = this.dailyLimits.restore(caller.scopes, caller.tenant);
    return restored ? exchange.until(restored).then(() => this.checkRates(exchange)) : this.checkRates(exchange);
  }

  /** Call before the request lets go of its body. */
  noteRefusal({ caller, record, claim }: Exchange, error: GatewayError): void {
    if (!record.admitted && caller?.scopes.length > 0) this.refusedBodies.note(caller, claim?.requestBytes ?? 0, error);
  }

  private checkRates(exchange: Exchange): Promise<void> | void {
    const { caller, record, incoming } = exchange;
    const isSmall = Number(header(incoming.headers, 'content-length')) <= SMALL_BODY;
    if (isSmall && header(incoming.headers, 'content-encoding') === undefined) return;
    exchange.bodyPause = this.refusedBodies.pauseOf(caller);
    const refused = this.limiter.checkRates(caller, record.id);
    return refused instanceof Promise ? refused.then((given) => refuse(exchange, given)) : refuse(exchange, refused);
  }
}

function refuse(exchange: Exchange, admission: Admission | undefined): void {
  if (exchange.aborted !== undefined) throw exchange.aborted;
  if (admission?.refusal === undefined) return;
  exchange.admission = admission;
  throw admission.refusal;
}
