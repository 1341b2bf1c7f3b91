import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { compact, count, duration, NONE, percent, plural, usd } from '../format/numbers';
import { Stats } from '../components/details';
import { costCaveat } from '../usage/cost-caveat';

const NAMED_PROVIDERS = 3;

const NOT_COUNTED = [NONE, 'Not counted for this kind of account'] as const;

interface Props {
  readonly totals: Schemas['SeriesView'];
  /** The filters of the Refusals page that give the reasons for these refusals. */
  readonly refusalFilters: Parameters<typeof pathWith>[1];
}

export function TrafficStats({ totals, refusalFilters }: Props): ReactNode {
  const { requests, errors, refusals, failed_attempts, cost_usd } = totals;
  const average = cost_usd === null || requests === 0 ? 'Nothing billed' : `${usd(cost_usd / requests)} a request`;
  const untimed = totals.untimed_requests > 0 ? `, without ${plural(totals.untimed_requests, 'older request')}` : '';
  const refused = (amount: number): readonly [string, ReactNode] => [
    percent(amount, requests + amount),
    <>
      {count(amount)} of {plural(requests + amount, 'call')}
      {amount > 0 && (
        <>
          {'. '}
          <Link className="link" to={pathWith('/refusals', refusalFilters)}>
            See the reasons
          </Link>
        </>
      )}
    </>,
  ];
  return (
    <>
      <Stats
        of={{
          'Error rate': [
            percent(errors, requests),
            `${plural(errors, 'error')} in ${plural(requests, 'admitted request')}`,
          ],
          Refused: refusals === null ? NOT_COUNTED : refused(refusals),
          'Failed attempts':
            failed_attempts === null
              ? NOT_COUNTED
              : [count(failed_attempts), describeProviders(totals.failing_providers)],
        }}
      />
      <Stats
        of={{
          Requests: [count(requests), 'Admitted'],
          Tokens: [compact(totals.input_tokens + totals.output_tokens), `${compact(totals.output_tokens)} of output`],
          'Median latency': [duration(totals.latency_p50_ms), `p95 ${duration(totals.latency_p95_ms)}${untimed}`],
          'Median first token': [
            duration(totals.first_token_p50_ms),
            `p95 ${duration(totals.first_token_p95_ms)}${untimed}`,
          ],
          Spend: [usd(cost_usd), costCaveat(totals) ?? average],
          'Cache savings': [usd(totals.saved_usd), plural(totals.cache_hits, 'hit')],
        }}
      />
      <p className="dim small">
        Latency is the whole time of the requests that succeeded, with their queues, retries and fallbacks. It leaves
        out errors, refusals and cache hits. Only streams have a first token. An attempt counts as failed even if a
        retry or a fallback then answered. A call is refused for a limit, a budget, its key or a bad request.
      </p>
    </>
  );
}

function describeProviders(providers: readonly Schemas['ProviderFailuresView'][]): string {
  const named = providers.slice(0, NAMED_PROVIDERS).map((one) => `${count(one.failed_attempts)} at ${one.provider}`);
  const others = providers.length - named.length;
  return [...named, ...(others > 0 ? [`and ${plural(others, 'other provider')}`] : [])].join(', ') || 'At no provider';
}

/** An account whose every call is refused has traffic, although it has no requests. */
export function hasTraffic({ requests, refusals }: Schemas['SeriesView']): boolean {
  return requests > 0 || (refusals ?? 0) > 0;
}
