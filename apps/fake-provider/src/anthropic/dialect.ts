import { retryHeader, type Dialect } from '../dialect';
import { VERTEX } from '../gemini/dialect';
import { ApiError } from '../api-error';

const ERROR_TYPES = new Map([
  [401, 'authentication_error'],
  [402, 'billing_error'],
  [403, 'permission_error'],
  [404, 'not_found_error'],
  [413, 'request_too_large'],
  [429, 'rate_limit_error'],
  [504, 'timeout_error'],
  [529, 'overloaded_error'],
]);

export const ANTHROPIC: Dialect = {
  name: 'anthropic',
  requestId: { header: 'request-id', from: (digest) => `req_01${digest.slice(-22)}` },
  failure: { status: 529, code: null },
  authorize({ headers }, { apiKey }) {
    if (apiKey === undefined || headers['x-api-key'] === apiKey || headers.authorization === `Bearer ${apiKey}`) return;
    throw new ApiError(401, 'invalid x-api-key');
  },
  error({ status, message, code }, { requestId, retryAfter }) {
    const type = code ?? ERROR_TYPES.get(status) ?? (status < 500 ? 'invalid_request_error' : 'api_error');
    const body = JSON.stringify({ type: 'error', error: { type, message }, request_id: requestId });
    return { body, headers: retryHeader(retryAfter) };
  },
};

/** Anthropic's dialect on Vertex AI, where Google checks the credentials and returns a 401 in its own format. */
export const ANTHROPIC_ON_VERTEX: Dialect = {
  ...ANTHROPIC,
  authorize: (incoming, keys) => VERTEX.authorize(incoming, keys),
  error: (apiError, context) => (apiError.status === 401 ? VERTEX : ANTHROPIC).error(apiError, context),
};
