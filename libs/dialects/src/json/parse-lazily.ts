import { JsonPaths } from './json-paths';
import { JsonReader } from './json-reader';
import type { JsonObject } from './json-value';
import type { LongValues } from './long-values';
import { rawMember } from './raw-json';
import { SourceText } from './source-text';

/** The positions of a conversation's texts, in all the client dialects. */
const TEXTS = JsonPaths.of(
  ['system', 'messages.*.content', 'messages.*.content.*.content', 'input.*.content', 'input.*.output'].flatMap(
    (path) => [[path, true] as const, [`${path}.*.text`, true] as const],
  ),
);

/**
 * Parses a valid request body as `parseKeepingRaw` does, except that each long text of its conversation becomes a
 * `SourceText`. The result refers to `bytes`.
 */
export function parseLazily(bytes: Buffer, longValues: LongValues): JsonObject {
  const reader = new JsonReader(bytes, longValues);
  const read = (position: JsonPaths<true> | undefined): unknown => {
    const type = reader.peek();
    if (type === 'array') {
      const items: unknown[] = [];
      const inner = position?.child('*');
      for (let more = reader.openArray(); more; more = reader.nextItem()) items.push(read(inner));
      return items;
    }
    if (type === 'object') {
      const object: Record<string, unknown> = {};
      for (let more = reader.openObject(); more; more = reader.nextMember()) {
        const name = reader.readName();
        const value = rawMember(reader, name) ?? read(position?.child(name));
        if (name !== '__proto__') object[name] = value;
      }
      return object;
    }
    const start = reader.at;
    const end = type === 'string' ? position?.label && longValues.ends.get(start) : undefined;
    if (end === undefined) return reader.readValue();
    reader.at = end;
    return SourceText.of(bytes.subarray(start + 1, end - 1));
  };
  return read(TEXTS) as JsonObject;
}
