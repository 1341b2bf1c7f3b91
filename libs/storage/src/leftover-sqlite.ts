import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '@sluice/config';
import Sqlite from 'libsql';
import type { Database } from './database';
import { Sql } from './sql';

/** When a key or a team was last changed or a request last made, or zero. Every version of the schema can answer. */
const LAST_USE = `select coalesce(max(time), 0) as value from (
  select * from (select time from audit order by id desc limit 1) as changes
  union all select * from (select time from requests order by id desc limit 1) as requests) as latest`;

/** When the newest key that still works was created, or zero. Requests alone do not count, since a trial makes those. */
const NEWEST_KEY = 'select coalesce(max(created_at), 0) as value from sluice.keys where revoked_at is null';

/** Requests with the master key alone, such as a trial of the demo, leave nothing that a key or a budget depends on. */
const IS_POPULATED = `select exists (select 1 from keys where revoked_at is null)
  or exists (select 1 from teams where deleted_at is null)
  or exists (select 1 from usage where key_id <> 'master') as value`;

/**
 * Stops the start if `DATABASE_URL` would replace a populated `sluice.db`, and gives a warning for a file that is only
 * left over. A file is left over if PostgreSQL has a key that was created after the file's last use. That finding is noted in the
 * data folder, so that a later start does not depend on PostgreSQL being up.
 */
export async function checkLeftoverSqlite(dataDir: string, postgres: Database): Promise<string | undefined> {
  const [file, note] = [join(dataDir, 'sluice.db'), join(dataDir, 'sqlite-superseded')];
  const lastUse = existsSync(file) ? lastUseIfPopulated(file) : undefined;
  if (lastUse === undefined) return undefined;
  const warning = `${file} is not used, since DATABASE_URL is set. Move it out of the data folder when you no longer need it.`;
  if (existsSync(note) && readFileSync(note, 'utf8') === `${lastUse}`) return warning;
  const [row] = postgres.isUp ? await postgres.rows<{ value: number }>(new Sql(NEWEST_KEY)).catch(() => []) : [];
  if (row === undefined || row.value === 0 || row.value < lastUse) {
    const why = row ? 'that PostgreSQL does not have' : 'and PostgreSQL cannot be reached to see whether it has them';
    throw new ConfigError([
      `DATABASE_URL is set, but ${file} holds keys, teams or spend ${why}. Sluice does not copy them, so stored keys would get 401 and budgets would start again. ` +
        `To go on with the embedded database, unset DATABASE_URL. To use PostgreSQL without them, move sluice.db and any sluice.db-wal and sluice.db-shm out of ${dataDir}, and create the keys again or declare them in the config file.`,
    ]);
  }
  writeFileSync(note, `${lastUse}`);
  return warning;
}

function lastUseIfPopulated(file: string): number | undefined {
  let sqlite: Sqlite.Database | undefined;
  try {
    const opened = (sqlite = new Sqlite(file));
    const value = (query: string): number => (opened.prepare(query).get() as { value: number }).value;
    const isMigrated = value("select count(*) as value from sqlite_schema where name = 'migrations'") > 0;
    return isMigrated && value(IS_POPULATED) ? value(LAST_USE) : undefined;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'SQLITE_NOTADB') return undefined;
    throw new ConfigError([
      `DATABASE_URL is set, but ${file} may hold keys and cannot be read (${message}). If it is not needed, move it out of the data folder.`,
    ]);
  } finally {
    sqlite?.close();
  }
}
