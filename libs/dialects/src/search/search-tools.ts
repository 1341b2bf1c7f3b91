import { cacheControl } from '../neutral/cache-markers';
import type { WebSearch } from '../neutral/conversation';
import type { Dropped } from '../neutral/dropped';
import { SEARCH_TOOL } from './web-search';

/** Writes the version of Anthropic's search that every Claude model and host has. */
export function claudeSearchTool(search: WebSearch, dropped: Dropped): object {
  if (search.contextSize !== undefined) dropped.add('web_search.search_context_size');
  return {
    type: 'web_search_20250305',
    name: SEARCH_TOOL,
    max_uses: search.maxUses,
    ...domainFilters(search),
    user_location: search.location,
    cache_control: cacheControl(search.cache),
  };
}

export function openaiSearchTool(search: WebSearch): object {
  return {
    type: 'web_search',
    filters: domainFilters(search),
    user_location: search.location,
    search_context_size: search.contextSize,
    external_web_access: search.isCachedOnly ? false : undefined,
  };
}

export function geminiSearchTool(search: WebSearch, dropped: Dropped): object {
  if (search.maxUses !== undefined) dropped.add('web_search.max_uses');
  if (search.location !== undefined) dropped.add('web_search.user_location');
  if (search.contextSize !== undefined) dropped.add('web_search.search_context_size');
  return { googleSearch: { excludeDomains: listed(search.blockedDomains) } };
}

function domainFilters({ allowedDomains, blockedDomains }: WebSearch): object | undefined {
  if (allowedDomains.length + blockedDomains.length === 0) return undefined;
  return { allowed_domains: listed(allowedDomains), blocked_domains: listed(blockedDomains) };
}

function listed(domains: readonly string[]): readonly string[] | undefined {
  return domains.length > 0 ? domains : undefined;
}
