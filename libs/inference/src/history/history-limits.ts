import { invalidRequest, type GatewayError } from '@sluice/core';

/** The most bytes in one conversation. */
export const MAX_HISTORY_SIZE = 16 * 2 ** 20;

export function historyTooLong(limit: string): GatewayError {
  const message = `The conversation is over the limit of ${limit}. Compact it, or start a new one.`;
  return invalidRequest('history_too_long', message);
}
