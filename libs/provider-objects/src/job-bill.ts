import {
  NO_USAGE,
  addUsage,
  atTier,
  billOfLines,
  itemise,
  scalePrice,
  unpricedLine,
  type Bill,
  type CostLine,
  type Price,
  type PriceOfModel,
  type Usage,
} from '@sluice/core';
import type { JobFacts } from './facts';

/** Adds up the requests of one job. Each is priced by itself, as the provider prices it. */
export class JobBill {
  private usage = NO_USAGE;
  private readonly lines = new Map<string, CostLine>();

  constructor(
    private readonly price: Price | undefined,
    private readonly isBatch: boolean,
    private readonly priceOfModel: PriceOfModel,
  ) {}

  get total(): Bill {
    const { usage, price } = this;
    if (price === undefined) return { usage, cost: undefined };
    const lacksBatchRate = this.isBatch && this.lines.size > 0 && price.unknown?.includes('batch');
    return billOfLines(usage, [...this.lines.values(), ...(lacksBatchRate ? [unpricedLine('tier:batch')] : [])]);
  }

  add(reported: Usage): void {
    // A batch has its own rates, whatever tier its results name.
    const usage = this.isBatch ? { ...reported, serviceTier: undefined } : reported;
    this.usage = { ...addUsage(this.usage, usage), serviceTier: usage.serviceTier };
    for (const line of this.price === undefined ? [] : itemise(usage, this.price, this.priceOfModel)) {
      const key = `${line.item} ${line.rate} ${line.model} ${line.unpriced}`;
      const { cost = 0, quantity = 0 } = this.lines.get(key) ?? {};
      this.lines.set(key, { ...line, cost: cost + line.cost, quantity: line.quantity && quantity + line.quantity });
    }
  }
}

/**
 * Returns a job's base price. The stored price is for the tier that was requested, but the job's usage says which tier
 * it got.
 */
export function jobPrice({ price, factor }: JobFacts, isBatch: boolean): Price | undefined {
  const standard = price?.standard ?? price;
  if (standard === undefined) return undefined;
  return isBatch && standard.tiers?.batch ? atTier(standard, 'batch').price : scalePrice(standard, factor);
}
