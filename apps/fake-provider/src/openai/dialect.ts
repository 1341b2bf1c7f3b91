import { retryHeader, type Dialect } from '../dialect';
import { ApiError } from '../api-error';

export const CHAT: Dialect = {
  name: 'chat',
  failure: { status: 500, code: 'scripted_error' },
  authorize({ headers }, { apiKey }) {
    if (apiKey === undefined || headers.authorization === `Bearer ${apiKey}` || headers['api-key'] === apiKey) return;
    throw new ApiError(401, 'Incorrect API key provided.', 'invalid_api_key');
  },
  error: (apiError, { retryAfter }) => ({
    body: JSON.stringify({ error: errorOf(apiError) }),
    headers: retryHeader(retryAfter),
  }),
};

export const RESPONSES: Dialect = {
  ...CHAT,
  name: 'responses',
  requestId: { header: 'x-request-id', from: (digest) => `req_${digest.slice(32)}` },
  failure: { status: 500, code: 'server_error' },
};

export function errorOf({ status, message, param, code }: ApiError): object {
  if (status === 413 && code === 'rate_limit_exceeded') return { message, type: 'tokens', code };
  const type = status === 429 ? 'rate_limit_error' : status < 500 ? 'invalid_request_error' : 'server_error';
  return { message, type, param, code };
}
