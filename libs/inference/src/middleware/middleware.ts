import type { EndpointSpec } from '@sluice/core';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';

/** Runs the rest of the list, and then the attempts. Resolves to what is left to send, or rejects with the failure. */
export type Next = (routed: RoutedRequest) => Promise<ResponseBody>;

/**
 * A step that wraps a call's attempts. It runs after the call has been admitted, once for all its attempts. It never
 * runs for the gateway's internal calls, or for a request that the gateway responds to itself, such as a list of files.
 */
export interface Middleware {
  /** Returns false to leave this middleware out of an endpoint's list. Called at start. The default is true. */
  servesEndpoint?(endpoint: EndpointSpec): boolean;

  /**
   * Returns false to skip this middleware for one call. This method runs on the hot path, so it must be a cheap check.
   */
  appliesTo(call: Call, routed: RoutedRequest): boolean;

  /**
   * Calls `next` to go on, returns a body to respond without a provider, or throws a `GatewayError` to refuse the call.
   * For a stream, `next` resolves to only its last text. `call.response.observe` and `filter` see the rest as it is sent.
   */
  handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody>;
}
