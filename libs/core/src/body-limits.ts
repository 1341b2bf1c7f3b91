import type { GatewayError } from './gateway-error';

/** Memory that all requests share. Both methods return the error to respond with if there is no room. */
export interface ByteBudget {
  check(bytes: number): GatewayError | undefined;
  take(bytes: number): GatewayError | undefined;
}

/** A lower size limit that applies to one request, and the error for a body that exceeds it. */
export interface BodySizeLimit {
  readonly maxSize: number;
  readonly refusal: GatewayError;
}
