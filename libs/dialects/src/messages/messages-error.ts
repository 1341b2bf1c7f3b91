import type { GatewayError } from '@sluice/core';

const TYPES_BY_STATUS: Readonly<Record<number, string>> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  504: 'timeout_error',
};

/** Returns an error body in Anthropic's format, unless the error carries a body of its own. */
export function messagesErrorBody(error: GatewayError, requestId?: string): string {
  const given = error.relayedBody ?? error.reformattedBody;
  if (given !== undefined) return given;
  const type = TYPES_BY_STATUS[error.status] ?? (error.status < 500 ? 'invalid_request_error' : 'api_error');
  // Claude Code compacts the conversation when it sees this prefix.
  const message = (error.kind === 'context_overflow' ? 'prompt is too long: ' : '') + error.clientMessage;
  return JSON.stringify({ type: 'error', error: { type, message, code: error.code }, request_id: requestId });
}
