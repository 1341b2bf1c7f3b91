import type { Dialect } from '../dialect';
import { ApiError, invalid } from '../api-error';

const BAD_KEY = 'API key not valid. Please pass a valid API key.';
const RPC = 'type.googleapis.com/google.rpc';

const STATUSES = new Map([
  [401, 'UNAUTHENTICATED'],
  [403, 'PERMISSION_DENIED'],
  [404, 'NOT_FOUND'],
  [409, 'ABORTED'],
  [429, 'RESOURCE_EXHAUSTED'],
  [499, 'CANCELLED'],
  [501, 'UNIMPLEMENTED'],
  [503, 'UNAVAILABLE'],
  [504, 'DEADLINE_EXCEEDED'],
]);

/** Gemini's dialect on AI Studio. There is no request id header, only `responseId` in the body. */
export const AI_STUDIO: Dialect = {
  name: 'gemini',
  failure: { status: 500, code: null },
  authorize(incoming, { apiKey }) {
    if (apiKey === undefined) return;
    const given = incoming.headers['x-goog-api-key'] ?? incoming.query.get('key');
    if (given === null) throw new ApiError(403, "Method doesn't allow unregistered callers. Please use an API key.");
    if (given !== apiKey) throw invalid(BAD_KEY);
  },
  error({ status, message, code }, { retryAfter }) {
    const details = [
      ...(message === BAD_KEY ? [{ '@type': `${RPC}.ErrorInfo`, reason: 'API_KEY_INVALID' }] : []),
      ...(retryAfter === undefined ? [] : [{ '@type': `${RPC}.RetryInfo`, retryDelay: `${retryAfter}s` }]),
    ];
    const name = code ?? STATUSES.get(status) ?? (status < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL');
    const error = { code: status, message, status: name, details: details.length > 0 ? details : undefined };
    return { body: `${JSON.stringify({ error }, null, 2)}\n`, headers: {} };
  },
};

/** Gemini's dialect on Vertex AI. The configured key is accepted as an OAuth token or an express-mode API key. */
export const VERTEX: Dialect = {
  ...AI_STUDIO,
  authorize({ headers }, { apiKey }) {
    if (apiKey === undefined || headers.authorization === `Bearer ${apiKey}` || headers['x-goog-api-key'] === apiKey) {
      return;
    }
    throw new ApiError(401, 'Request had invalid authentication credentials. Expected OAuth 2 access token.');
  },
};
