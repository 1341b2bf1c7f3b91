import { Injectable } from '@nestjs/common';
import { GatewayError, type ByteList } from '@sluice/core';
import { countBody } from '@sluice/dialects';
import { TokenEstimator } from '@sluice/tokens';
import type { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';

const NO_COUNTER = new Set(['no_token_counter', 'provider_route_not_found']);

/**
 * Matches the errors with which Bedrock and OpenAI-compatible servers say that they cannot count tokens. These errors
 * have no code.
 */
const UNSUPPORTED =
  /support.{0,30}count|count.{0,30}(?:not|un) ?support|invalid url|no (?:such )?route|^(?:resource )?not found/i;

/** Estimates a request's tokens if its provider has no token counter. Any other provider error is still a failure. */
@Injectable()
export class TokenCounts {
  constructor(private readonly estimator: TokenEstimator) {}

  async orEstimate(attempt: () => Promise<ResponseBody>, call: Call, body: ByteList): Promise<ResponseBody> {
    try {
      return await attempt();
    } catch (error) {
      if (!lacksCounter(error)) throw error;
    }
    call.cancellation.throwIfAborted();
    const estimate = call.cancellation.enter(this.estimator.estimate(call.principal.queueLane, body));
    const tokens = await call.deadlines.excludeFromOverhead(estimate.result);
    call.response.addHeader('x-sluice-token-count', 'estimated');
    return countBody(tokens, call.endpoint.countField);
  }
}

function lacksCounter(error: unknown): boolean {
  if (!(error instanceof GatewayError)) return false;
  const isRefusal = error.kind === 'request' || error.kind === 'not_found';
  return NO_COUNTER.has(error.code) || (isRefusal && UNSUPPORTED.test(error.detail ?? ''));
}
