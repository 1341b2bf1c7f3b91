import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError, setCsrfToken, type Schemas } from './client';

export const ME = ['me'];

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    // The gateway may be on this machine, which a browser that is offline can still reach.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && !isRefusal(error) },
    // An answer can hold a key's secret.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

/** Forgets all that was shown to whoever came before. */
export function become(me: Schemas['MeView'] | null): void {
  setCsrfToken(me?.csrf_token ?? null);
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== ME[0] });
  queryClient.setQueryData(ME, me);
}

/** After a change. Few views are open at once, so all are read again. */
export function refresh(): void {
  void queryClient.invalidateQueries();
}

export function noticeSignOut(error: unknown): void {
  if (error instanceof ApiError && error.status === 401 && queryClient.getQueryData(ME)) become(null);
}

function isRefusal(error: Error): boolean {
  return error instanceof ApiError && error.status >= 400 && error.status < 500;
}
