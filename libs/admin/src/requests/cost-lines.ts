import { itemise, toCostEntry, toNanoUsd, type Price, type Usage } from '@sluice/core';
import type { CostLine } from './cost.dto';
import type { RequestView } from './request.dto';

type Count = `${'input' | 'cache_read' | 'cache_write' | 'output' | 'reasoning'}_tokens`;

export type Counts = Partial<Pick<RequestView, Count | 'units'>>;

/**
 * Splits a recorded cost by the row's token counts, for a row that has no cost lines. The recorded cost is never
 * recalculated: any difference becomes a line of its own.
 */
export function costLines(counts: Counts, price: Price, costUsd: number): CostLine[] {
  const uses = itemise(usageOf(counts), price).filter(({ rate }) => rate !== undefined);
  const rest = toNanoUsd(costUsd) - Math.round(uses.reduce((sum, { cost }) => sum + cost, 0) / 1000);
  const lines = uses.map((line) => toCostEntry({ ...line, unpriced: undefined }));
  return rest === 0
    ? lines
    : [...lines, { item: 'other', quantity: null, usd_per_million: null, cost_usd: rest / 1e9 }];
}

function usageOf(counts: Counts): Usage {
  const count = (name: Count): number => counts[name] ?? 0;
  const name = (['images', 'seconds', 'characters'] as const).find((unit) => counts.units?.[unit] !== undefined);
  return {
    input: count('input_tokens') - count('cache_read_tokens') - count('cache_write_tokens'),
    cacheRead: count('cache_read_tokens'),
    cacheWrite: count('cache_write_tokens'),
    output: count('output_tokens') - count('reasoning_tokens'),
    reasoning: count('reasoning_tokens'),
    estimated: false,
    units: name && { name, count: counts.units?.[name] ?? 0 },
  };
}
