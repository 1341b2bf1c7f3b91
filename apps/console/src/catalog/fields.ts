/** The fields of a stored provider or model, as the config file would have them. */
export type Fields = Readonly<Record<string, unknown>>;

/** What the admin API shows in place of a credential. Sending it back keeps the stored value. */
export const REDACTED = '[redacted]';

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function textOf(value: unknown): string {
  return value == null ? '' : typeof value === 'string' ? value : JSON.stringify(value);
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
}

/** Returns the body of a PATCH: the fields that differ, with null for each one that was removed. */
export function patchOf(before: Fields, after: Fields): Fields {
  const names = Object.keys({ ...before, ...after }).filter((name) => !isSame(before[name], after[name]));
  return Object.fromEntries(names.map((name) => [name, after[name] ?? null]));
}
