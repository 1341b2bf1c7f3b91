import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, type OnApplicationShutdown } from '@nestjs/common';
import { ConfigError, type StartupConfig } from '@sluice/config';
import { GatewayError, Throttle } from '@sluice/core';
import { DriverError, type Connection, type DatabaseKind, type Driver, type Fault, type Lane } from './drivers/driver';
import { loadPostgres } from './load-postgres';
import { migrate } from './migrations/migrate';
import { MIGRATIONS, type Migration } from './migrations/migrations';
import { Session } from './session';
import { Sql } from './sql';
import { SqliteDriver } from './drivers/sqlite-driver';

const REPORT_TIMEOUT_MS = 60_000;
const MAX_REPORTS = 32;
const MIGRATION_TIMEOUT_MS = 10 * 60_000;
const WARN_EVERY_MS = 10_000;
const CLOSE_MS = 500;

const logger = new Logger('storage');

/** The database failed. A client sees a 503, and only the log has the `reason`. */
export class DatabaseError extends GatewayError {
  constructor(
    readonly fault: Fault,
    readonly reason: string,
  ) {
    const what = fault === 'slow' ? 'took too long' : 'is unavailable';
    const message = `The gateway's database ${what}. Try again shortly.`;
    super({ kind: 'gateway', status: 503, code: 'store_unavailable', message, retryAfterMs: 1000 });
  }
}

type Work<T> = (session: Session) => Promise<T>;

/** SQLite in the data folder, or PostgreSQL. Its methods reject with a `DatabaseError`, or with what `work` threw. */
export class Database implements OnApplicationShutdown {
  readonly kind: DatabaseKind;
  /** False if the last call found the database unavailable. Code that would make a request wait checks this first. */
  isUp = false;
  /** Warnings that are logged as soon as the logger is ready. */
  readonly warningsAtStart: string[] = [];
  private migrated: Promise<void> | undefined = undefined;
  private reports = 0;
  private readonly warnings = new Throttle(WARN_EVERY_MS);
  private isClosing = false;
  private warned = false;
  private failureAtStart: DatabaseError | undefined = undefined;

  private constructor(
    private readonly driver: Driver,
    private readonly timeoutMs: number,
    private readonly migrations: readonly Migration[],
  ) {
    this.kind = driver.kind;
  }

  /** Opens and migrates the database. A misconfigured database fails start-up, but an unreachable one does not. */
  static async open(
    { postgres, settings }: Pick<StartupConfig, 'postgres' | 'settings'>,
    migrations = MIGRATIONS,
  ): Promise<Database> {
    const file = join(settings.dataDir, 'sluice.db');
    const driver = postgres
      ? new (await loadPostgres()).PostgresDriver(postgres, settings.databaseTimeout)
      : new SqliteDriver(file, settings.databaseTimeout);
    const database = new Database(driver, settings.databaseTimeout, migrations);
    try {
      await database.migrateOnce();
      database.isUp = true;
    } catch (thrown) {
      const failure = (database.failureAtStart = thrown instanceof DriverError ? describe(thrown) : undefined);
      if (failure?.fault === 'outage' || failure?.fault === 'slow') return database;
      await database.onApplicationShutdown();
      throw failure ? new ConfigError([`${postgres ? 'DATABASE_URL' : file}: ${failure.reason}`]) : thrown;
    }
    return database;
  }

  /** The PostgreSQL schema of Sluice's tables, which is unknown until the server has been reached. */
  get schema(): string | undefined {
    return this.driver.schema;
  }

  /** Nest's logger is not ready until the application is. */
  onModuleInit(): void {
    for (const warning of this.warningsAtStart) logger.warn(warning);
    if (this.failureAtStart !== undefined) this.recordFailure(this.failureAtStart);
  }

  /** Runs statements outside a transaction. */
  use<T>(work: Work<T>): Promise<T> {
    return this.guarded(() => this.connected('main', this.timeoutMs, work));
  }

  rows<Row>(query: Sql): Promise<Row[]> {
    return this.use((session) => session.rows<Row>(query));
  }

