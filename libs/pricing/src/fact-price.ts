import { readPrice } from '@sluice/catalog';
import { rawOf, type RawMap } from '@sluice/config';
import type { Price } from '@sluice/core';
import type { FactPrice } from '@sluice/model-facts';
import { defaultBatchFactor, statesCost } from './price-list';

/** Converts a price in the model facts, which then behaves as a vendor's list price does. */
export function factPrice(fact: FactPrice | undefined, vendor: string | undefined): Price | undefined {
  // The rates were validated when the facts were read.
  const price = fact && readPrice(rawOf(fact.rates) as RawMap, [], () => undefined);
  if (fact === undefined || price === undefined) return undefined;
  const batchFactor = price.batchFactor ?? defaultBatchFactor(vendor);
  return {
    ...price,
    version: fact.version,
    batchFactor,
    unknown: [...(price.unknown ?? []), ...(batchFactor === undefined ? (['batch'] as const) : [])],
    trustsStatedCost: statesCost(vendor) || undefined,
  };
}
