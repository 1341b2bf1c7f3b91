import { Injectable } from '@nestjs/common';
import { GatewayError, type ByteList } from '@sluice/core';
import { countBody } from '@sluice/dialects';
import { TokenEstimator } from '@sluice/tokens';
import type { Exchange } from './exchange';

const NO_COUNTER = new Set(['no_token_counter', 'provider_route_not_found']);

/** What Bedrock says of most models, and OpenAI's imitators of a route that they lack. */
const UNSUPPORTED =
  /support.{0,30}count|count.{0,30}(?:not|un) ?support|invalid url|no (?:such )?route|^(?:resource )?not found/i;

/** Counts a request's tokens where its provider cannot. A provider that merely fails is still a failure. */
@Injectable()
export class TokenCounts {
  constructor(private readonly estimator: TokenEstimator) {}

  async orEstimate(
    attempt: () => Promise<ByteList | string>,
    exchange: Exchange,
    body: ByteList,
  ): Promise<ByteList | string> {
    try {
      return await attempt();
    } catch (error) {
      if (!lacksCounter(error)) throw error;
    }
    if (exchange.aborted !== undefined) throw exchange.aborted;
    const estimate = this.estimator.estimate(exchange.caller.tenant, body);
    exchange.step = estimate;
    const tokens = await exchange.waitFor(estimate.tokens);
    exchange.estimatedCount = true;
    return countBody(tokens);
  }
}

function lacksCounter(error: unknown): boolean {
  if (!(error instanceof GatewayError)) return false;
  const isRefusal = error.kind === 'request' || error.kind === 'not_found';
  return NO_COUNTER.has(error.code) || (isRefusal && UNSUPPORTED.test(error.detail ?? ''));
}
