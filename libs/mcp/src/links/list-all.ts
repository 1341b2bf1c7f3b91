import { GatewayError } from '@sluice/core';
import type { Json } from '../protocol/json';
import { LISTED_IN } from '../protocol/revisions';
import { resultOf, type Reply } from '../upstream/reply';

const MAX_PAGES = 100;
const MAX_BYTES = 8 * 2 ** 20;

/** Fetches every page of one of a server's lists. A server that lacks the method has an empty list. */
export async function listAll(
  server: string,
  method: string,
  page: (cursor: Json | undefined) => Promise<Reply>,
): Promise<Json[]> {
  let items: Json[] = [];
  let bytes = 0;
  let cursor: Json | undefined;
  for (let pages = 0; pages < MAX_PAGES && bytes <= MAX_BYTES; pages++) {
    const reply = await page(cursor);
    if (reply.message?.errorCode === -32601) return [];
    const result = resultOf(server, reply);
    bytes += result.latin1.length;
    items = items.concat(result.get(LISTED_IN.get(method) as string)?.items ?? []);
    cursor = result.get('nextCursor');
    if (!cursor?.string && bytes <= MAX_BYTES) return items;
  }
  const message = `The MCP server "${server}" has a list that is over the limit of ${MAX_PAGES} pages or 8MiB.`;
  throw new GatewayError({ kind: 'provider', status: 502, code: 'response_too_large', message });
}
