import type { Raw } from './section';
import { Literal, rememberTypes } from './typed-values';

/** No section nests this deeply, so a deeper value is replaced by text that no section accepts there. */
export const MAX_JSON_DEPTH = 24;

/** Converts parsed JSON to the form that sections are read from. */
export function rawOf(value: unknown, depth = 0): Raw {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string') return value;
  // Sections read plain decimals, and JavaScript writes a small number with an exponent.
  if (typeof value === 'number' && value !== 0 && Math.abs(value) < 1e-6) return value.toFixed(12);
  if (typeof value !== 'object') return JSON.stringify(value);
  if (depth >= MAX_JSON_DEPTH) return '(nested too deeply)';
  if (Array.isArray(value)) return value.map((item) => rawOf(item, depth + 1));
  const raw = new Map(Object.entries(value).map(([key, item]) => [key, rawOf(item, depth + 1)]));
  return rememberTypes(raw, typesOf(value, depth) as Map<string, unknown>);
}

/** Returns the value in the form that a parsed file has, with its numbers and booleans marked. */
function typesOf(value: unknown, depth: number): unknown {
  if (typeof value === 'number' || typeof value === 'boolean') return new Literal(String(value), value);
  if (typeof value !== 'object' || value === null || depth >= MAX_JSON_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((item) => typesOf(item, depth + 1));
  return new Map(Object.entries(value).map(([key, item]) => [key, typesOf(item, depth + 1)]));
}
