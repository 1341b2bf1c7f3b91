import { costOf, estimatedUsage, type NanoUsd, type Price, type Usage } from '@sluice/core';
import { destinationOf } from '@sluice/providers';
import type { Target } from '@sluice/routing';
import type { Exchange } from './exchange';

/** More than any request can cost, and small enough for reservations to add up exactly. */
const MAX_RESERVED: NanoUsd = 1e14;

/** For a model whose own limit is not known. It is the highest limit among the models that are. */
const ASSUMED_LONGEST_RESPONSE = 128_000;

/** The most output tokens that one choice can have at this target. */
export function longestResponse(target: Target): number {
  return destinationOf(target).rules.maxOutputTokens ?? ASSUMED_LONGEST_RESPONSE;
}

/** What a job is billed for if its provider never says. For a batch, it is one line's usage. */
export function likelyUsage({ expected, demand, settings }: Exchange, target: Target): Usage {
  if (expected !== undefined) return expected.usage;
  const { inputTokens, outputCap = settings.reservedOutputTokens } = demand;
  return estimatedUsage(inputTokens, Math.min(outputCap, longestResponse(target)));
}

export function dearestPrice(exchange: Exchange, target: Target, usage: Usage): Price | undefined {
  const atPriority = exchange.isPriority ? exchange.priceAt(target, { ...usage, serviceTier: 'priority' }) : undefined;
  return atPriority ?? exchange.priceAt(target, usage);
}

/** The share of its price that a request pays. */
export function priceFactor({ expected }: Exchange, price: Price | undefined): number {
  return expected?.isBatch ? (price?.batchFactor ?? 1) : 1;
}

/** What the request costs at this target if it, or each line of a batch, comes to `usage`. */
export function mostCost(exchange: Exchange, target: Target, usage: Usage): NanoUsd | undefined {
  const price = dearestPrice(exchange, target, usage);
  const each = costOf(usage, price);
  return (
    each && Math.min(Math.ceil(each * (exchange.expected?.times ?? 1) * priceFactor(exchange, price)), MAX_RESERVED)
  );
}
