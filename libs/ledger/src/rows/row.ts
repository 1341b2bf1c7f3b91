import { storableText, type RequestDetails } from '@sluice/core';
import { FIELDS, type Field } from './fields';
import type { Line } from './line-values';

type Fields = typeof FIELDS;

type Columns<Storage> = {
  readonly [
    Name in keyof Fields as Fields[Name]['storage'] extends Storage
      ? Fields[Name] extends { storedAs: infer Column extends string }
        ? Column
        : Name
      : never
  ]: ReturnType<Fields[Name]['read']>;
};

/** A request's row in the database. Most rows have no `details` and no sparse columns, and are stored without them. */
export type LedgerRow = Columns<'column'> & Partial<Columns<'sparse column'>> & { readonly details?: string | null };

/** A request as the admin API and the export show it. */
export type LedgerEntry = { [Name in keyof Fields]: ReturnType<NonNullable<Fields[Name]['show']>> };

const ALL = Object.entries<Field>(FIELDS).map(([name, { storage, storedAs = name, read, show }]) => ({
  name,
  storage,
  storedAs,
  read,
  show,
}));
const COLUMNS = ALL.filter(({ storage }) => storage === 'column');
const OPTIONAL = ALL.filter(({ storage }) => storage !== 'column');

// Copying an object that already has every key keeps a fast V8 shape. Adding keys one by one would not.
const BLANK_ROW = blank(COLUMNS.map(({ storedAs }) => storedAs));
const BLANK_FULL_ROW = blank([
  ...ALL.filter(({ storage }) => storage !== 'details').map(({ storedAs }) => storedAs),
  'details',
]);
const BLANK_ENTRY = blank(Object.keys(FIELDS));

/** The order in which released versions store the keys of `details`. Any other key follows these. */
const BLANK_DETAILS = Object.fromEntries<unknown>(
  'cache_similarity saved_tokens guardrails units service_tier unpriced_items usage_unmeasured parent_id object skipped token_cap'
    .split(' ')
    .map((key) => [key, undefined]),
);

/**
 * Keeps the last parsed line alive. V8 otherwise forgets the lines' shape in each full collection, and then compiles every
 * field's reader again.
 */
const shapeKeeper: { line?: Line } = {};

/** Converts a line of the journal to a row. Throws if the line is malformed. */
export function toRow(source: string): LedgerRow {
  const line = (source.includes('\\u') ? JSON.parse(source, storable) : JSON.parse(source)) as Line;
  shapeKeeper.line = line;
  const isFull = hasDetails(line, source);
  const row = isFull ? { ...BLANK_FULL_ROW } : { ...BLANK_ROW };
  for (const { storedAs, read } of COLUMNS) {
    const value = read(line, source);
    if (value !== null) row[storedAs] = value;
  }
  if (isFull) {
    const details = { ...BLANK_DETAILS };
    for (const { storage, storedAs, read } of OPTIONAL)
      (storage === 'details' ? details : row)[storedAs] = read(line, source);
    const json = JSON.stringify(details);
    row.details = json === '{}' ? null : json;
  }
  return row as LedgerRow;
}

/** Returns only the fields in the table, so a column that a later release adds is not shown by this one. */
export function toEntry(row: LedgerRow): LedgerEntry {
  const details = detailsOf(row);
  const entry = { ...BLANK_ENTRY };
  for (const { name, storage, storedAs, show } of ALL) {
    const stored = ((storage === 'details' ? details : row) as Line)[storedAs];
    entry[name] = show === undefined ? stored : show(stored);
  }
  return entry as LedgerEntry;
}

export function detailsOf({ details }: LedgerRow): RequestDetails {
  return details ? (JSON.parse(details) as RequestDetails) : {};
}

function blank(keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, null]));
}

function hasDetails(line: Line, source: string): boolean {
  for (const { read } of OPTIONAL) if ((read(line, source) ?? null) !== null) return true;
  return false;
}

function storable(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? storableText(value) : value;
}
