import { useQuery } from '@tanstack/react-query';
import { api, dataOf, type Schemas } from '../api/client';
import { useRequest } from '../requests/use-request';
import type { Run } from './use-playground-call';

const MAX_RETRIES = 10;
const HOUR_MS = 3_600_000;

/** Reads a call from the ledger once it has ended. One that was stopped before its first token is found by its call id. */
export function useRunRequest({ state, callId, requestId, startedAt }: Run): {
  request: Schemas['RequestView'] | undefined;
  isUnread: boolean;
} {
  const found = useQuery({
    queryKey: ['playground-call', callId],
    queryFn: async () => {
      // The range keeps the search short, and allows for a browser's clock that is ahead.
      const query = { client_request_id: callId, from: new Date(startedAt - HOUR_MS).toISOString(), limit: 1 };
      const [request] = (await dataOf(api.GET('/admin/v1/requests', { params: { query } }))).data;
      if (request === undefined) throw new Error('The call is not in the ledger.');
      return request;
    },
    enabled: state === 'stopped' && requestId === undefined,
    retry: MAX_RETRIES,
    retryDelay: 500,
    staleTime: Infinity,
  });
  const known = useRequest(state === 'running' ? undefined : requestId, MAX_RETRIES);
  const { data, isError } = requestId === undefined ? found : known;
  return { request: data, isUnread: isError };
}
