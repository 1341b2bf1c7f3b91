import type { Session } from '@sluice/storage';

/**
 * What a repository reads from: the database, a transaction's session or a read-only connection. The methods
 * that write are static and take a session, because they must run inside the transaction of an account change.
 */
export type QueryRunner = Pick<Session, 'kind' | 'rows'>;

/** The largest number of values in one `in (...)` list. */
const BATCH_SIZE = 1000;

/** Runs `read` on the distinct values, one batch at a time, and returns all the rows. */
export async function readInBatches<Row>(
  values: readonly string[],
  read: (batch: readonly string[]) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const left = [...new Set(values)]; left.length > 0;)
    for (const row of await read(left.splice(0, BATCH_SIZE))) rows.push(row);
  return rows;
}
