import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { ApiError, api, dataOf, type Schemas } from '../api/client';

/**
 * Fetches one request from the ledger, retrying a 404 up to `maxRetries` times. A request that has just ended on
 * another replica takes a second or two to reach the ledger.
 */
export function useRequest(id: string | undefined, maxRetries = 0): UseQueryResult<Schemas['RequestView']> {
  return useQuery({
    queryKey: ['request', id],
    queryFn: () => dataOf(api.GET('/admin/v1/requests/{id}', { params: { path: { id: id ?? '' } } })),
    enabled: id !== undefined,
    retry: (failures, error) => failures < maxRetries && error instanceof ApiError && error.status === 404,
    retryDelay: 500,
    staleTime: Infinity,
  });
}
