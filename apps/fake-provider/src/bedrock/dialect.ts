import { retryHeader, type Dialect } from '../dialect';
import { ApiError } from '../api-error';
import { frame } from './frames';
import { checkSigV4 } from './sigv4';

const EXCEPTIONS = new Map([
  [401, 'UnrecognizedClientException'],
  [403, 'AccessDeniedException'],
  [404, 'ResourceNotFoundException'],
  [408, 'ModelTimeoutException'],
  [424, 'ModelErrorException'],
  [429, 'ThrottlingException'],
  [503, 'ServiceUnavailableException'],
]);

export const BEDROCK: Dialect = {
  name: 'bedrock',
  requestId: {
    header: 'x-amzn-requestid',
    from: (digest) => digest.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5'),
  },
  failure: { status: 500, code: null },
  authorize(incoming, { apiKey, awsCredentials }) {
    const { authorization } = incoming.headers;
    if (apiKey === undefined ? awsCredentials === undefined : authorization === `Bearer ${apiKey}`) return;
    if (authorization === undefined) {
      throw new ApiError(403, 'Missing Authentication Token', 'MissingAuthenticationTokenException');
    }
    if (authorization.startsWith('Bearer ')) {
      throw new ApiError(403, 'Authentication failed: Please make sure your API Key is valid.');
    }
    checkSigV4(incoming, awsCredentials ?? []);
  },
  error: (apiError, { retryAfter }) => ({
    body: JSON.stringify({ message: apiError.message }),
    headers: {
      'x-amzn-errortype': `${exceptionOf(apiError)}:http://internal.amazon.com/coral/com.amazon.bedrock/`,
      ...retryHeader(retryAfter),
    },
  }),
};

/** Encodes an error that comes in the middle of a stream. */
export function exceptionFrame(failure: ApiError, body: string): Buffer {
  const name = exceptionOf(failure);
  return frame('exception', name.charAt(0).toLowerCase() + name.slice(1), body);
}

function exceptionOf({ status, code }: ApiError): string {
  return code ?? EXCEPTIONS.get(status) ?? (status < 500 ? 'ValidationException' : 'InternalServerException');
}
