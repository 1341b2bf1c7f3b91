import type { GatewayError } from '@sluice/core';
import { openaiError } from '../errors/openai-error';

/**
 * The SDKs throw at an `error` event with the error nested in it, the specification has it flat, and
 * Codex reads only `response.failed`, so a Responses stream gets all three.
 */
export function responsesFailure(error: GatewayError, response: object, sequence: number): string {
  const nested = openaiError(error);
  const { message, param, code } = nested;
  const first = { type: 'error', sequence_number: sequence, code, message, param, error: nested };
  const wait =
    error.retryAfterMs === undefined || error.statesRetryDelay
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
