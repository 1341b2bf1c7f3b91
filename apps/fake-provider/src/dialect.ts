import type { IncomingRequest } from './incoming-request';
import type { ApiError } from './api-error';

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

export interface AuthOptions {
  /** The API key that requests must carry, if set. The key is also the HMAC key for reasoning signatures. */
  readonly apiKey?: string;
  /** The accepted AWS credentials. If set, a Bedrock request must be signed with one of them or carry `apiKey`. */
  readonly awsCredentials?: readonly AwsCredentials[];
}

export interface ErrorResponse {
  readonly body: string;
  readonly headers: Readonly<Record<string, string | number>>;
}

/** The authentication and error format that all the routes of one API share. */
export interface Dialect {
  readonly name: 'chat' | 'responses' | 'anthropic' | 'gemini' | 'bedrock';
  readonly requestId?: { readonly header: string; readonly from: (digest: string) => string };
  /** The status and code of the error that the script's `error` setting produces. */
  readonly failure: { readonly status: number; readonly code: string | null };
  /** Throws an `ApiError` unless the request has valid credentials. */
  authorize(incoming: IncomingRequest, keys: AuthOptions): void;
  error(apiError: ApiError, context: { requestId?: string; retryAfter?: number }): ErrorResponse;
}

export function retryHeader(seconds: number | undefined): ErrorResponse['headers'] {
  return seconds === undefined ? {} : { 'retry-after': seconds };
}
