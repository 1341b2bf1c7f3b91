/** A column of the target. `type` is PostgreSQL's short name for its type. */
export interface Column {
  readonly name: string;
  readonly type: string;
  readonly kind: 'integer' | 'float' | 'text' | 'bytes';
}

export interface Table {
  readonly name: string;
  readonly columns: readonly Column[];
}

/** A floating-point value is a number. Every other value is text, so that no integer loses a digit, and bytes are hex. */
export type Value = string | number | null;

/** A reason for which the move cannot go on, in words for the operator. */
export class MoveError extends Error {}

export const KINDS: Readonly<Record<string, Column['kind'] | undefined>> = {
  int2: 'integer',
  int4: 'integer',
  int8: 'integer',
  float8: 'float',
  text: 'text',
  varchar: 'text',
  bytea: 'bytes',
};

export const REPLACED = 'had a NUL or invalid Unicode, which became U+FFFD';
const ROUNDED = 'had a fraction in a column of whole numbers, which was rounded';

/** SQLite accepts any value in any column. This returns what PostgreSQL can hold, and calls `note` if that differs. */
export function convert(value: Value, { name, kind }: Column, note: (change: string) => void): Value {
  if (value === null || kind === 'bytes') return value;
  if (kind === 'float') {
    if (typeof value === 'number') return value;
    throw new MoveError(`its column ${name} holds a value that is not a number`);
  }
  const text = value as string;
  if (kind === 'text') {
    if (!text.includes('\0')) return text;
    note(REPLACED);
    return text.replaceAll('\0', '\uFFFD');
  }
  if (/^-?\d+$/.test(text)) return text;
  if (!/^-?\d+\.\d+(?:e-\d+)?$/.test(text))
    throw new MoveError(`its column ${name} holds a value that is not a 64-bit integer`);
  note(ROUNDED);
  return `${Math.round(Number(text))}`;
}

export function quoted(identifier: string): string {
  return `"${identifier.replaceAll('"', '""')}"`;
}
