import type { Insert } from './driver';
import type { SqlValue } from '../sql';

/** A statement, and the values for each time that it is run. */
export interface Batch {
  readonly text: string;
  readonly runs: readonly (readonly SqlValue[])[];
}

/**
 * The numbers of rows that one statement may insert. Using a few fixed sizes means that few statements are prepared.
 */
const SIZES = [100, 10, 1] as const;

/**
 * Passing a value to the thread and binding it costs more than storing it. So in a large insert, a column that is
 * the same in every row is bound once for each statement.
 */
export function toBatches({ table, columns, then, rows }: Insert): Batch[] {
  const [first = []] = rows;
  const all = columns.map((_name, i) => i);
  const batches: Batch[] = [];
  let done = 0;
  for (const size of SIZES) {
    if (done + size > rows.length) continue;
    const same = size === SIZES[0] ? all.filter((i) => i > 0 && rows.every((row) => row[i] === first[i])) : [];
    const own = all.filter((i) => !same.includes(i));
    const runs: SqlValue[][] = [];
    for (; done + size <= rows.length; done += size) {
      const values = same.map((i) => first[i] as SqlValue);
      for (const row of rows.slice(done, done + size)) for (const i of own) values.push(row[i] as SqlValue);
      runs.push(values);
    }
    const names = [...same, ...own].map((i) => columns[i]).join(',');
    const one = `(${own.map(() => '?').join(',')})`;
    const tuples = `values ${one}${`,${one}`.repeat(size - 1)}`;
    // Without a `where`, SQLite would read `on conflict` as part of a join.
    const source = same.length === 0 ? tuples : `select ${'?,'.repeat(same.length)} * from (${tuples}) where true`;
    batches.push({ text: `insert into ${table} as old (${names}) ${source} ${then}`, runs });
  }
  return batches;
}
