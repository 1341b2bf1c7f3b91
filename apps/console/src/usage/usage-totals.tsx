import type { ReactNode } from 'react';
import { compact, count, percent, plural, signedUsd, usd } from '../format/numbers';
import { Stats } from '../components/details';
import { costCaveat } from './cost-caveat';
import type { Group } from './groups';

export function UsageTotals({ totals }: { readonly totals: Group }): ReactNode {
  const notes = [
    costCaveat(totals),
    totals.adjustment_usd !== 0 && `without ${signedUsd(totals.adjustment_usd)} of adjustments`,
  ];
  return (
    <Stats
      of={{
        Spend: [usd(totals.cost_usd), notes.filter(Boolean).join(', ') || 'All from reported usage'],
        Requests: [count(totals.requests), `${percent(totals.cache_hits, totals.requests)} from the cache`],
        Errors: [count(totals.errors), `${percent(totals.errors, totals.requests)} of requests`],
        'Input tokens': [compact(totals.input_tokens), `${compact(totals.cache_read_tokens)} cached`],
        'Output tokens': [compact(totals.output_tokens), `${compact(totals.reasoning_tokens)} reasoning`],
        'Cache savings': [usd(totals.saved_usd), plural(totals.cache_hits, 'hit')],
      }}
    />
  );
}
