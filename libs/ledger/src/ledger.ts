import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { GatewayError, RequestRecords, formatSize, serialiseRecord, type RequestRecord } from '@sluice/core';
import { DataFolder, Database, DatabaseError, Valkey, repeat } from '@sluice/storage';
import { adoptJournal } from './journal/adopt-journal';
import { linesOf } from './journal/format';
import { Journal } from './journal/journal';
import { InProgressRecords } from './journal/in-progress-records';
import { LedgerWriter } from './ledger-writer';
import { ReplicaBacklogs } from './replicas/replica-backlogs';
import { Flusher } from './journal/flusher';

const FLUSH_MS = 1000;
/** When more keys than this are busy, lines wait at least `MANY_KEYS_WAIT_MS`, so that more of them share each rollup row. */
const MANY_KEYS = 100;
const MANY_KEYS_WAIT_MS = 2500;
/** A report waits this long for the journals to be flushed, and then fails. */
const CATCH_UP_MS = 10_000;
/** The shorter wait, for a response that can say that its figure is incomplete. */
const BRIEF_CATCH_UP_MS = 1000;
const RETRY_MS = 200;

const logger = new Logger('ledger');

export interface LedgerState {
  readonly backlogBytes: number;
  readonly backlogSeconds: number;
  readonly stored: number;
  readonly setAside: number;
}

