import { isObject } from '../json/json-value';
import type { Dropped } from '../neutral/dropped';

/** Fields without which a request would mean something else, or could cost more than was reserved for it. */
const ESSENTIAL =
  /^(?:model|messages|input|contents|system|systemInstruction|tools|toolConfig|stream|max_(?:completion_|output_)?tokens|max(?:Output)?Tokens)$/;
/** The objects in which Gemini and Converse keep the settings that other dialects have at the top level. */
const SETTINGS = ['generationConfig', 'inferenceConfig', 'additionalModelRequestFields'];

/** Removes the optional fields that a model refuses from a translated body. */
export function removeRefusedFields(body: object, refused: readonly string[], dropped: Dropped): void {
  if (refused.length === 0) return;
  const top = body as Record<string, unknown>;
  const holders = [top, ...SETTINGS.map((name) => top[name]).filter(isObject)] as Record<string, unknown>[];
  for (const holder of holders) {
    for (const name of refused) {
      if (!Object.hasOwn(holder, name) || holder[name] === undefined || ESSENTIAL.test(name)) continue;
      holder[name] = undefined;
      dropped.add(name);
    }
  }
}
