import { hash } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'libsql';

/** The secrets of the keys that `storeKeys` makes. */
export const STORED_KEY = 'sk-bench-stored-{turn}';

export function atTurn(text: string, turn: number): string {
  return text.replace('{turn}', `${turn}`.padStart(6, '0'));
}

/**
 * Replaces the one key of a stopped gateway with `count` that have its limits and budget. The admin API would
 * wait for the disk for each. Their ids are scattered, so that keys in turn are not neighbours in any index.
 */
export function storeKeys(dataFolder: string, count: number): void {
  const hashes = Array.from({ length: count }, (_, turn) => hash('sha256', atTurn(STORED_KEY, turn)));
  const database = new Sqlite(join(dataFolder, 'sluice.db'));
  database
    .prepare(
      `insert into keys (id, settings, hash, hint, created_at, revision)
      select 'key_' || substr(made.value, 1, 20), json_set(settings, '$.name', 'bench-' || made.key), made.value,
        hint, created_at, revision + 1 + made.key
      from keys, json_each(?) as made`,
    )
    .run([JSON.stringify(hashes)]);
  database.exec(`delete from keys where revision = (select value from revision);
    update revision set value = (select max(revision) from keys); pragma wal_checkpoint(truncate)`);
  database.close();
}
