import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError, type PostgresConfig, type Snapshot } from '@sluice/config';
import { lockDataFolder } from '../data-folder';
import { DatabaseError } from '../database';
import { DriverError } from '../drivers/driver';
import { PostgresDriver } from '../drivers/postgres-driver';
import { migrate } from '../migrations/migrate';
import { MIGRATIONS } from '../migrations/migrations';
import { Session } from '../session';
import { digestOf, isMoved, whyNotReplaceable } from './check-target';
import { copyTable, type Output } from './copy-table';
import { matchTables } from './match-tables';
import { TargetRepository } from './target.repository';
import type { Totals } from './totals';
import { MoveError, type Table } from './values';
import { makeWorkingCopy, type StoreJournals, type WorkingCopy } from './working-copy';

const STATEMENT_TIMEOUT_MS = 60 * 60_000;
const WORK_FOLDER = 'migrate.tmp';

export interface MoveOptions {
  readonly snapshot: Snapshot;
  readonly postgres: PostgresConfig;
  readonly storeJournals: StoreJournals;
  readonly output: Output;
}

/** Copies the embedded database to PostgreSQL, and returns the schema that has it. Rejects with a `ConfigError`. */
export async function moveToPostgres({ snapshot, postgres, storeJournals, output }: MoveOptions): Promise<string> {
  const { settings } = snapshot;
  const [file, workFolder] = [join(settings.dataDir, 'sluice.db'), join(settings.dataDir, WORK_FOLDER)];
  if (!existsSync(file))
    throw new ConfigError([`${file} does not exist. Run this where the gateway runs, or set SLUICE_DATA_DIR.`]);
  const whenInUse = `A gateway or another command is running on ${snapshot.settings.dataDir}, and what it writes would be left behind. Stop it, and run this again.`;
  const folder = lockDataFolder(snapshot, whenInUse);
  const driver = new PostgresDriver(postgres, settings.databaseTimeout);
  let copy: WorkingCopy | undefined;
  try {
    // A wrong URL is reported before the slow work starts.
    (await driver.connect('main')).release();
    output.print(`Reading ${file} and its journal.`);
    const made = (copy = await makeWorkingCopy(settings, workFolder, storeJournals));
    const tables = await inTransaction(driver, (target, session) => prepare(target, session, driver, made, output));
    if (tables === undefined) output.print('This database has already been moved, so nothing was copied.');
    else await inTransaction(driver, (target) => copyAll(target, tables, made, output));
    return driver.schema as string;
  } catch (error) {
    throw explain(error, file);
  } finally {
    copy?.source.close();
    rmSync(workFolder, { recursive: true, force: true });
    await driver.close();
    folder.onApplicationShutdown();
  }
}

/** Creates the tables, and marks the target so that no gateway starts on it. Returns nothing if no copy is needed. */
async function prepare(
  target: TargetRepository,
  session: Session,
  { schema }: PostgresDriver,
  copy: WorkingCopy,
  output: Output,
): Promise<Table[] | undefined> {
  const { source, identity, journalled } = copy;
  const wasInterrupted = await target.unmark();
  const receipt = await target.receipt();
  const wasMoved = !wasInterrupted && isMoved(receipt, identity);
  if (wasMoved && (journalled === 0 || identity.requests === receipt.requests)) return undefined;
  await migrate(session, MIGRATIONS, schema as string);
  const tables = matchTables(source.tables(), await target.columns());
  const refusal = await whyNotReplaceable(target, tables, copy);
  if (refusal !== undefined && wasMoved) {
    output.warn(
      'The journal has requests from after the move. To store them, start a gateway on this folder with DATABASE_URL.',
    );
    return undefined;
  }
  if (refusal !== undefined) throw refusal;
  await target.mark();
  await target.commit();
  return tables;
}

/** One transaction copies, verifies and removes the mark, so an interruption leaves none of the rows. */
async function copyAll(
  target: TargetRepository,
  tables: readonly Table[],
  copy: WorkingCopy,
  output: Output,
): Promise<void> {
  const { source, identity } = copy;
  await target.lock(tables);
  // Something may have been written between the two transactions.
  const refusal = await whyNotReplaceable(target, tables, copy);
  if (refusal !== undefined) {
    await target.unmark();
    await target.commit();
    throw refusal;
  }
  await target.empty(tables);
  const totals = new Map<string, Totals>();
  for (const table of tables) totals.set(table.name, await copyTable(table, source, target, output));
  for (const column of await target.columns())
    if (column.sequence !== null && totals.has(column.table)) await target.advanceSequence(column);
  await target.analyze(tables);
  await target.saveReceipt({ ...identity, digest: digestOf(totals) });
  await target.unmark();
  await target.commit();
  for (const name of source.tables().keys())
    if (name !== 'migrations' && !totals.has(name))
      output.warn(`The table ${name} was not copied, because Sluice has no such table in PostgreSQL.`);
  output.print(`The counts, sums and checksums of all ${tables.length} tables are equal.`);
}

/** Whatever `work` has not committed is rolled back, because a connection in a transaction is closed on release. */
async function inTransaction<T>(
  driver: PostgresDriver,
  work: (target: TargetRepository, session: Session) => Promise<T>,
): Promise<T> {
  const connection = await driver.connect('main');
  try {
    await connection.begin(STATEMENT_TIMEOUT_MS);
    const session = new Session('postgres', connection, STATEMENT_TIMEOUT_MS);
    const target = new TargetRepository(session, driver.schema as string);
    await target.takeTurn();
    return await work(target, session);
  } finally {
    connection.release();
  }
}

function explain(error: unknown, file: string): unknown {
  if (error instanceof MoveError) return new ConfigError([error.message]);
  if (error instanceof DriverError) return new ConfigError([`PostgreSQL: ${error.message}`]);
  if (error instanceof DatabaseError) return new ConfigError([`The working copy of ${file} failed: ${error.reason}`]);
  const { code, message } = error as NodeJS.ErrnoException;
  return code === undefined ? error : new ConfigError([`${file} cannot be copied: ${message}`]);
}
