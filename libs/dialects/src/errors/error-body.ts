import type { GatewayError } from '@sluice/core';
import type { ClientDialect } from '../destination';
import { toLatin1 } from '../latin1';

const ANTHROPIC_TYPES: Readonly<Record<number, string>> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  504: 'timeout_error',
};

/** A failure as a dialect's clients expect it: one line of JSON. */
export function errorBody(error: GatewayError, dialect: ClientDialect = 'chat', requestId?: string): string {
  const given = error.relayedBody ?? error.restatedBody;
  if (given !== undefined) return given;
  if (dialect !== 'messages') return JSON.stringify({ error: openaiError(error) });
  const type = ANTHROPIC_TYPES[error.status] ?? (error.status < 500 ? 'invalid_request_error' : 'api_error');
  // Claude Code compacts the conversation when it sees these words.
  const message = (error.kind === 'context_overflow' ? 'prompt is too long: ' : '') + describe(error);
  return JSON.stringify({ type: 'error', error: { type, message, code: error.code }, request_id: requestId });
}

/**
 * A failure as the end of a stream, in latin1. The SDKs take a stream that merely stops for a
 * success, so this is the only way to tell them.
 */
export function errorEvent(error: GatewayError, dialect: ClientDialect, requestId: string): string {
  if (dialect === 'responses') return toLatin1(responsesFailure(error, { id: `resp_${requestId}` }, 0));
  const data = `data: ${errorBody(error, dialect, requestId)}\n\n`;
  return toLatin1(dialect === 'messages' ? `event: error\n${data}` : data);
}

/** What keeps a stream alive before its first event. A Responses stream must begin with `response.created`. */
export function heartbeat(dialect: ClientDialect): string {
  return dialect === 'messages' ? 'event: ping\ndata: {"type":"ping"}\n\n' : ': keep-alive\n\n';
}

/**
 * The SDKs throw at an `error` event with the error nested in it, the specification has it flat, and
 * Codex reads only `response.failed`, so a Responses stream gets all three.
 */
export function responsesFailure(error: GatewayError, response: object, sequence: number): string {
  const nested = openaiError(error);
  const { message, param, code } = nested;
  const first = { type: 'error', sequence_number: sequence, code, message, param, error: nested };
  const wait =
    error.retryAfterMs === undefined || message.includes('try again in')
      ? ''
      : ` Please try again in ${Math.ceil(error.retryAfterMs / 1000)}s.`;
  const failed = {
    type: 'response.failed',
    sequence_number: sequence + 1,
    response: {
      object: 'response',
      output: [],
      ...response,
      status: 'failed',
      error: { code: responsesCode(error), message: message + wait },
    },
  };
  return `event: error\ndata: ${JSON.stringify(first)}\n\nevent: response.failed\ndata: ${JSON.stringify(failed)}\n\n`;
}

/** Codex acts on these, and sends the request again at any other. */
function responsesCode({ kind, status, code }: GatewayError): string {
  if (code === 'insufficient_quota') return code;
  if (kind === 'context_overflow') return 'context_length_exceeded';
  if (status === 429) return 'rate_limit_exceeded';
  return status < 500 ? 'invalid_prompt' : 'server_error';
}

function openaiError(error: GatewayError): { message: string; type: string; param: string | null; code: string } {
  return { message: describe(error), type: openaiType(error), param: error.param ?? null, code: error.code };
}

function describe({ message, detail }: GatewayError): string {
  return detail ? `${message} It said: ${detail}` : message;
}

function openaiType({ status, code }: GatewayError): string {
  if (code === 'insufficient_quota') return code;
  if (status === 401) return 'authentication_error';
  if (status === 403) return 'permission_error';
  if (status === 429) return 'rate_limit_error';
  return status < 500 ? 'invalid_request_error' : 'server_error';
}
