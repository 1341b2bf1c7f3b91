import { GatewayError, type AttemptRecord, type RequestRecord } from '@sluice/core';

/** An open call is journalled at this age, and again each time that its age has doubled or the longest gap has passed. */
export const FIRST_JOURNAL_MS = 1000;
export const MAX_JOURNAL_GAP_MS = 15_000;

export const GATEWAY_LOST = new GatewayError({
  kind: 'gateway',
  status: 500,
  code: 'gateway_lost',
  message: 'The gateway died while this request was open. Its usage is an estimate.',
});

/** Returns the record that the ledger should have for an open call if this process died now. */
export function inProgressRecord(
  open: RequestRecord,
  attempt: AttemptRecord | undefined,
  ageMs: number,
  headersSent: boolean,
): RequestRecord {
  const record = open.copy();
  if (attempt !== undefined) record.addAttempt(attempt);
  record.error = GATEWAY_LOST;
  record.status = headersSent ? 200 : GATEWAY_LOST.status;
  record.durationMs = ageMs;
  return record;
}
