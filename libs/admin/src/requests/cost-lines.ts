import { toNanoUsd, type Price } from '@sluice/core';
import type { CostLine } from './cost.dto';
import type { RequestView } from './request.dto';

type Count = `${'input' | 'cache_read' | 'cache_write' | 'output' | 'reasoning'}_tokens`;

export type Counts = Partial<Pick<RequestView, Count | 'units'>>;

/** A rate is in trillionths of a dollar. */
type Use = readonly [item: CostLine['item'], quantity: number, rate: number];

/** Splits a recorded cost by what was used. The cost is never worked out afresh: any difference is a line of its own. */
export function costLines(counts: Counts, price: Price, costUsd: number): CostLine[] {
  const uses = usesOf(counts, price).filter(([, quantity]) => quantity > 0);
  const explained = Math.round(uses.reduce((sum, [, quantity, rate]) => sum + quantity * rate, 0) / 1000);
  const rest = toNanoUsd(costUsd) - explained;
  const lines = uses.map(([item, quantity, rate]): CostLine => ({
    item,
    quantity,
    usd_per_million: rate / 1e6,
    cost_usd: (quantity * rate) / 1e12,
  }));
  return rest === 0
    ? lines
    : [...lines, { item: 'other', quantity: null, usd_per_million: null, cost_usd: rest / 1e9 }];
}

function usesOf(counts: Counts, price: Price): Use[] {
  const count = (name: Count): number => counts[name] ?? 0;
  const fee = (rate: number): Use => ['request', Number(rate > 0), rate];
  for (const unit of ['images', 'seconds', 'characters'] as const) {
    const [quantity, rate] = [counts.units?.[unit], price.units?.[unit]];
    if (quantity !== undefined && rate !== undefined) return [[unit, quantity, rate], fee(price.request)];
  }
  if (price.tokenless) return [fee(price.request)];
  const rates = price.longContext.findLast(({ above }) => count('input_tokens') > above) ?? price;
  return [
    ['input', count('input_tokens') - count('cache_read_tokens') - count('cache_write_tokens'), rates.input],
    ['cache_read', count('cache_read_tokens'), rates.cacheRead],
    ['cache_write', count('cache_write_tokens'), rates.cacheWrite],
    ['output', count('output_tokens') - count('reasoning_tokens'), rates.output ?? 0],
    ['reasoning', count('reasoning_tokens'), rates.reasoning ?? rates.output ?? 0],
    fee(rates.request),
  ];
}
