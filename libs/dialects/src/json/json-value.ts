import { JsonReader, MAX_DEPTH } from './json-reader';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses JSON, ignoring a byte-order mark. Returns `undefined` if the text is invalid or nested too deeply. */
export function parseJson(text: string): unknown {
  try {
    if (text.length > 2 * MAX_DEPTH) new JsonReader(Buffer.from(text)).skipValue();
    return JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  } catch {
    return undefined;
  }
}

/** Parses a JSON object. Returns `undefined` for any other text. */
export function parseObject(text: string): JsonObject | undefined {
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** This function and those below read a provider's response, in which a field of the wrong type counts as absent. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : NOTHING;
}

const NOTHING: JsonObject = Object.freeze({});

export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/**
 * Reads a number, or a number in a string. `Number` alone would throw on an object that has a member named `toString`.
 */
export function numberOf(value: unknown): number {
  return typeof value === 'number' || typeof value === 'string' ? Number(value) : NaN;
}

export function countOf(value: unknown): number {
  return isCount(value) ? value : 0;
}
