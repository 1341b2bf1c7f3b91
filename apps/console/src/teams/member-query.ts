import type { UseQueryOptions } from '@tanstack/react-query';
import { api, dataOf, type Schemas } from '../api/client';

export function memberQuery(name: string, user: string): UseQueryOptions<Schemas['MemberView']> {
  return {
    queryKey: ['member', name, user],
    queryFn: () => dataOf(api.GET('/admin/v1/teams/{name}/members/{user}', { params: { path: { name, user } } })),
  };
}
