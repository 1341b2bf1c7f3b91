import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, dataOf, type Schemas } from '../api/client';
import { allPages } from '../api/lists';
import { useMe } from '../sign-in/me';

export function useProviders(refetchInterval?: number): UseQueryResult<Schemas['ProviderView'][]> {
  return useQuery({
    queryKey: ['providers'],
    queryFn: () => allPages((query) => api.GET('/admin/v1/providers', { params: { query } })),
    refetchInterval,
  });
}

export function useProviderTypes(): UseQueryResult<Schemas['ProviderTypeView'][]> {
  return useQuery({
    queryKey: ['provider-types'],
    queryFn: async () => (await dataOf(api.GET('/admin/v1/provider-types'))).data,
    staleTime: Infinity,
  });
}

/** Fetches the drains. Only an admin may, so the query has no data in any other role. */
export function useDrains(): UseQueryResult<Schemas['DrainList']> {
  return useQuery({
    queryKey: ['drains'],
    queryFn: () => dataOf(api.GET('/admin/v1/drains')),
    enabled: useMe().role === 'admin',
    refetchInterval: 5000,
  });
}
