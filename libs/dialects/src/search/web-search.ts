import type { Input } from '../json/json-input';
import { readCacheMarker } from '../neutral/cache-markers';
import type { Conversation, WebSearch } from '../neutral/conversation';

/** The name that Anthropic requires for its search tool. */
export const SEARCH_TOOL = 'web_search';

export function isSearchType(type: string | undefined): boolean {
  return type !== undefined && /^web_search(?:_preview)?(?:_[\d_]+)?$/.test(type);
}

/** Reads a search tool of Messages or Responses, or Chat's `web_search_options`. */
export function readWebSearch(options: Input, label: string): WebSearch {
  const filters = options.object('filters') ?? options;
  return {
    label,
    allowedDomains: filters.strings('allowed_domains'),
    blockedDomains: filters.strings('blocked_domains'),
    location: readLocation(options.object('user_location')),
    contextSize: options.string('search_context_size'),
    isCachedOnly: options.boolean('external_web_access') === false,
    cache: readCacheMarker(options),
    maxUses: options.count('max_uses'),
    isForced: false,
  };
}

/** Applies a tool choice that names the search by its type. No function is then forced. */
export function forceSearch(choice: Input, { search }: Conversation): 'auto' {
  if (search === undefined) throw choice.untranslatable('type');
  search.isForced = true;
  return 'auto';
}

function readLocation(given: Input | undefined): object | undefined {
  const place = given?.object('approximate') ?? given;
  const known = ['city', 'region', 'country', 'timezone'].flatMap((name): [string, string][] => {
    const value = place?.string(name);
    return value ? [[name, value]] : [];
  });
  return known.length > 0 ? { type: 'approximate', ...Object.fromEntries(known) } : undefined;
}
