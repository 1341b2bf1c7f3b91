import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import { dataOf } from './client';
import type { Page } from './lists';

/** Fetches a list one page at a time. */
export function usePaged<T>(
  queryKey: readonly unknown[],
  read: (cursor: string | undefined) => Promise<{ data?: Page<T> }>,
  refetchInterval?: number | ((items: T[]) => number | undefined),
): UseInfiniteQueryResult<T[]> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => dataOf(read(pageParam)),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    select: ({ pages }) => pages.flatMap(({ data }) => data),
    refetchInterval: ({ state }) =>
      typeof refetchInterval === 'function'
        ? refetchInterval(state.data?.pages.flatMap(({ data }) => data) ?? [])
        : refetchInterval,
    gcTime: 0,
  });
}
