import type { Call } from './call';
import { tokensIn, positiveInteger, type JsonObject } from './json-fields';
import type { IncomingRequest } from './incoming-request';
import { MemoCache } from './memo-cache';
import { scriptIn } from './script';

const DEFAULT_DIMENSIONS = 1536;
const MAX_DIMENSIONS = 4096;

/** Caches serialized vectors. Formatting floats is most of the work, and load tests repeat their inputs. */
const vectors = new MemoCache<string>(1024);

export function dimensionsIn(fields: JsonObject, name: string): number {
  return positiveInteger(fields, name, MAX_DIMENSIONS) ?? DEFAULT_DIMENSIONS;
}

export function tokensInAll(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + tokensIn(text), 0);
}

/** Sends an embeddings response, according to the script in the first input text. */
export function respondWithVectors(
  call: Call,
  incoming: IncomingRequest,
  firstText: string | undefined,
  tokens: number,
  body: string,
): Promise<void> | void {
  const script = incoming.script(scriptIn(firstText ?? ''));
  return call.respondAfter(script.latency, script, () => call.sendJson(body, script, tokens, 0));
}

/** Returns a text's embedding, serialized as JSON. */
export function vectorJson(text: string, dimensions: number, encoding: 'float' | 'base64' = 'float'): string {
  const seed = seedOf(text);
  return vectors.getOrCompute(`${seed} ${dimensions} ${encoding}`, () => {
    const vector = unitVector(seed, dimensions);
    const packed = Buffer.alloc(dimensions * 4);
    vector.forEach((value, i) => packed.writeFloatLE(value, i * 4));
    return JSON.stringify(encoding === 'float' ? vector : packed.toString('base64'));
  });
}

/** Returns the 32-bit FNV-1a hash of the text's UTF-16 code units. */
function seedOf(text: string): number {
  let seed = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) seed = Math.imul(seed ^ text.charCodeAt(i), 0x01000193);
  return seed >>> 0;
}

/** Returns a unit vector from a linear congruential generator, rounded to nine decimals as real providers do. */
function unitVector(seed: number, dimensions: number): number[] {
  let state = seed;
  const raw = Array.from({ length: dimensions }, () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state + 0.5) / 2 ** 31 - 1;
  });
  const length = Math.hypot(...raw);
  return raw.map((value) => Number((value / length).toFixed(9)));
}
