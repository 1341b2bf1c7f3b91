import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Schemas } from '../api/client';
import { KEPT_FOR_BACK_MS } from '../api/use-paged';
import { useVisit } from '../filters/use-visit';
import { readRequests, type Filters } from './request-filters';

/** The API searches a limited number of requests for each page, so this many are tried until one has a match. */
const MAX_EMPTY_PAGES = 10;

export interface Found {
  readonly rows: readonly Schemas['RequestView'][];
  /** Set if the search stopped at this time, before it had filled a page. */
  readonly searchedBackTo: string | null;
}

/** Fetches the matching requests a page at a time. Back does not refresh them, since new rows would move the others. */
export function useRequestSearch(filters: Filters): UseInfiniteQueryResult<Found> {
  return useInfiniteQuery({
    queryKey: ['requests', filters, useVisit()],
    queryFn: ({ pageParam, signal }) => search(filters, pageParam, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    select: ({ pages }) => ({
      rows: pages.flatMap(({ data }) => data),
      searchedBackTo: pages.at(-1)?.searched_back_to ?? null,
    }),
    refetchOnMount: false,
    refetchOnWindowFocus: false,
    gcTime: KEPT_FOR_BACK_MS,
  });
}

async function search(
  filters: Filters,
  after: string | undefined,
  signal: AbortSignal,
): Promise<Schemas['RequestPage']> {
  for (let cursor = after, pages = 1; ; pages++) {
    const page = await readRequests(filters, { cursor, limit: 50 });
    if (page.data.length > 0 || page.next_cursor === null || pages === MAX_EMPTY_PAGES || signal.aborted) return page;
    cursor = page.next_cursor;
  }
}
