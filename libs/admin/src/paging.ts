import { invalidRequest } from '@sluice/core';
import { type Page, type PageQuery } from './paging.dto';

type Value = string | number;

export type PageOf<T> = Page & { data: T[] };

/** Keyset pagination. A cursor holds the sort key of the last item, so that no item is repeated or skipped if the list changes. */
export class Paging<SortKey extends readonly Value[]> {
  readonly after: SortKey | undefined;
  /** The number of items to fetch. One more than the page size reveals whether there is another page. */
  readonly fetch: number;

  constructor({ cursor, limit = 100 }: PageQuery, types: readonly ('string' | 'number')[]) {
    this.fetch = limit + 1;
    this.after = cursor === undefined ? undefined : (readCursor(cursor, types) as unknown as SortKey);
  }

  cut<T>(items: readonly T[], sortKeyOf: (item: T) => SortKey): PageOf<T> {
    const data = items.slice(0, this.fetch - 1);
    const last = items.length > data.length ? data.at(-1) : undefined;
    return {
      data,
      next_cursor: last === undefined ? null : this.cursorAfter(sortKeyOf(last)),
    };
  }

  cursorAfter(sortKey: SortKey): string {
    return Buffer.from(JSON.stringify(sortKey)).toString('base64url');
  }
}

/** Returns one page of a list that is held in memory, in the order of the items' names. */
export function pageByName<T>(items: Iterable<T>, query: PageQuery, nameOf: (item: T) => string): PageOf<T> {
  const paging = new Paging<[string]>(query, ['string']);
  const later = [...items]
    .filter((item) => nameOf(item) > (paging.after?.[0] ?? ''))
    .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  return paging.cut(later, (item) => [nameOf(item)]);
}

function readCursor(cursor: string, types: readonly string[]): Value[] {
  const isValid = (value: unknown, i: number): boolean =>
    types[i] === 'number' ? Number.isSafeInteger(value) : typeof value === 'string' && !value.includes('\0');
  try {
    const sortKey = JSON.parse(Buffer.from(cursor, 'base64url').toString()) as Value[];
    if (sortKey.length === types.length && sortKey.every(isValid)) return sortKey;
  } catch {
    // A malformed cursor gets the error below.
  }
  throw invalidRequest(
    'invalid_value',
    '"cursor" must be the next_cursor of an earlier page of the same list.',
    'cursor',
  );
}
