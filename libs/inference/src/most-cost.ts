import { billFor, costOf, estimatedUsage, type NanoUsd, type Price, type Usage } from '@sluice/core';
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

/** The price of the tier that the request asks for, unless the standard one is higher, since a provider may fall back to that. */
export function highestPrice(
  exchange: Exchange,
  target: Target,
  usage: Usage,
  tier: string | undefined,
): Price | undefined {
  const standard = exchange.priceAt(target);
  if (!tier) return standard;
  const asked = exchange.priceAt(target, tier);
  return countedCost(usage, asked) > countedCost(usage, standard) ? asked : standard;
}

/** What a budget would be charged, which includes the stand-ins for rates that a tier lacks. */
function countedCost(usage: Usage, price: Price | undefined): NanoUsd {
  const { cost, partialCost } = billFor(usage, price);
  return cost ?? partialCost ?? 0;
}

/** The share of its price that a request pays. */
export function priceFactor({ expected }: Exchange, price: Price | undefined): number {
  return expected?.isBatch ? (price?.batchFactor ?? 1) : 1;
}

/** What the request costs at this target if it, or each line of a batch, comes to `usage`. */
export function mostCost(
  exchange: Exchange,
  target: Target,
  usage: Usage,
  tier: string | undefined,
): NanoUsd | undefined {
  const price = highestPrice(exchange, target, usage, tier);
  const most = price && usage.media === undefined ? atHighestOutputRate(usage, price) : usage;
  const each = price?.standard === undefined ? costOf(most, price) : countedCost(most, price);
  return (
    each && Math.min(Math.ceil(each * (exchange.expected?.times ?? 1) * priceFactor(exchange, price)), MAX_RESERVED)
  );
}

/** A model that charges more for reasoning, speech or pictures than for text may spend its whole response on them. */
function atHighestOutputRate(usage: Usage, { output = 0, reasoning = 0, media }: Price): Usage {
  const [audio, image] = [media?.audioOutput ?? 0, media?.imageOutput ?? 0];
  const highest = Math.max(reasoning, audio, image);
  if (highest <= output) return usage;
  if (highest === reasoning) return { ...usage, output: 0, reasoning: usage.output };
  return { ...usage, media: { [highest === audio ? 'audioOutput' : 'imageOutput']: usage.output } };
}
