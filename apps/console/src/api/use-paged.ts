import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import { useVisit } from '../filters/use-visit';
import { dataOf } from './client';
import type { Page } from './lists';

/** How long a list stays cached after its page is left, so that the browser's Back button shows the same rows. */
export const KEPT_FOR_BACK_MS = 30 * 60_000;

/** Fetches a list one page at a time. Back shows the loaded pages at once, which lets the router restore the scroll. */
export function usePaged<T>(
  queryKey: readonly unknown[],
  read: (cursor: string | undefined) => Promise<{ data?: Page<T> }>,
  refetchInterval?: number | ((items: T[]) => number | undefined),
): UseInfiniteQueryResult<T[]> {
  return useInfiniteQuery({
    queryKey: [...queryKey, useVisit()],
    queryFn: ({ pageParam }) => dataOf(read(pageParam)),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    select: ({ pages }) => pages.flatMap(({ data }) => data),
    refetchInterval: ({ state }) =>
      typeof refetchInterval === 'function'
        ? refetchInterval(state.data?.pages.flatMap(({ data }) => data) ?? [])
        : refetchInterval,
    gcTime: KEPT_FOR_BACK_MS,
  });
}
