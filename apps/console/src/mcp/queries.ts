import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, dataOf, type Schemas } from '../api/client';
import { allPages } from '../api/lists';
import { useMe } from '../sign-in/me';

export type Server = Schemas['McpServerView'];
export type TestResult = Schemas['McpServerTestView'];

/** A browser has six connections to the gateway, and tests of slow servers must not take them all. */
const MAX_TESTS = 4;
const waiting: (() => void)[] = [];
let running = 0;

export function useServers(): UseQueryResult<Server[]> {
  return useQuery({
    queryKey: ['mcp-servers'],
    queryFn: () => allPages((query) => api.GET('/admin/v1/mcp-servers', { params: { query } })),
  });
}

export function readServer(name: string): Promise<Server> {
  return dataOf(api.GET('/admin/v1/mcp-servers/{name}', { params: { path: { name } } }));
}

/** Asks the server for its tools. Only an admin may, so the query has no data in any other role. */
export function useHealth({ name, version, served }: Server): UseQueryResult<TestResult> {
  return useQuery({
    queryKey: ['mcp-health', name, version],
    queryFn: ({ signal }) => inTurn(() => dataOf(api.POST('/admin/v1/mcp-server-tests', { body: { name }, signal }))),
    enabled: useMe().role === 'admin' && served,
    staleTime: 60_000,
    retry: false,
  });
}

async function inTurn<T>(test: () => Promise<T>): Promise<T> {
  if (running < MAX_TESTS) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await test();
  } finally {
    const next = waiting.shift();
    if (next === undefined) running--;
    else next();
  }
}
