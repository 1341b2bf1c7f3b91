/** What a request's `Cache-Control` allows. */
export interface Directives {
  /** The age in milliseconds of the oldest acceptable cached response. A negative value accepts none. */
  readonly maxAge: number;
  readonly stores: boolean;
  readonly onlyIfCached: boolean;
}

export function readDirectives(header = ''): Directives {
  const words = header
    .toLowerCase()
    .split(',')
    .map((word) => word.trim());
  const ages = words
    .flatMap((word) => /^(?:max-age|s-maxage)\s*=\s*"?(\d*)/.exec(word)?.[1] ?? [])
    .map((age) => Number(age) * 1000 || -1);
  const stores = !words.includes('no-store');
  return {
    maxAge: !stores || words.includes('no-cache') ? -1 : Math.min(...ages),
    stores,
    onlyIfCached: words.includes('only-if-cached'),
  };
}
