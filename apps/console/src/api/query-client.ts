import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { FieldError } from '../input/field-error';
import { ApiError, hasStatus, setSession, type Schemas } from './client';

export const ME = ['me'];

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: handleUnauthorized }),
  mutationCache: new MutationCache({ onError: handleUnauthorized }),
  defaultOptions: {
    // Queries run even when the browser is offline, because the gateway may be on the same machine.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && !isClientError(error) },
    // Mutation results are not cached, because a response can contain a key's secret.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

/** Switches to another session, or to none, and discards all the data that was cached for the previous one. */
export function switchSession(me: Schemas['MeView'] | null): void {
  setSession(me);
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== ME[0] });
  queryClient.setQueryData(ME, me);
}

/** Refetches after a change. Few views are open at once, so every query is invalidated. */
export function refresh(): void {
  void queryClient.invalidateQueries();
}

/** Refetches the accounts that the page shows, and waits for them, so that the next form opens with their versions. */
export function reloadAccounts(): Promise<void> {
  return queryClient.invalidateQueries({ predicate: ({ state }) => 'version' in Object(state.data) });
}

export function handleUnauthorized(error: unknown): void {
  if (hasStatus(error, 401) && queryClient.getQueryData(ME)) switchSession(null);
}

function isClientError(error: Error): boolean {
  return error instanceof FieldError || (error instanceof ApiError && error.status >= 400 && error.status < 500);
}
