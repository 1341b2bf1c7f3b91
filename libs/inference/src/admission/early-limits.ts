import { Injectable } from '@nestjs/common';
import { DailyLimits } from '@sluice/budgets';
import { header, type GatewayError } from '@sluice/core';
import { Concurrency, Limiter, RefusedBodies, type Admission } from '@sluice/limits';
import type { Call } from '../call/call';

/** A body up to this size costs less to read than an early check of the rate limits would. */
const SMALL_BODY = 16 * 1024;

/** Applies the limits that need only the headers, so that a request over a limit is refused before its body is read. */
@Injectable()
export class EarlyLimits {
  constructor(
    private readonly concurrency: Concurrency,
    private readonly dailyLimits: DailyLimits,
    private readonly limiter: Limiter,
    private readonly refusedBodies: RefusedBodies,
  ) {}

  /** Takes the call's concurrency slot, or fails with a 429. Returns a promise only if it must wait for a store. */
  check(call: Call): Promise<void> | void {
    const { principal } = call;
    if (!principal.hasCounters) return;
    call.reservation.slot = this.concurrency.enter(principal);
    const restored = this.dailyLimits.restore(principal.limited, principal.hashSlot);
    return restored ? call.race(restored).then(() => this.checkRates(call)) : this.checkRates(call);
  }

  /** Remembers a refused body's size, so that the principal's next large body is refused unread. */
  noteRefusal(call: Call, error: GatewayError): void {
    if (call.isIdentified && !call.record.admitted && call.principal.hasCounters)
      this.refusedBodies.note(call.principal.keyId, call.capacity.requestBytes, error);
  }

  private checkRates(call: Call): Promise<void> | void {
    const { principal, request } = call;
    const isSmall = Number(header(request.headers, 'content-length')) <= SMALL_BODY;
    if (isSmall && header(request.headers, 'content-encoding') === undefined) return;
    call.reservation.bodyCeiling = this.refusedBodies.pauseOf(principal.keyId);
    const refused = this.limiter.checkRates(principal);
    return refused instanceof Promise ? refused.then((given) => refuse(call, given)) : refuse(call, refused);
  }
}

function refuse(call: Call, admission: Admission | undefined): void {
  call.cancellation.throwIfAborted();
  if (admission?.refusal === undefined) return;
  call.reservation.admission = admission;
  throw admission.refusal;
}
