import { hash } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'libsql';

/** The template for the secrets of the keys that `storeKeys` creates. */
export const STORED_KEY = 'sk-bench-stored-{item}';

export function withItem(text: string, item: number): string {
  return text.replace('{item}', `${item}`.padStart(6, '0'));
}

/**
 * Replaces the only key of a stopped gateway with `count` keys that have the same limits and budget. The keys are
 * written directly because the admin API would sync to disk for each. Their ids are scattered, so that consecutive keys
 * are not neighbours in any index.
 */
export function storeKeys(dataFolder: string, count: number): void {
  const hashes = Array.from({ length: count }, (_, item) => hash('sha256', withItem(STORED_KEY, item)));
  const database = new Sqlite(join(dataFolder, 'sluice.db'));
  database
    .prepare(
      `insert into keys (id, settings, hash, hint, created_at, revision)
      select 'key_' || substr(hashes.value, 1, 20), json_set(settings, '$.name', 'bench-' || hashes.key), hashes.value,
        hint, created_at, revision + 1 + hashes.key
      from keys, json_each(?) as hashes`,
    )
    .run([JSON.stringify(hashes)]);
  database.exec(`delete from keys where revision = (select value from revision);
    update revision set value = (select max(revision) from keys); pragma wal_checkpoint(truncate)`);
  database.close();
}
