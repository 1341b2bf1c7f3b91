import type { EndpointSpec } from '@sluice/core';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';

/** Runs the rest of the list, and then the attempts. Resolves to what is left to send, or rejects with the failure. */
export type Next = (routed: RoutedRequest) => Promise<ResponseBody>;

/**
 * A step that wraps a call's attempts. Middleware runs after the call has been admitted, once for all its attempts, and
 * never for the gateway's internal calls.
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
   * A stream has been sent by the time that `next` resolves, so use `call.response.observe` or `filter` to see it.
   */
  handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody>;
}
