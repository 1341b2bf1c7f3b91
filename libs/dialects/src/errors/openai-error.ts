import type { GatewayError } from '@sluice/core';
import type { Destination } from '../destination';

/** Returns an error body in OpenAI's format, unless the error carries a body of its own. */
export function openaiErrorBody(error: GatewayError): string {
  return error.relayedBody ?? error.reformattedBody ?? JSON.stringify({ error: openaiError(error) });
}

export function hasOpenaiErrors({ platform }: Destination): boolean {
  return platform === 'openai';
}

export function openaiError(error: GatewayError): {
  message: string;
  type: string;
  param: string | null;
  code: string;
} {
  return { message: error.clientMessage, type: openaiType(error), param: error.param ?? null, code: error.code };
}

function openaiType({ status, code }: GatewayError): string {
  if (code === 'insufficient_quota') return code;
  if (status === 401) return 'authentication_error';
  if (status === 403) return 'permission_error';
  if (status === 429) return 'rate_limit_error';
  return status < 500 ? 'invalid_request_error' : 'server_error';
}
