import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, dataOf, hasStatus, type Schemas } from '../api/client';

/**
 * Fetches one request from the ledger. A 404 is retried every half second, because a request that has just ended on
 * another replica takes a second or two to reach the ledger.
 */
export function useRequest(id: string | undefined, maxRetries: number): UseQueryResult<Schemas['RequestView']> {
  return useQuery({
    queryKey: ['request', id],
    queryFn: () => dataOf(api.GET('/admin/v1/requests/{id}', { params: { path: { id: id ?? '' } } })),
    enabled: id !== undefined,
    retry: (failures, error) => failures < maxRetries && hasStatus(error, 404),
    retryDelay: 500,
    staleTime: Infinity,
  });
}
