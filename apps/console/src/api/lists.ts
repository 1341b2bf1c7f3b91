import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useMe } from '../sign-in/me';
import { api, dataOf, type Schemas } from './client';

export interface Page<T> {
  readonly data: T[];
  readonly next_cursor: string | null;
}

type ReadPage<T> = (page: { cursor?: string; limit: number }) => Promise<{ data?: Page<T> }>;

/** The most groups of a report that are fetched, since there can be one for each of a million customers. */
export const MAX_GROUPS = 5000;

/** Fetches the pages of a list until it ends or has `max` items. */
export async function firstPages<T>(read: ReadPage<T>, max = MAX_GROUPS): Promise<{ items: T[]; isComplete: boolean }> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await dataOf(read({ cursor, limit: 1000 }));
    items.push(...page.data);
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined && items.length < max);
  return { items, isComplete: cursor === undefined };
}

/** Fetches every page of a list, so that sorting and searching always cover all the items. */
export async function allPages<T>(read: ReadPage<T>): Promise<T[]> {
  return (await firstPages(read, Infinity)).items;
}

export function useTeams(): UseQueryResult<Schemas['TeamView'][]> {
  return useQuery({
    queryKey: ['teams'],
    queryFn: () => allPages((query) => api.GET('/admin/v1/teams', { params: { query } })),
    enabled: useMe().role !== 'member',
  });
}

/** Returns the names of the teams that the current role can see, which for a member are the member's own. */
export function useTeamNames(): string[] {
  const { role, user } = useMe();
  const teams = useTeams().data ?? [];
  return role === 'member' ? (user?.teams ?? []) : teams.map(({ name }) => name);
}

export function useModels(refetchInterval?: number): UseQueryResult<Schemas['ModelView'][]> {
  return useQuery({
    queryKey: ['models'],
    queryFn: () => allPages((query) => api.GET('/admin/v1/models', { params: { query } })),
    refetchInterval,
  });
}

/**
 * Returns the names of the models that can be used for chat: those that are not patterns and do not contain "embed".
 */
export function useChatModels(): string[] {
  return (useModels().data ?? []).map(({ name }) => name).filter((name) => !/\*|embed/i.test(name));
}
