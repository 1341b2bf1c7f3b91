import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { ApiError, api, dataOf, type Schemas } from '../api/client';

/** One that has just ended on another replica takes a second or two to reach the ledger, so `patience` tries again. */
export function useRequest(id: string | undefined, patience = 0): UseQueryResult<Schemas['RequestView']> {
  return useQuery({
    queryKey: ['request', id],
    queryFn: () => dataOf(api.GET('/admin/v1/requests/{id}', { params: { path: { id: id ?? '' } } })),
    enabled: id !== undefined,
    retry: (failures, error) => failures < patience && error instanceof ApiError && error.status === 404,
    retryDelay: 500,
    staleTime: Infinity,
  });
}
