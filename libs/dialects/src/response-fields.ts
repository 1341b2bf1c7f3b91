import { GatewayError, malformedResponse, type ByteList } from '@sluice/core';
import { JsonLimitError, type JsonReader } from './json/json-reader';
import { JsonSyntaxError } from './json/json-tokens';
import type { JsonObject } from './json/json-value';

/** The top-level fields that can hold usage or report an error. */
const WANTED = new Set([
  'usage',
  'service_tier',
  'x_groq',
  'error',
  'base_resp',
  'object',
  'message',
  'type',
  'code',
  'param',
]);

/** An upper bound on the number of choices or embeddings, set above what any request can ask for. */
const MAX_ITEMS = 100_000;

/** Validates a non-streaming response without parsing it. Only the items of `list` and the `WANTED` fields are read. */
export function scanResponse<T>(
  reader: JsonReader,
  list: string,
  scanItem: (reader: JsonReader, position: number) => T,
): { items: T[]; fields: JsonObject } {
  const items: T[] = [];
  const fields: Record<string, unknown> = {};
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const name = reader.readName();
    // A client would read only the second list, while the gateway would have validated both as one.
    if (name === list && items.length > 0) throw malformedResponse(`has "${list}" twice`);
    if (WANTED.has(name)) fields[name] = reader.readValue();
    else if (name !== list || reader.peek() !== 'array') reader.skipValue();
    else {
      for (let item = reader.openArray(); item; item = reader.nextItem()) {
        if (items.push(scanItem(reader, items.length)) > MAX_ITEMS)
          throw malformedResponse(`has over ${MAX_ITEMS} items`);
      }
    }
  }
  reader.close();
  return { items, fields };
}

/** Converts anything thrown while scanning a response into a GatewayError. */
export function toResponseError(thrown: unknown, body: ByteList): GatewayError {
  if (thrown instanceof JsonLimitError) return malformedResponse(`is ${thrown.message}`);
  if (!(thrown instanceof JsonSyntaxError)) return GatewayError.from(thrown);
  return malformedResponse(body.length === 0 ? 'is empty' : 'is not JSON of the expected shape');
}
