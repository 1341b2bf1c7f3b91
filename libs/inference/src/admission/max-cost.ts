import { billFor, costOf, estimatedUsage, type NanoUsd, type Price, type Usage } from '@sluice/core';
import { destinationOf } from '@sluice/providers';
import type { Target } from '@sluice/routing';
import type { Call } from '../call/call';

/** The largest reservation, which is more than any request can cost and small enough for sums to stay exact. */
const MAX_RESERVED: NanoUsd = 1e14;

/** The output limit assumed for an unknown model, which is the highest limit among the known ones. */
const ASSUMED_LONGEST_RESPONSE = 128_000;

/** Returns the most output tokens that one choice can have at this target. */
export function longestResponse(target: Target): number {
  return destinationOf(target).rules.maxOutputTokens ?? ASSUMED_LONGEST_RESPONSE;
}

/**
 * Returns a cap that no response of a known model can reach, so that a cap such as 999999999 does not reserve the whole
 * of a budget that other teams share. The model's own limit is not enough, since a beta header can raise it.
 */
export function highestUsefulCap(target: Target): number {
  return Math.max(destinationOf(target).rules.maxOutputTokens ?? Infinity, ASSUMED_LONGEST_RESPONSE);
}

/** Returns the usage that a job is billed for if its provider never reports any. For a batch, this is one line's usage. */
export function likelyUsage({ demand, settings }: Call, target: Target): Usage {
  if (demand.expected !== undefined) return demand.expected.usage;
  const { inputTokens, outputCap = settings.reservedOutputTokens } = demand;
  return estimatedUsage(inputTokens, Math.min(outputCap, longestResponse(target)));
}

/** Returns the higher of the requested tier's price and the standard price, since a provider may fall back to standard. */
export function highestPrice(call: Call, target: Target, usage: Usage, tier: string | undefined): Price | undefined {
  const standard = call.priceAt(target);
  if (!tier) return standard;
  const asked = call.priceAt(target, tier);
  return countedCost(usage, asked) > countedCost(usage, standard) ? asked : standard;
}

/** Returns what a budget would be charged, including the substitutes for rates that a tier lacks. */
function countedCost(usage: Usage, price: Price | undefined): NanoUsd {
  const { cost, partialCost } = billFor(usage, price);
  return cost ?? partialCost ?? 0;
}

/** Returns the fraction of the price that a request pays, which is below one for a batch. */
export function priceFactor({ demand: { expected } }: Call, price: Price | undefined): number {
  return expected?.isBatch ? (price?.batchFactor ?? 1) : 1;
}

/** Returns the most that a request can cost at this target, if the request or each line of its batch uses `usage`. */
export function maxCost(call: Call, target: Target, usage: Usage, tier: string | undefined): NanoUsd | undefined {
  const price = highestPrice(call, target, usage, tier);
  const most = price && usage.media === undefined ? atHighestOutputRate(usage, price) : usage;
  const each = price?.standard === undefined ? costOf(most, price) : countedCost(most, price);
  return (
    each && Math.min(Math.ceil(each * (call.demand.expected?.times ?? 1) * priceFactor(call, price)), MAX_RESERVED)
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
