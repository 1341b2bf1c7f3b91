import type { SqlValue } from '../sql';

export type DatabaseKind = 'sqlite' | 'postgres';

/** Reports have connections of their own, so that a slow one holds up neither keys nor the ledger. */
export type Lane = 'main' | 'reports';

export interface Result {
  readonly rows: unknown[];
  /** The number of rows that the statement wrote. */
  readonly changes: number;
}

/** Rows for one table. */
export interface Insert {
  readonly table: string;
  readonly columns: readonly string[];
  /** The clause after the values, such as `on conflict do nothing`. The existing row has the alias `old`. */
  readonly then: string;
  readonly rows: readonly (readonly SqlValue[])[];
}

/** A connection that is checked out exclusively. Its methods reject with a `DriverError` when the database fails. */
export interface Connection {
  /** Opens a transaction, which lasts until the connection is released. */
  begin(timeoutMs: number): Promise<void>;
  query(text: string, values: readonly SqlValue[], timeoutMs: number): Promise<Result>;
  /**
   * Inserts all the rows or none, in one round trip, so that a busy event loop does not slow the insert. No reference
   * to the rows is kept.
   */
  insertAll(inserts: readonly Insert[], timeoutMs: number): Promise<unknown>;
  release(): void;
}

export interface Driver {
  readonly kind: DatabaseKind;
  /** PostgreSQL's schema for Sluice's tables, which is known from the first connection on. */
  readonly schema: string | undefined;
  connect(lane: Lane, timeoutMs: number): Promise<Connection>;
  close(): Promise<void>;
}

/**
 * - `data`: the values were rejected, and would be rejected again.
 * - `setup`: the database is reachable, but will not work until an operator acts.
 * - `slow`: this statement timed out, and others may not.
 * - `statement`: the statement itself is wrong, and others work.
 * - `outage`: anything else.
 */
export type Fault = 'data' | 'setup' | 'slow' | 'statement' | 'outage';

/** A failure of the database, as opposed to an error in the code that uses it. */
export class DriverError extends Error {
  constructor(
    readonly fault: Fault,
    message: string,
  ) {
    super(message);
  }
}
