import { textOf, type JsonObject } from '../json/json-value';

export interface Source {
  readonly url: string;
  readonly title: string;
}

/** One finished use of the provider's web search. */
export interface Search {
  readonly queries: readonly string[];
  readonly sources: readonly Source[];
  readonly failed: boolean;
}

/** The source of a span of text. The offsets count UTF-16 code units from the start of all the response's text. */
export interface Citation extends Source {
  readonly start: number;
  readonly end: number;
}

/** Reads a page that a provider names, as a list that is empty if the page has no address. */
export function readSource({ url, uri, title }: JsonObject): Source[] {
  const address = textOf(url ?? uri);
  return address === '' ? [] : [{ url: address, title: textOf(title) || address }];
}

export function readQueries(queries: unknown): string[] {
  return (Array.isArray(queries) ? queries : [queries]).map(textOf).filter(Boolean);
}

/** Returns the members of OpenAI's `url_citation`, for a text that starts at `offset`. */
export function urlCitation({ url, title, start, end }: Citation, offset = 0): object {
  return { url, title, start_index: start - offset, end_index: end - offset };
}
