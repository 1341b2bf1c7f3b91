import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '@sluice/config';
import type { Database } from './database';
import { lastUseIfPopulated, newestKeyTime, wasMovedAt } from './leftover-sqlite.repository';

/**
 * Stops the start if `DATABASE_URL` would replace a populated `sluice.db`, and returns a warning for a file that is only
 * left over. A file is left over if `sluice migrate` has copied it, or if PostgreSQL has a key that was created after
 * the file's last use. That finding is recorded in the data folder, so that a later start does not depend on PostgreSQL
 * being up.
 */
export async function checkLeftoverSqlite(dataDir: string, postgres: Database): Promise<string | undefined> {
  const [file, marker] = [join(dataDir, 'sluice.db'), join(dataDir, 'sqlite-superseded')];
  const lastUse = existsSync(file) ? lastUseIfPopulated(file) : undefined;
  if (lastUse === undefined) return undefined;
  const warning = `${file} is not used, since DATABASE_URL is set. Move it out of the data folder when you no longer need it.`;
  if (existsSync(marker) && readFileSync(marker, 'utf8') === `${lastUse}`) return warning;
  const newestKey = await newestKeyTime(postgres);
  if ((!newestKey || newestKey < lastUse) && !(await wasMovedAt(postgres, lastUse))) {
    const why =
      newestKey === undefined
        ? 'and PostgreSQL cannot be reached to see whether it has them'
        : 'that PostgreSQL does not have';
    throw new ConfigError([
      `DATABASE_URL is set, but ${file} holds keys, teams, models or spend ${why}. Stored keys would get 401, and budgets would start again. To copy them, run: sluice migrate. ` +
        `To go on with the embedded database, unset DATABASE_URL. To use PostgreSQL without them, move sluice.db and any sluice.db-wal and sluice.db-shm out of ${dataDir}, and create the keys again or declare them in the config file.`,
    ]);
  }
  writeFileSync(marker, `${lastUse}`);
  return warning;
}
