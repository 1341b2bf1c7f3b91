import { Injectable } from '@nestjs/common';
import { Outbox, S3Export } from '@sluice/exports';
import { Database, DatabaseError, type Insert, type Session } from '@sluice/storage';
import { addLatencyRollup } from './rollups/latency.repository';
import { Rollups } from './rollups/rollups';
import { addUsageRollups } from './rollups/rollups.repository';
import { insertServedModels } from './rollups/served-models.repository';
import { addSpendRollup } from './rollups/spend.repository';
import { WildcardModels } from './rollups/wildcard-models';
import { withUsersOfKeys } from './rows/leftover-users';
import { ProvisionalTeamIds } from './rows/provisional-team-ids';
import { findStoredIds, insertRequests } from './rows/requests.repository';
import { toEntry, type LedgerRow } from './rows/row';
import type { ReportedRow } from './rows/stored-row';

const BATCH = 1000;
/** A transaction takes no further rows once its rollups have this many keys, which bounds the time to build them. */
const MAX_ROLLUP_SIZE = 2500;

export interface Rejected {
  readonly row: LedgerRow;
  readonly reason: string;
}

/** Stores rows and their rollups in one transaction. A row that is given more than once is stored once. */
@Injectable()
export class LedgerWriter {
  /** Roughly the number of keys and customers whose rollups the last transaction wrote. */
  lastRollupSize = 0;
  private readonly wildcards = new WildcardModels();
  private readonly teamIds = new ProvisionalTeamIds();
  private readonly startedAt = Date.now();
  private readonly otherTables: ((rows: readonly LedgerRow[]) => Insert)[] = [];

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly s3: S3Export,
  ) {}

  /** Adds another library's insert to the transaction that stores the rows. Call it before the application starts. */
  alsoInsert(insertFor: (rows: readonly LedgerRow[]) => Insert): void {
    this.otherTables.push(insertFor);
  }

  /**
   * Stores the rows, and returns those that the database will never accept. If the promise rejects, any of the rows may
   * have been stored. `load` may be called twice, because keeping the rows in memory during the write would cost a full
   * garbage collection every few seconds.
   */
  async store(load: () => readonly LedgerRow[]): Promise<Rejected[]> {
    // The rows are nearly always new, so the first try does not look for duplicates.
    if ((await this.attempt((session) => this.insert(session, load()))) === undefined) return [];
    const rejected: Rejected[] = [];
    for (const batch of inBatches(load())) rejected.push(...(await this.storeByBisecting(batch)));
    return rejected;
  }

  /**
   * Stores the rows of the first few loads in one transaction, which writes each rollup row once for all of them. Returns
   * the number of loads stored, which is zero if the database refused a row.
   */
  async storeTogether(loads: readonly (() => readonly LedgerRow[])[]): Promise<number> {
    let count = 0;
    const work = async (session: Session): Promise<string[]> => {
      await this.teamIds.load(session);
      const [rollups, served] = [new Rollups(), new Set<string>()];
      for (const load of loads) {
        await this.prepare(session, load()).then((prepared) => {
          rollups.add(prepared.rows);
          for (const model of prepared.served) served.add(model);
          return session.insertAll(this.rowInserts(prepared.rows));
        });
        count++;
        if (rollups.size >= MAX_ROLLUP_SIZE) break;
      }
      await session.insertAll(this.rollupInserts(rollups, [...served]));
      return [...served];
    };
    try {
      this.wildcards.remember(await this.database.transaction(work));
      return count;
    } catch (error) {
      if (isRefusal(error)) return 0;
      throw error;
    }
  }

  /** Skips the rows that are already stored, and halves the rest until each refused row is alone. */
  private async storeByBisecting(rows: readonly LedgerRow[]): Promise<Rejected[]> {
    const reason = await this.attempt(async (session) => {
      const seen = await findStoredIds(
        session,
        rows.map(({ id }) => id),
      );
      await this.insert(
        session,
        rows.filter(({ id }) => seen.size < seen.add(id).size),
      );
    });
    if (reason === undefined) return [];
    if (rows.length === 1) return rows.map((row) => ({ row, reason }));
    const half = rows.length >> 1;
    return [...(await this.storeByBisecting(rows.slice(0, half))), ...(await this.storeByBisecting(rows.slice(half)))];
  }

  /** Returns the database's reason if it refuses the data, and throws any other error. */
  private async attempt(work: (session: Session) => Promise<unknown>): Promise<string | undefined> {
    try {
      await this.database.use((session) => this.teamIds.load(session).then(() => work(session)));
      return undefined;
    } catch (error) {
      if (isRefusal(error)) return error.reason;
      throw error;
    }
  }

  /** This function does not await the insert, since a suspended function would keep the rows in memory. */
  private insert(session: Session, given: readonly LedgerRow[]): Promise<unknown> {
    return this.prepare(session, given).then(({ rows, served }) =>
      session
        .insertAll([...this.rowInserts(rows), ...this.rollupInserts(new Rollups().add(rows), served)])
        .then(() => this.wildcards.remember(served)),
    );
  }

  private prepare(session: Session, given: readonly LedgerRow[]): ReturnType<WildcardModels['assign']> {
    const rows = withUsersOfKeys(session, this.teamIds.correct(given), this.startedAt);
    return rows.then((withUsers) => this.wildcards.assign(session, withUsers));
  }

  private rowInserts(rows: readonly ReportedRow[]): Insert[] {
    return [
      ...insertRequests(rows),
      ...this.otherTables.map((insertFor) => insertFor(rows)),
      this.outbox.messages('export', 'ledger.requests', () => inBatches(rows.map(toEntry))),
      this.s3.lines('requests', rows, toEntry),
    ];
  }

  private rollupInserts(rollups: Rollups, servedModels: readonly string[]): Insert[] {
    this.lastRollupSize = rollups.size;
    const { spend, latency } = rollups.finish();
    return [
      ...addUsageRollups(rollups),
      addSpendRollup(spend),
      addLatencyRollup(latency),
      insertServedModels(servedModels),
    ];
  }
}

function isRefusal(error: unknown): error is DatabaseError {
  return error instanceof DatabaseError && error.fault === 'data';
}

function inBatches<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH) }, (_, i) => items.slice(i * BATCH, (i + 1) * BATCH));
}
