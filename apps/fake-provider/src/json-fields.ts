import { invalid } from './api-error';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function modelOf(request: JsonObject): string {
  if (typeof request.model === 'string' && request.model !== '') return request.model;
  throw invalid('"model" must be a string.', 'model');
}

export function positiveInteger(request: JsonObject, name: string, max: number): number | undefined {
  const value = request[name] ?? undefined;
  if (value === undefined || (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= max))
    return value;
  throw invalid(`"${name}" must be a whole number from 1 to ${max}.`, name);
}

/** Counts a text's tokens as one for every four characters, rounded up. */
export function tokensIn(text: string): number {
  return Math.ceil(text.length / 4);
}

export function objectAt(value: unknown, path: string): JsonObject {
  if (isJsonObject(value)) return value;
  throw invalid(`${path}: ${value === undefined ? 'Field required' : 'Input should be an object'}`, path);
}

/** Validates an optional object. A missing value is read as an empty object. */
export function optionsAt(value: unknown, path: string): JsonObject {
  return objectAt(value ?? {}, path);
}

/** Validates a list of objects. A missing value is read as an empty list. */
export function objectsAt(value: unknown, path: string): readonly JsonObject[] {
  if (value == null) return [];
  if (Array.isArray(value) && value.every(isJsonObject)) return value;
  throw invalid(`${path}: Input should be a list of objects`, path);
}

export function stringAt(value: unknown, path: string): string {
  if (typeof value === 'string') return value;
  throw invalid(`${path}: ${value === undefined ? 'Field required' : 'Input should be a valid string'}`, path);
}

/** Validates a list of at most `max` strings. A missing value is read as an empty list. */
export function stringsAt(value: unknown, path: string, max = Infinity): readonly string[] {
  if (value == null) return [];
  if (!Array.isArray(value)) throw invalid(`${path}: Input should be a list of strings`, path);
  if (value.length > max) throw invalid(`${path}: List should have at most ${max} items, not ${value.length}`, path);
  return value.map((item, i) => stringAt(item, `${path}.${i}`));
}

export function isOutOfRange(value: unknown, min: number, max: number): boolean {
  return value != null && !(typeof value === 'number' && value >= min && value <= max);
}

export function unknownField(fields: JsonObject, known: readonly string[]): string | undefined {
  return Object.keys(fields).find((name) => !known.includes(name));
}

/** Returns the parsed value, or undefined if the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
