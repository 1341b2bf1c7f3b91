import { DriverError } from '../drivers/driver';
import type { Migration } from './migrations';
import type { Session } from '../session';
import { Sql, sql } from '../sql';

/** An arbitrary number, which every replica locks while it migrates. */
const ADVISORY_LOCK = 0x736c75696365;

/** The version of the row that `sluice migrate` keeps in `migrations` until its copy is complete. */
export const UNFINISHED_MOVE = 0;

/** Applies the missing migrations inside the session's transaction. Replicas that start together run one at a time. */
export async function migrate(session: Session, migrations: readonly Migration[], schema: string): Promise<void> {
  if (session.kind === 'postgres') {
    await requireUtf8(session);
    await prepareSchema(session, schema);
  }
  const applied = (await hasTable(session, schema))
    ? await session.rows<{ version: number; needs: number }>(sql`select version, needs from sluice.migrations`)
    : [];
  if (applied.some((row) => row.version === UNFINISHED_MOVE)) {
    throw new DriverError(
      'setup',
      `a move from SQLite into it has not finished. Wait for sluice migrate, or run it again. To give the move up, drop the schema "${schema}"`,
    );
  }
  const version = Math.max(0, ...applied.map((row) => row.version));
  const needs = Math.max(0, ...applied.map((row) => row.needs));
  if (needs > migrations.length) {
    throw new DriverError(
      'setup',
      `its schema is version ${version}, from a newer release of Sluice. It needs one that knows version ${needs}, and this one knows ${migrations.length}. Upgrade, or restore a backup`,
    );
  }
  for (const [i, migration] of migrations.entries()) {
    if (i < version) continue;
    for (const step of migration.statements(session.kind))
      await (typeof step === 'string' ? session.run(new Sql(step)) : step(session));
    await session.run(sql`insert into sluice.migrations values (${i + 1}, ${migration.needs}, ${Date.now()})`);
  }
}

/** In any other encoding, a name or an error in the wrong script would keep a request out of the ledger. */
async function requireUtf8(session: Session): Promise<void> {
  const [row] = await session.rows<{ name: string }>(sql`select current_setting('server_encoding') as name`);
  if (row?.name === 'UTF8') return;
  throw new DriverError(
    'setup',
    `the database's encoding is ${row?.name}, and Sluice needs UTF-8. Use one made with: create database NAME encoding 'UTF8' locale 'C' template template0`,
  );
}

/** Checks for the schema before creating it, so that a user who was given a schema needs no right to create one. */
async function prepareSchema(session: Session, schema: string): Promise<void> {
  await session.rows(sql`select pg_advisory_xact_lock(${ADVISORY_LOCK})`);
  const found = await session.rows(sql`select 1 from pg_namespace where nspname = ${schema}`);
  if (found.length === 0) await session.run(new Sql(`create schema "${schema}"`));
}

async function hasTable(session: Session, schema: string): Promise<boolean> {
  const query =
    session.kind === 'postgres'
      ? sql`select 1 from pg_tables where schemaname = ${schema} and tablename = 'migrations'`
      : sql`select 1 from sqlite_schema where name = 'migrations'`;
  return (await session.rows(query)).length > 0;
}
