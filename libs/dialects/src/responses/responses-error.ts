import type { GatewayError } from '@sluice/core';
import { openaiError } from '../errors/openai-error';
import { responseSettings } from './response-settings';

/**
 * Returns the events that end a failed stream. The SDKs throw on an `error` event with a nested error, the
 * specification has a flat error, and Codex reads only `response.failed`, so the stream gets all three forms.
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
      created_at: Math.floor(Date.now() / 1000),
      completed_at: null,
      model: '',
      incomplete_details: null,
      output: [],
      usage: null,
      ...responseSettings({ store: false }),
      ...response,
      status: 'failed',
      error: { code: responsesCode(error), message: message + wait },
    },
  };
  return `event: error\ndata: ${JSON.stringify(first)}\n\nevent: response.failed\ndata: ${JSON.stringify(failed)}\n\n`;
}

/** Returns the code for `response.failed`. Codex acts on specific codes, and retries the request for any other. */
function responsesCode({ kind, status, code }: GatewayError): string {
  if (code === 'insufficient_quota') return code;
  if (kind === 'context_overflow') return 'context_length_exceeded';
  if (status === 429) return 'rate_limit_exceeded';
  return status < 500 ? 'invalid_prompt' : 'server_error';
}
