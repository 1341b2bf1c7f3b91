import { countOf, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import type { Reply } from '../neutral/reply';
import { readQueries, readSource } from './search-output';

/** Reads the search or the citations in a finished output item. A message's text must already be in the reply. */
export function readSearchItem(item: JsonObject, reply: Reply): void {
  if (item.type === 'web_search_call') {
    const action = objectOf(item.action);
    // An action that opens a page has the page's address in place of a query and sources.
    return reply.search({
      queries: readQueries(action.queries ?? action.query ?? action.url),
      sources: [action, ...objectsOf(action.sources)].flatMap(readSource),
      failed: item.status === 'failed',
    });
  }
  const parts = item.type === 'message' ? objectsOf(item.content) : [];
  let offset = Math.max(
    parts.reduce((start, { text }) => start - textOf(text).length, reply.textLength),
    0,
  );
  for (const { text, annotations } of parts) {
    for (const annotation of objectsOf(annotations)) {
      const span = { start: offset + countOf(annotation.start_index), end: offset + countOf(annotation.end_index) };
      for (const source of readSource(annotation)) reply.cite({ ...source, ...span });
    }
    offset += textOf(text).length;
  }
}
