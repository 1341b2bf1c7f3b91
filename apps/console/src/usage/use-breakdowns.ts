import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api } from '../api/client';
import { firstPages } from '../api/lists';
import { withUserId } from '../filters/ledger-filters';
import type { Group } from './groups';
import type { Report } from './report';

type Breakdown = UseQueryResult<{ readonly items: Group[]; readonly isComplete: boolean }>;

/** Fetches the group of requests that have no tag, for a report by tag. */
export function useUntagged(report: Report): Breakdown {
  return useBreakdown(report, hasUntagged(report), { group_by: 'tag', untagged: 'only' });
}

/** Fetches the models that served each requested model, for a report by model. */
export function useServedModels(report: Report): Breakdown {
  return useBreakdown(report, report.by === 'model', { group_by: 'model,target_model' });
}

export function hasUntagged({ by, filter }: Report): boolean {
  return by === 'tag' && filter.tag === undefined;
}

/**
 * Fetches a breakdown separately from its report. It may be read from single requests and not from daily sums, so it can
 * be slow, and it fails for a time whose requests have been deleted.
 */
function useBreakdown({ filter }: Report, enabled: boolean, more: { group_by: string; untagged?: 'only' }): Breakdown {
  return useQuery({
    queryKey: ['usage-breakdown', enabled, filter, more],
    queryFn: async () => {
      const query = { ...(await withUserId(filter)), ...more };
      return firstPages((page) => api.GET('/admin/v1/usage', { params: { query: { ...query, ...page } } }));
    },
    enabled,
  });
}
