import { itemise, tallyCost, type CostLine, type PriceOfModel } from './cost-lines';
import type { NanoUsd } from './money';
import type { Price } from './price';
import { NO_USAGE, type Usage } from './usage';

/** What a call used, and what that cost. */
export interface Bill {
  readonly usage: Usage | undefined;
  /** The cost. Undefined if the usage is unknown, or if any of it has no rate. */
  readonly cost: NanoUsd | undefined;
  /** The amount that counts against budgets, if only some of the usage has a rate. */
  readonly partialCost?: NanoUsd;
  /** The itemised cost. It is kept only if the token counts and the standard rates cannot explain the cost later. */
  readonly costLines?: readonly CostLine[];
}

export function billFor(used: Usage, price: Price | undefined, priceOfModel?: PriceOfModel): Bill {
  if (price === undefined) return { usage: used, cost: undefined };
  const usage = billedUsage(used, price);
  if (usage.serviceTier === undefined && usage.subCalls === undefined) {
    const { isOrdinary, sum } = tallyCost(usage, price, priceOfModel);
    if (isOrdinary) return { usage, cost: roundToNano(sum) };
  }
  return billOfLines(usage, itemise(usage, price, priceOfModel));
}

export function billOfLines(usage: Usage, costLines: readonly CostLine[]): Bill {
  const sum = roundToNano(costLines.reduce((total, { cost }) => total + cost, 0));
  return costLines.some(({ unpriced }) => unpriced)
    ? { usage, cost: undefined, partialCost: sum, costLines }
    : { usage, cost: sum, costLines };
}

/** Returns the cost, or `undefined` if something was used that has no rate. */
export function costOf(usage: Usage, price: Price | undefined): NanoUsd | undefined {
  const tally = price && tallyCost(usage, price);
  return tally === undefined || tally.hasUnpriced ? undefined : roundToNano(tally.sum);
}

/** Drops estimated tokens if the price is by the unit, since they were estimated only to have something to charge. */
export function billedUsage(usage: Usage, price: Price | undefined): Usage {
  const { units, statedUsd } = usage;
  if (units === undefined || !usage.estimated || price?.units?.[units.name] === undefined) return usage;
  return { ...NO_USAGE, units, statedUsd, estimated: units.guessed ?? false };
}

function roundToNano(trillionths: number): NanoUsd {
  return Math.round(trillionths / 1000);
}
