import type { Raw } from './section';

/** No section nests this deeply, so a deeper value is replaced by text that no section accepts there. */
const MAX_DEPTH = 10;

/** Converts parsed JSON to the form that sections are read from. */
export function rawOf(value: unknown, depth = 0): Raw {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string') return value;
  // Sections read plain decimals, and JavaScript writes a small number with an exponent.
  if (typeof value === 'number' && value !== 0 && Math.abs(value) < 1e-6) return value.toFixed(12);
  if (typeof value !== 'object') return JSON.stringify(value);
  if (depth >= MAX_DEPTH) return '(nested too deeply)';
  if (Array.isArray(value)) return value.map((item) => rawOf(item, depth + 1));
  return new Map(Object.entries(value).map(([key, item]) => [key, rawOf(item, depth + 1)]));
}
