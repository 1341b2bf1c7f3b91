import { GatewayError, formatDuration } from '@sluice/core';

export function bodyOverdue(ms: number): GatewayError {
  const message = `The request body did not arrive within ${formatDuration(ms)}.`;
  return new GatewayError({ kind: 'request', status: 408, code: 'receive_timeout', message });
}

/** It is `inconclusive` if the attempt under way may have had only a moment of that time. */
export function answerOverdue(ms: number, inconclusive: boolean): GatewayError {
  const message = `No provider answered within ${formatDuration(Math.round(ms))}.`;
  return new GatewayError({ kind: 'timeout', status: 504, code: 'request_timeout', message, inconclusive });
}
