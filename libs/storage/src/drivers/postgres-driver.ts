import { readPostgresUrl, type PostgresAddress, type PostgresConfig } from '@sluice/config';
import type { QueryResult } from 'pg';
import { GRACE_MS, withDeadline } from '../deadline';
import { DriverError, type Connection, type Driver, type Insert, type Lane, type Result } from './driver';
import { chooseSchema } from './postgres/choose-schema';
import { connect } from './postgres/connect';
import { toDriverError } from './postgres/faults';
import { toStatement } from './postgres/inserts';
import { PostgresPool, type Checkout } from './postgres/pool';
import type { SqlValue } from '../sql';

export { chooseSchema, connect };

/** After a failover, a connection can still lead to the old primary, and only a new connection finds the new one. */
const READ_ONLY = '25006';

export class PostgresDriver implements Driver {
  readonly kind = 'postgres';
  schema: string | undefined = undefined;
  private readonly address: PostgresAddress;
  private readonly pool: PostgresPool;

  constructor(
    private readonly config: PostgresConfig,
    private readonly timeoutMs: number,
  ) {
    const address = readPostgresUrl(config.url.reveal(), process.env);
    // If there are several hosts, only the one that accepts writes is usable.
    const needsChoice = address.hosts.length > 1 && address.serverKind === 'any';
    this.address = needsChoice ? { ...address, serverKind: 'read-write' } : address;
    this.pool = new PostgresPool(this.address, { timeoutMs, ca: config.ca });
  }

  async connect(lane: Lane): Promise<Connection> {
    const checkout = await this.pool.checkOut(lane);
    try {
      this.schema ??= await withDeadline(chooseSchema(checkout.client, this.config), this.timeoutMs);
    } catch (error) {
      checkout.release(false);
      throw toDriverError(error);
    }
    return new PostgresConnection(checkout, this.address, this.schema, lane);
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}

/**
 * Sets nothing that outlasts a transaction, since a pooler such as PgBouncer gives the server's session to another
 * application after each one.
 */
class PostgresConnection implements Connection {
  /** True once the connection must not be reused. After an abandoned statement, for example, its state is unknown. */
  private isLost = false;
  private isInTransaction = false;

  constructor(
    private readonly checkout: Checkout,
    private readonly address: PostgresAddress,
    private readonly schema: string,
    private readonly lane: Lane,
  ) {}

  async begin(timeoutMs: number): Promise<void> {
    this.isInTransaction = true;
    await this.query(this.beginStatement(timeoutMs), [], timeoutMs);
  }

  async query(text: string, values: readonly SqlValue[], timeoutMs: number): Promise<Result> {
    if (this.isLost) throw new DriverError('outage', 'the connection was given up');
    let count = 0;
    const numbered = text.replaceAll('sluice.', `"${this.schema}".`).replace(/\?/g, () => `$${++count}`);
    try {
      const { rows, rowCount } = await withDeadline(this.send(numbered, values, timeoutMs), timeoutMs, GRACE_MS);
      return { rows, changes: rowCount ?? 0 };
    } catch (thrown) {
      const error = toDriverError(thrown);
      this.isLost ||= error.fault === 'outage' || (thrown as NodeJS.ErrnoException).code === READ_ONLY;
      throw error;
    }
  }

  /** Runs one statement, whose parts run in the same order on every replica. */
  insertAll(inserts: readonly Insert[], timeoutMs: number): Promise<unknown> {
    const parts = inserts.map(toStatement);
    const text = `with ${parts.map((part, i) => `p${i} as (${part.text})`).join(',')} select 1`;
    return this.query(
      text,
      parts.flatMap(({ values }) => values),
      timeoutMs,
    );
  }

  release(): void {
    this.checkout.release(!this.isLost && this.checkout.client.getTransactionStatus() === 'I');
  }

  /**
   * A single statement gets a transaction too, in the same round trip, so that the server enforces its deadline. A
   * statement that waits for a lock does not notice that its client has gone, so each retry would otherwise add a
   * connection.
   */
  private async send(text: string, values: readonly SqlValue[], timeoutMs: number): Promise<QueryResult> {
    const { client } = this.checkout;
    if (this.isInTransaction) return client.query(text, values as SqlValue[]);
    const { stream } = client.connection;
    stream.cork();
    const replies = [
      client.query(this.beginStatement(timeoutMs)),
      client.query(text, values as SqlValue[]),
      client.query('commit'),
    ] as const;
    stream.uncork();
    // After a failure the commit rolls back, and the connection is free only when it has.
    await Promise.allSettled(replies);
    return (await Promise.all(replies))[1];
  }

  /** Returns the SQL that begins a transaction. The idle timeout keeps a frozen replica from holding its locks. */
  private beginStatement(timeoutMs: number): string {
    const { statementTimeout = Infinity, idleInTransactionTimeout = Infinity, lockTimeout } = this.address;
    return [
      `begin isolation level ${this.lane === 'reports' ? 'repeatable read, read only' : 'read committed'}`,
      `set local statement_timeout = ${Math.min(timeoutMs, statementTimeout)}`,
      `set local idle_in_transaction_session_timeout = ${Math.min(timeoutMs, idleInTransactionTimeout)}`,
      ...(this.isInTransaction ? ['set local jit = off'] : []),
      ...(lockTimeout === undefined ? [] : [`set local lock_timeout = ${lockTimeout}`]),
    ].join('; ');
  }
}
