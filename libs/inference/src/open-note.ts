import { GatewayError, type AttemptRecord, type RequestRecord } from '@sluice/core';

/** An open request is noted in the journal at this age, and again whenever its age has doubled, or at the latest after the gap. */
export const FIRST_NOTE_MS = 1000;
export const MAX_NOTE_GAP_MS = 15_000;

export const LOST = new GatewayError({
  kind: 'gateway',
  status: 500,
  code: 'gateway_lost',
  message: 'The gateway died while this request was open. Its usage is an estimate.',
});

/** What the ledger is to say of an open request, should this process die now. */
export function asLost(
  open: RequestRecord,
  attempt: AttemptRecord | undefined,
  ageMs: number,
  hasBegun: boolean,
): RequestRecord {
  const record = open.copy();
  if (attempt !== undefined) record.addAttempt(attempt);
  record.error = LOST;
  record.status = hasBegun ? 200 : LOST.status;
  record.durationMs = ageMs;
  return record;
}
