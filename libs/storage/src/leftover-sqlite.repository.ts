import { ConfigError } from '@sluice/config';
import Sqlite from 'libsql';
import type { Database } from './database';
import { Sql, sql } from './sql';

/** The time of the last request or the last change to a key or team, or zero. This works on every schema version. */
export const LAST_USE = `select coalesce(max(time), 0) as value from (
  select * from (select time from audit order by id desc limit 1) as changes
  union all select * from (select time from requests order by id desc limit 1) as requests) as latest`;

/** Only keys show that a database is in real use, because a trial of the gateway also records requests. */
const NEWEST_KEY = 'select coalesce(max(created_at), 0) as value from sluice.keys where revoked_at is null';

/** Requests with the master key alone, such as a trial of the demo, leave nothing that a key or a budget depends on. */
const IS_POPULATED = `select exists (select 1 from keys where revoked_at is null)
  or exists (select 1 from teams where deleted_at is null)
  or exists (select 1 from usage where key_id <> 'master') as value`;

const HAS_STORED_CATALOG = 'select exists (select 1 from catalog_entries where replaced_in is null) as value';

/** Returns the time at which PostgreSQL's newest working key was created, zero for no key, or `undefined` in an outage. */
export async function newestKeyTime(postgres: Database): Promise<number | undefined> {
  const [row] = postgres.isUp ? await postgres.rows<{ value: number }>(new Sql(NEWEST_KEY)).catch(() => []) : [];
  return row?.value;
}

/** True if `sluice migrate` copied an SQLite file with this last use. The table does not exist before a move. */
export async function wasMovedAt(postgres: Database, lastUse: number): Promise<boolean> {
  if (!postgres.isUp) return false;
  const table = sql`select 1 from pg_tables where schemaname = ${postgres.schema ?? ''} and tablename = 'sqlite_move'`;
  const receipt = sql`select 1 from sluice.sqlite_move where ${lastUse} in (last_use, last_use_with_journal)`;
  const finds = async (query: Sql): Promise<boolean> => (await postgres.rows(query).catch(() => [])).length > 0;
  return (await finds(table)) && finds(receipt);
}

/** Returns the time of an SQLite file's last use, or `undefined` if it holds no keys, teams, models or spend. */
export function lastUseIfPopulated(file: string): number | undefined {
  let sqlite: Sqlite.Database | undefined;
  try {
    const opened = (sqlite = new Sqlite(file));
    const value = (query: string): number => (opened.prepare(query).get() as { value: number }).value;
    const has = (table: string): number => value(`select count(*) as value from sqlite_schema where name = '${table}'`);
    const isPopulated =
      (has('migrations') && value(IS_POPULATED)) || (has('catalog_entries') && value(HAS_STORED_CATALOG));
    return isPopulated ? value(LAST_USE) : undefined;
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
