import type { GatewayError } from '@sluice/core';
import { toLatin1 } from '../latin1';

const NAMES_BY_STATUS: Readonly<Record<number, string>> = {
  401: 'UNAUTHENTICATED',
  402: 'RESOURCE_EXHAUSTED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  408: 'DEADLINE_EXCEEDED',
  409: 'ABORTED',
  429: 'RESOURCE_EXHAUSTED',
  499: 'CANCELLED',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

const RPC = 'type.googleapis.com/google.rpc';

/** Returns an error body in Google's format, unless the error carries Google's own. */
export function geminiErrorBody(error: GatewayError, requestId?: string): string {
  if (error.relayedBody !== undefined) return error.relayedBody;
  const { status: code, retryAfterMs } = error;
  const details: object[] = [{ '@type': `${RPC}.ErrorInfo`, reason: error.code.toUpperCase(), domain: 'sluice' }];
  if (retryAfterMs !== undefined)
    details.push({ '@type': `${RPC}.RetryInfo`, retryDelay: `${Math.max(Math.ceil(retryAfterMs / 1000), 1)}s` });
  if (requestId !== undefined) details.push({ '@type': `${RPC}.RequestInfo`, requestId });
  const status = NAMES_BY_STATUS[code] ?? (code < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL');
  return JSON.stringify({ error: { code, message: error.clientMessage, status, details } });
}

/**
 * Writes the error twice. Recent versions of `@google/genai` throw at an event that holds an error. Earlier ones, as in
 * Gemini CLI, ignore that event, and throw only at the bare JSON with which Google itself ends a failed stream.
 */
export function geminiErrorEvent(error: GatewayError, requestId: string): string {
  const body = toLatin1(geminiErrorBody(error, requestId));
  return `data: ${body}\n\n${body}\n`;
}
