import { setTimeout as sleep } from 'node:timers/promises';
import { Sql, sql, type Database } from '@sluice/storage';

const BATCH = 1000;
const PAUSE_MS = 20;

/** Deletes the matching rows in small batches, so that other writes are not held up. `key` is the primary key. */
export async function deleteInBatches(database: Database, name: string, key: string, where: Sql): Promise<void> {
  const [table, columns] = [new Sql(name), new Sql(key)];
  const query = sql`delete from ${table} where (${columns}) in (select ${columns} from ${table} where ${where} limit ${BATCH})`;
  while ((await database.use((session) => session.run(query))) === BATCH) await sleep(PAUSE_MS);
}