/** Writes each admitted request to the journal, and flushes the journal to the database. */
@Injectable()
export class Ledger implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly journal: Journal;
  private readonly inProgress: InProgressRecords;
  private readonly flusher: Flusher;
  private stops: (() => void)[] = [];
  private reportedFault: string | undefined = undefined;

  constructor(
    folder: DataFolder,
    records: RequestRecords,
    private readonly writer: LedgerWriter,
    private readonly database: Database,
    private readonly valkey: Valkey,
    private readonly config: ConfigStore,
    private readonly replicas: ReplicaBacklogs,
  ) {
    this.journal = new Journal(join(folder.path, 'journal'));
    this.inProgress = new InProgressRecords(this.journal);
    this.inProgress.recover();
    for (const former of folder.formerWorkers) adoptJournal(this.journal, join(former, 'journal'));
    this.flusher = new Flusher(this.journal, writer);
    records.observe((record) => {
      if (!record.admitted) return;
      this.journal.append(serialiseRecord(record));
      this.inProgress.delete(record.id);
    });
  }

  get state(): LedgerState {
    const { bytes, since } = this.journal.backlog;
    const backlogSeconds = Math.max(Date.now() - since, 0) / 1000;
    return { backlogBytes: bytes, backlogSeconds, stored: this.flusher.stored, setAside: this.flusher.setAside };
  }

  /** The number of requests that are in neither the journal's files nor the database, and are lost on exit. */
  get onlyInMemory(): number {
    this.journal.commit();
    return this.journal.unwritten.reduce((sum, { text }) => sum + linesOf(text).length, 0);
  }

  /** Runs after every `onModuleInit`, so that the teams in the config have their ids before any row is stored. */
  async onApplicationBootstrap(): Promise<void> {
    // Budgets in memory start from the database, so the previous process's journal must be flushed first.
    if (this.database.kind === 'sqlite') await this.flush().catch(() => undefined);
    const publish = (): Promise<void> => this.replicas.publish(this.journal.backlog.since);
    await publish().catch(() => undefined);
    this.stops = [() => this.flushIfDue(), () => this.maintain(), publish].map((work) => repeat(FLUSH_MS, work));
  }

  async beforeApplicationShutdown(): Promise<void> {
    for (const stop of this.stops) stop();
    this.journal.commit();
    this.inProgress.write();
    const { flushTimeout } = this.config.current.settings;
    await within(flushTimeout, (signal) => this.flushAtShutdown(signal)).catch(() => undefined);
    await this.journal.sync(Infinity);
    if (this.journal.bytes === 0) return;
    const size = formatSize(this.journal.bytes);
    logger.warn(`${size} of the ledger waits in ${this.journal.folder}, for the next start on that folder.`);
  }

  /** Throws a 503 if a request could not be accounted for. */
  checkRoom(): void {
    const fault = this.fault();
    if (fault === undefined) return;
    const message = `The gateway cannot account for more requests: its journal ${fault}. Try again shortly.`;
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'ledger_unavailable', message, retryAfterMs: 5000 });
  }

  /** Writes the emitted records to the journal's file. Call it before the last bytes of their responses are sent. */
  commit(): void {
    this.journal.commit();
  }

  /** Saves the record to store for a request in progress, in case this process dies before the request ends. */
  noteOpen(record: RequestRecord): void {
    this.inProgress.set(record.id, serialiseRecord(record));
  }

  /**
   * Resolves when the database has every request that this replica has finished, and no running replica has more than
   * its usual backlog of a few seconds. With `othersUntil`, it also waits for the requests that other replicas
   * finished before that time. Rejects with a 503 if that takes too long.
   */
  async catchUp({ ms = CATCH_UP_MS, othersUntil = 0 } = {}): Promise<void> {
    this.journal.commit();
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    const isCaughtUp = await within(ms, async (signal) => {
      if (this.journal.backlog.since < Infinity) await this.flusher.flush();
      for (; ; await sleep(RETRY_MS, undefined, { signal })) {
        const { isBehind, runningStoredUntil } = await this.replicas.others();
        if (!isBehind && runningStoredUntil >= othersUntil) return;
      }
    });
    if (isCaughtUp) return;
    const message =
      'The ledger is still storing earlier requests, so the response would be incomplete. Try again shortly.';
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'ledger_behind', message, retryAfterMs: 5000 });
  }

  /** A brief `catchUp` that never rejects, for a response that must not fail. Returns true if it caught up. */
  tryCatchUp(): Promise<boolean> {
    return this.catchUp({ ms: BRIEF_CATCH_UP_MS }).then(
      () => true,
      () => false,
    );
  }

  /** Lines that are only in memory are lost on exit, so they are retried even if the database seems down. */
  private async flushAtShutdown(signal: AbortSignal): Promise<void> {
    await this.flush().catch(() => undefined);
    while (this.onlyInMemory > 0) await this.flusher.flush().catch(() => sleep(RETRY_MS, undefined, { signal }));
    if (this.journal.backlog.bytes === 0) await this.replicas.withdraw();
  }

  /** Replicas that cannot share their counters depend on the ledger for each other's spend, so they never wait longer. */
  private flushIfDue(): Promise<void> {
    const mayWait = this.writer.lastRollupSize > MANY_KEYS && (this.database.kind === 'sqlite' || this.valkey.isUp);
    return mayWait && Date.now() - this.journal.backlog.since < MANY_KEYS_WAIT_MS ? Promise.resolve() : this.flush();
  }

  /** Does nothing while the database is down, since each flush closes a segment and would leave a file a second. */
  private flush(): Promise<void> {
    return this.database.isUp ? this.flusher.flush() : Promise.resolve();
  }

  private async maintain(): Promise<void> {
    this.journal.commit();
    this.inProgress.write();
    const fault = this.fault();
    if (fault !== this.reportedFault) {
      if (fault === undefined) logger.log('The journal accepts requests again.');
      else
        logger.error(
          `Requests are refused, since the journal ${fault} (${this.journal.failure ?? 'SLUICE_MAX_JOURNAL_SIZE'}).`,
        );
    }
    this.reportedFault = fault;
    await this.journal.sync(Date.now() - 1.5 * FLUSH_MS);
  }

  private fault(): string | undefined {
    if (this.journal.failure !== undefined) return 'cannot be written';
    const { maxJournalSize } = this.config.current.settings;
    return this.journal.bytes < maxJournalSize ? undefined : `is at its limit of ${formatSize(maxJournalSize)}`;
  }
}

/** Returns true if `work` ended in time. Its signal is aborted when the wait is over. */
async function within(ms: number, work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  const timer = new AbortController();
  try {
    return await Promise.race([work(timer.signal).then(() => true), sleep(ms, false, timer)]);
  } finally {
    timer.abort();
  }
}
