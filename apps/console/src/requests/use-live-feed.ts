import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Schemas } from '../api/client';
import { KEPT_FOR_BACK_MS } from '../api/use-paged';
import { useVisit } from '../filters/use-visit';
import { readRequests, type Filters } from './request-filters';
import type { Found } from './use-request-search';

const POLL_MS = 2000;
/** The most requests that one poll fetches, and that the feed keeps. */
export const MAX_LIVE_ROWS = 5000;
const MAX_SEEN = 100_000;

type Request = Schemas['RequestView'];

interface Feed extends Found {
  readonly since: string;
  /** The ids of the latest requests that were shown. Polls overlap, so most requests are fetched more than once. */
  readonly seen: readonly string[];
  /** True if some poll had more requests than it could fetch. */
  readonly hasGaps: boolean;
}

/** Starts with the newest requests, and puts each other request on top when it reaches the ledger. */
export function useLiveFeed(filters: Filters): UseQueryResult<Feed> {
  return useQuery({
    queryKey: ['live-requests', filters, useVisit()],
    queryFn: ({ client, queryKey }) => {
      const feed = client.getQueryData<Feed>(queryKey);
      return feed === undefined ? start(filters) : poll(filters, feed);
    },
    refetchInterval: POLL_MS,
    structuralSharing: false,
    gcTime: KEPT_FOR_BACK_MS,
  });
}

async function start(filters: Filters): Promise<Feed> {
  const { data, next_since, searched_back_to } = await readRequests(filters, { limit: 50 });
  const seen = data.map(({ id }) => id);
  return { rows: data, seen, since: next_since, searchedBackTo: searched_back_to, hasGaps: false };
}

async function poll(filters: Filters, feed: Feed): Promise<Feed> {
  const query = { since: feed.since, limit: 1000 };
  let page = await readRequests(filters, query);
  const [since, ended] = [page.next_since, [...page.data]];
  const hasMore = (): boolean => page.next_cursor !== null && page.searched_back_to === null;
  while (hasMore() && ended.length < MAX_LIVE_ROWS) {
    page = await readRequests(filters, { ...query, cursor: page.next_cursor ?? undefined });
    ended.push(...page.data);
  }
  const seen = new Set(feed.seen);
  const added = ended.filter(({ id }) => !seen.has(id)).sort((a, b) => endOf(b) - endOf(a));
  return {
    rows: [...added, ...feed.rows].slice(0, MAX_LIVE_ROWS),
    seen: [...added.map(({ id }) => id), ...feed.seen].slice(0, MAX_SEEN),
    since,
    searchedBackTo: page.searched_back_to,
    hasGaps: feed.hasGaps || hasMore(),
  };
}

function endOf({ time, duration_ms }: Request): number {
  return Date.parse(time) + duration_ms;
}
