import { Sql, type SqlValue } from '../../sql';
import type { Insert } from '../driver';

/** Matches an escape that JSON has and PostgreSQL's array syntax lacks. It can also match after an escaped backslash. */
const CONTROL_ESCAPE = /\\[^"\\]/;

/**
 * Passes each column as one array, or as one value if it is the same in every row. PostgreSQL reads arrays several times
 * faster than it reads the same rows as JSON.
 */
export function toStatement({ table, columns, then, rows }: Insert): Sql {
  const selected: string[] = [];
  const constants: SqlValue[] = [];
  const arrays: { type: string; text: string }[] = [];
  for (let i = 0; i < columns.length; i++) {
    const first = rows[0]?.[i] ?? null;
    // The first column is always an array, which sets the number of rows.
    if (i > 0 && rows.every((row) => row[i] === first)) {
      selected.push(first === null ? 'null' : `?::${typeOf([first])}`);
      if (first !== null) constants.push(first);
    } else {
      const values = rows.map((row) => row[i] ?? null);
      selected.push(`c${arrays.length}`);
      arrays.push({ type: typeOf(values), text: arrayText(values) });
    }
  }
  const source = `unnest(${arrays.map(({ type }) => `?::${type}[]`).join(',')}) as t(${arrays.map((_, i) => `c${i}`).join(',')})`;
  return new Sql(
    `insert into ${table} as old (${columns.join(',')}) select ${selected.join(',')} from ${source} ${then}`,
    [...constants, ...arrays.map(({ text }) => text)],
  );
}

/** The insert converts these types to the column's own. */
function typeOf(values: readonly SqlValue[]): string {
  if (values.some((value) => typeof value === 'string')) return 'text';
  return values.every((value) => value === null || Number.isSafeInteger(value)) ? 'bigint' : 'float8';
}

function arrayText(values: readonly SqlValue[]): string {
  const json = JSON.stringify(values);
  if (!CONTROL_ESCAPE.test(json)) return `{${json.slice(1, -1)}}`;
  const quoted = values.map((value) => (value === null ? 'null' : `"${`${value}`.replace(/["\\]/g, '\\$&')}"`));
  return `{${quoted.join(',')}}`;
}
