import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { compact, count, duration, percent, plural, usd } from '../format/numbers';
import { Stats } from '../components/details';
import { costCaveat } from '../usage/cost-caveat';

export function TrafficStats({ totals }: { readonly totals: Schemas['SeriesView'] }): ReactNode {
  const { requests, errors, cost_usd } = totals;
  const average = cost_usd === null || requests === 0 ? 'Nothing billed' : `${usd(cost_usd / requests)} a request`;
  const untimed = totals.untimed_requests > 0 ? `, without ${plural(totals.untimed_requests, 'older request')}` : '';
  return (
    <Stats
      of={{
        Requests: [count(requests), `${compact(totals.input_tokens + totals.output_tokens)} tokens`],
        'Error rate': [percent(errors, requests), plural(errors, 'error')],
        'Median latency': [duration(totals.latency_p50_ms), `p95 ${duration(totals.latency_p95_ms)}${untimed}`],
        'Median first token': [
          duration(totals.first_token_p50_ms),
          `p95 ${duration(totals.first_token_p95_ms)}${untimed}`,
        ],
        Spend: [usd(cost_usd), costCaveat(totals) ?? average],
        'Cache savings': [usd(totals.saved_usd), plural(totals.cache_hits, 'hit')],
      }}
    />
  );
}
