import { costOf, estimatedUsage, type NanoUsd, type Price, type Usage } from '@sluice/core';
import type { Target } from '@sluice/routing';
import type { Exchange } from './exchange';

/** More than any request can cost, and small enough for reservations to add up exactly. */
const MAX_RESERVED: NanoUsd = 1e14;

/** With an answer as long as its cap, or as the configured guess if it has none. For a batch, it is one line's. */
export function mostUsage({ expected, demand, settings }: Exchange): Usage {
  if (expected !== undefined) return expected.usage;
  const { inputTokens, outputCap, choices } = demand;
  return estimatedUsage(
    inputTokens,
    Math.min(outputCap ?? choices * settings.reservedOutputTokens, Number.MAX_SAFE_INTEGER),
  );
}

export function dearestPrice(exchange: Exchange, target: Target, usage: Usage): Price | undefined {
  const atPriority = exchange.isPriority ? exchange.priceAt(target, { ...usage, serviceTier: 'priority' }) : undefined;
  return atPriority ?? exchange.priceAt(target, usage);
}

/** The share of its price that a request pays. */
export function priceFactor({ expected }: Exchange, price: Price | undefined): number {
  return expected?.isBatch ? (price?.batchFactor ?? 1) : 1;
}

export function mostCost(exchange: Exchange, target: Target): NanoUsd | undefined {
  const usage = mostUsage(exchange);
  const price = dearestPrice(exchange, target, usage);
  const each = costOf(usage, price);
  return (
    each && Math.min(Math.ceil(each * (exchange.expected?.times ?? 1) * priceFactor(exchange, price)), MAX_RESERVED)
  );
}
