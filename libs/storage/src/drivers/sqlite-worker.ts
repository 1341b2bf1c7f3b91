import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import Sqlite from 'libsql';
import type { Result } from './driver';
import type { SqlValue } from '../sql';
import type { Batch } from './sqlite-inserts';

export interface Setup {
  readonly file: string;
  /** How long a statement waits for another process's lock. */
  readonly busyTimeoutMs: number;
}

export type WorkerRequest =
  { readonly text: string; readonly values: readonly SqlValue[] } | { readonly batches: readonly Batch[] };
export type WorkerResponse = Result | { readonly error: string; readonly code: string | undefined };

/** Bounds the total text of the cached statements, since a prepared statement's memory grows with its text. */
const MAX_PREPARED_LENGTH = 100_000;

const port = parentPort as MessagePort;
const statements = new Map<string, { statement: Sqlite.Statement; returnsRows: boolean }>();
let preparedLength = 0;
let database: Sqlite.Database | undefined;

function open(): Sqlite.Database {
  const { file, busyTimeoutMs } = workerData as Setup;
  const opened = new Sqlite(file);
  // Commits are fully synchronous, since the journal's copy of a row is deleted once its commit returns.
  opened.exec(`pragma busy_timeout = ${busyTimeoutMs}; pragma journal_mode = wal; pragma synchronous = full;
    pragma journal_size_limit = 67108864; pragma temp_store = memory`);
  return opened;
}

function run(text: string, values: readonly SqlValue[] = []): Result {
  database ??= open();
  let prepared = statements.get(text);
  if (prepared === undefined) {
    if (preparedLength >= MAX_PREPARED_LENGTH) clearStatements();
    preparedLength += text.length;
    const statement = database.prepare(text.replaceAll('sluice.', ''));
    statements.set(text, (prepared = { statement, returnsRows: statement.columns().length > 0 }));
  }
  if (!prepared.returnsRows) return { rows: [], changes: prepared.statement.run(values).changes };
  const rows = prepared.statement.all(values);
  return { rows, changes: rows.length };
}

function clearStatements(): void {
  statements.clear();
  preparedLength = 0;
}

function insertAll(batches: readonly Batch[]): Result {
  let changes = 0;
  const isOwnTransaction = !database?.inTransaction;
  if (isOwnTransaction) run('begin immediate');
  try {
    for (const { text, runs } of batches) for (const values of runs) changes += run(text, values).changes;
    if (isOwnTransaction) run('commit');
    return { rows: [], changes };
  } catch (error) {
    if (isOwnTransaction && database?.inTransaction) run('rollback');
    throw error;
  }
}

port.on('message', (request: WorkerRequest | 'close') => {
  if (request === 'close') {
    clearStatements();
    database?.close();
    return port.close();
  }
  try {
    port.postMessage('batches' in request ? insertAll(request.batches) : run(request.text, request.values));
  } catch (thrown) {
    const { message, code } = thrown as NodeJS.ErrnoException;
    // A statement that has failed is not reset, and would fail again.
    clearStatements();
    port.postMessage({ error: message, code });
  }
});
