import { sql, type Sql } from '@sluice/storage';
import type { QueryRunner } from './query-runner';

/** Counts the rows of a query, which is given from its `from` onwards. */
export async function countRows(runner: QueryRunner, from: Sql): Promise<number> {
  return (await runner.rows<{ count: number }>(sql`select count(*) as count ${from}`))[0]?.count ?? 0;
}
