import type { BodySizeLimit, NanoUsd } from '@sluice/core';
import { Admission, ConcurrencySlot } from '@sluice/limits';

/** What one attempt reserves of the principal's budgets. */
export interface AttemptReservation {
  readonly cost: NanoUsd;
  /** The token cap for each choice that the gateway must add to the request, so that it cannot cost more. */
  readonly tokenCap?: number;
}

/** What a call holds of its principal's limits and budgets. Only admission and the dispatcher write to it. */
export class Reservation {
  /** The rate limits and budgets that were reserved. Absent for a principal that has none. */
  admission: Admission | undefined = undefined;
  /** Absent for a principal with no `max_concurrent`. */
  slot: ConcurrencySlot | undefined = undefined;
  /** Set if a large body from this principal was just refused, so that another is refused before it is read. */
  bodyCeiling: BodySizeLimit | undefined = undefined;
  /** What the current attempt has reserved. */
  attempt: AttemptReservation | undefined = undefined;
  /** The holders that the current attempt is charged to, apart from those that its record implies. */
  chargedTo: readonly string[] | undefined = undefined;
  /** The account of the request's customer, if all teams share it. */
  sharedCustomer: string | undefined = undefined;
}
