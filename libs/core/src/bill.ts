import { itemise, type CostLine, type PriceOfModel } from './cost-lines';
import type { NanoUsd } from './money';
import type { Price } from './price';
import { NO_USAGE, type Usage } from './usage';

/** What a call used, and what that cost. */
export interface Bill {
  readonly usage: Usage | undefined;
  /** Unknown without usage, or if any of the usage has no rate. */
  readonly cost: NanoUsd | undefined;
  /** If only some of the usage has a rate: what counts against budgets. */
  readonly partialCost?: NanoUsd;
  /** Kept only if the token counts and the standard rates are not enough to explain the cost later. */
  readonly costLines?: readonly CostLine[];
}

const ORDINARY_ITEMS: ReadonlySet<string> = new Set(['input', 'cache_read', 'cache_write', 'output', 'reasoning']);

export function billFor(used: Usage, price: Price | undefined, priceOfModel?: PriceOfModel): Bill {
  if (price === undefined) return { usage: used, cost: undefined };
  const usage = billedUsage(used, price);
  const lines = itemise(usage, price, priceOfModel);
  const isOrdinary = usage.serviceTier === undefined && usage.subCalls === undefined && lines.every(isOrdinaryLine);
  return isOrdinary ? { usage, cost: sumOf(lines) } : billOfLines(usage, lines);
}

export function billOfLines(usage: Usage, costLines: readonly CostLine[]): Bill {
  const sum = sumOf(costLines);
  return costLines.some(isUnpriced)
    ? { usage, cost: undefined, partialCost: sum, costLines }
    : { usage, cost: sum, costLines };
}

/** `undefined` if something was used that has no rate. */
export function costOf(usage: Usage, price: Price | undefined): NanoUsd | undefined {
  const lines = price && itemise(usage, price);
  return lines === undefined || lines.some(isUnpriced) ? undefined : sumOf(lines);
}

/** Tokens are guessed only so that there is something to charge, which a price by the unit does not need. */
export function billedUsage(usage: Usage, price: Price | undefined): Usage {
  const { units, statedUsd } = usage;
  if (units === undefined || !usage.estimated || price?.units?.[units.name] === undefined) return usage;
  return { ...NO_USAGE, units, statedUsd, estimated: units.guessed ?? false };
}

function sumOf(lines: readonly CostLine[]): NanoUsd {
  let sum = 0;
  for (const { cost } of lines) sum += cost;
  return Math.round(sum / 1000);
}

function isUnpriced({ unpriced }: CostLine): boolean {
  return unpriced === true;
}

function isOrdinaryLine({ item, model, unpriced }: CostLine): boolean {
  return unpriced === undefined && model === undefined && ORDINARY_ITEMS.has(item);
}
