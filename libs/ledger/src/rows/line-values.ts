/** A parsed line of the journal. Nothing in it is trusted, since one damaged line must not block the others. */
export type Line = Readonly<Record<string, unknown>>;

// Each reader returns null for an absent value, and throws for a value of the wrong type.

export function text(value: unknown): string | null {
  return typeof value === 'string' ? value : absent(value);
}

export function number(value: unknown): number | null {
  return Number.isFinite(value) ? (value as number) : absent(value);
}

export function count(value: unknown): number | null {
  return Number.isSafeInteger(value) ? (value as number) : absent(value);
}

export function list(value: unknown): unknown[] | null {
  return Array.isArray(value) ? value : absent(value);
}

export function required<T>(value: T | null): T {
  return value ?? malformed();
}

function absent(value: unknown): null {
  return value === undefined || value === null ? null : malformed();
}

function malformed(): never {
  throw new Error('A field is missing, or of the wrong type.');
}