  transaction<T>(work: Work<T>): Promise<T> {
    return this.guarded(() => this.inTransaction('main', this.timeoutMs, work));
  }

  /** Runs reads that may be slow. All of them see the same snapshot of the database. */
  async report<T>(work: Work<T>): Promise<T> {
    if (!this.isUp) throw new DatabaseError('outage', 'it is down');
    if (this.reports >= MAX_REPORTS) {
      const message = `The gateway is at its limit of ${MAX_REPORTS} reports at once. Try again shortly.`;
      throw new GatewayError({ kind: 'gateway', status: 503, code: 'overloaded', message, retryAfterMs: 1000 });
    }
    this.reports++;
    try {
      return await this.inTransaction('reports', REPORT_TIMEOUT_MS, work);
    } catch (thrown) {
      if (!(thrown instanceof DriverError)) throw thrown;
      // The report may only have waited behind other reports, so its failure does not mark the database as down.
      const failure = describe(thrown);
      logger.warn(`A report failed (${failure.reason}).`);
      throw failure;
    } finally {
      this.reports--;
    }
  }

  async onApplicationShutdown(): Promise<void> {
    this.isClosing = true;
    await Promise.race([this.driver.close(), sleep(CLOSE_MS, undefined, { ref: false })]);
  }

  private migrateOnce(): Promise<void> {
    // Probe with the usual deadline first, so that a server which accepts connections but never responds fails quickly.
    this.migrated ??= this.connected('main', this.timeoutMs, (session) => session.rows(new Sql('select 1')))
      .then(() =>
        this.inTransaction('main', MIGRATION_TIMEOUT_MS, (session) =>
          migrate(session, this.migrations, this.schema ?? ''),
        ),
      )
      .catch((error: unknown) => {
        this.migrated = undefined;
        throw error;
      });
    return this.migrated;
  }

  private async guarded<T>(run: () => Promise<T>): Promise<T> {
    let isMigrated = false;
    try {
      await this.migrateOnce();
      isMigrated = true;
      const result = await run();
      if (this.warned) logger.log('The database is back.');
      this.warned = false;
      this.isUp = true;
      return result;
    } catch (thrown) {
      // Any other error was thrown by the calling code, and does not reflect the database's health.
      if (!(thrown instanceof DriverError)) throw thrown;
      // A failed migration must not be mistaken for a rejection of the calling code's data.
      const failure = isMigrated || thrown.fault === 'outage' ? describe(thrown) : describe(thrown, 'setup');
      if (failure.fault !== 'data') this.recordFailure(failure);
      throw failure;
    }
  }

  private async connected<T>(
    lane: Lane,
    timeoutMs: number,
    work: (session: Session, connection: Connection) => Promise<T>,
  ): Promise<T> {
    const connection = await this.driver.connect(lane, timeoutMs);
    try {
      return await work(new Session(this.kind, connection, timeoutMs), connection);
    } finally {
      connection.release();
    }
  }

  private inTransaction<T>(lane: Lane, timeoutMs: number, work: Work<T>): Promise<T> {
    return this.connected(lane, timeoutMs, async (session, connection) => {
      try {
        await connection.begin(timeoutMs);
        const result = await work(session);
        await session.run(new Sql('commit'));
        return result;
      } catch (error) {
        await session.run(new Sql('rollback')).catch(() => undefined);
        throw error;
      }
    });
  }

  private recordFailure({ fault, reason }: DatabaseError): void {
    if (fault !== 'slow' && fault !== 'statement') this.isUp = false;
    if (this.isClosing || !this.warnings.allow()) return;
    if (fault === 'statement') return logger.error(`The database refused a statement (${reason}).`);
    this.warned = true;
    logger.warn(`The database is unavailable (${reason}). Known keys still work, and the ledger waits in the journal.`);
  }
}

function describe(error: DriverError, fault = error.fault): DatabaseError {
  return new DatabaseError(fault, error.message.slice(0, 300));
}
