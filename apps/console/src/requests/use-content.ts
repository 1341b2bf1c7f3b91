import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, dataOrNull, type Schemas } from '../api/client';
import type { Me } from '../sign-in/me';

/** Fetches a request's logged content, which is null if there is none. */
export function useContent(id: string, enabled = true): UseQueryResult<Schemas['ContentView'] | null> {
  return useQuery({
    queryKey: ['content', id],
    queryFn: () => dataOrNull(api.GET('/admin/v1/requests/{id}/content', { params: { path: { id } } })),
    enabled,
    gcTime: 0,
  });
}

/** Content is logged only for teams, and only an admin or a team admin may read it. */
export function mayReadContent({ role }: Me, { team }: Schemas['RequestView']): boolean {
  return (role === 'admin' || role === 'team_admin') && team !== null;
}
