import { addUsage, estimateTokens, estimatedUsage, type GatewayError, type Usage } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';

/** About the largest context window. A provider would have refused a longer prompt, and billed nothing. */
const MAX_INPUT_TOKENS = 2 ** 20;

/** A usual pace of generation. A response that is not streamed shows none of its tokens before it is complete. */
const TOKENS_PER_SECOND = 50;

const STALE_WITHIN_MS = 1000;

/** How far an attempt had come when it failed. */
export interface FailedCall {
  /** The provider may have received the whole request. */
  readonly wasSent: boolean;
  /** The provider itself said that the call failed, with an error status or an error inside a 200. */
  readonly wasRefused: boolean;
  /** How much of a response that is not streamed had arrived. */
  readonly responseBytes: number;
  /** How long the provider had for a response that is not streamed, or zero for a stream. */
  readonly unseenMs: number;
  /** The most tokens that the response can have. */
  readonly longestResponse: number;
}

/**
 * Estimates what a provider bills for a call whose usage never arrived: a timeout, a client that left, a lost
 * connection, or a 200 that was cut, too large or unreadable. Returns `undefined` if the provider cannot have billed.
 */
export function unansweredUsage(request: ClientRequest, call: FailedCall): Usage | undefined {
  if (!call.wasSent || call.wasRefused) return undefined;
  if (request.expected?.unanswered !== undefined) return request.expected.unanswered;
  const unseen = Math.floor((call.unseenMs / 1000) * TOKENS_PER_SECOND) * (request.choices ?? 1);
  return estimatedUsage(
    Math.min(request.estimatedInputTokens, MAX_INPUT_TOKENS),
    Math.min(Math.max(estimateTokens(call.responseBytes), unseen), call.longestResponse),
  );
}

/** A reused connection that breaks at once had been closed by the provider already, so the request was never read. */
export function wasStale({ code, inconclusive }: GatewayError, elapsedMs: number): boolean {
  return code === 'provider_connection_lost' && inconclusive === true && elapsedMs < STALE_WITHIN_MS;
}

/** For a request that was split into several calls: what the finished calls reported, plus `share` of the estimate. */
export function withUnansweredShare(reported: Usage | undefined, whole: Usage, share: number): Usage | undefined {
  if (share === 0) return reported;
  const part = estimatedUsage(Math.ceil(whole.input * share), 0);
  return reported === undefined ? part : addUsage(reported, part);
}
