import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { GatewayError, RequestRecords, formatSize, serialiseRecord, type RequestRecord } from '@sluice/core';
import { DataFolder, Database, DatabaseError, repeat } from '@sluice/storage';
import { linesOf } from '../journal/format';
import { Journal } from '../journal/journal';
import { OpenNotes } from '../journal/open-notes';
import { LedgerWriter } from './ledger-writer';
import { ReplicaBacklogs } from './replica-backlogs';
import { Shipper } from './shipper';

const SHIP_MS = 1000;
/** A report waits this long for the journals to be stored, and then fails. */
const CATCH_UP_MS = 10_000;
/** The wait of an answer that can say that its figure is incomplete. */
const BRIEF_CATCH_UP_MS = 1000;
const RETRY_MS = 200;

const logger = new Logger('ledger');

export interface LedgerState {
  readonly backlogBytes: number;
  readonly backlogSeconds: number;
  readonly stored: number;
  readonly setAside: number;
}

/** Takes each admitted request into the journal, and from there to the database. */
@Injectable()
export class Ledger implements OnModuleInit, BeforeApplicationShutdown {
  private readonly journal: Journal;
  private readonly open: OpenNotes;
  private readonly shipper: Shipper;
  private stops: (() => void)[] = [];
  private reported: string | undefined = undefined;

  constructor(
    folder: DataFolder,
    records: RequestRecords,
    writer: LedgerWriter,
    private readonly database: Database,
    private readonly config: ConfigStore,
    private readonly replicas: ReplicaBacklogs,
  ) {
    this.journal = new Journal(join(folder.path, 'journal'));
    this.open = new OpenNotes(this.journal);
    this.open.recover();
    this.shipper = new Shipper(this.journal, writer);
    records.observe((record) => {
      if (!record.admitted) return;
      this.journal.append(serialiseRecord(record));
      this.open.delete(record.id);
    });
  }

  get state(): LedgerState {
    const { bytes, since } = this.journal.backlog;
    const backlogSeconds = Math.max(Date.now() - since, 0) / 1000;
    return { backlogBytes: bytes, backlogSeconds, stored: this.shipper.stored, setAside: this.shipper.setAside };
  }

  /** How many requests are in neither the journal's files nor the database, and so are lost if this process ends. */
  get onlyInMemory(): number {
    this.journal.commit();
    return this.journal.unwritten.reduce((sum, { text }) => sum + linesOf(text).length, 0);
  }

  async onModuleInit(): Promise<void> {
    // Budgets in memory start from the database, so it must first have what the last process left.
    if (this.database.kind === 'sqlite') await this.ship().catch(() => undefined);
    const publish = (): Promise<void> => this.replicas.publish(this.journal.backlog.since);
    await publish().catch(() => undefined);
    this.stops = [() => this.ship(), () => this.maintain(), publish].map((work) => repeat(SHIP_MS, work));
  }

  async beforeApplicationShutdown(): Promise<void> {
    for (const stop of this.stops) stop();
    this.journal.commit();
    this.open.write();
    const { flushTimeout } = this.config.current.settings;
    await within(flushTimeout, (signal) => this.flush(signal)).catch(() => undefined);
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

  /** Writes the records that have been emitted. Call it before their last bytes are sent. */
  commit(): void {
    this.journal.commit();
  }

  /** `record` is what to store for an open request, should this process die. */
  noteOpen(record: RequestRecord): void {
    this.open.set(record.id, serialiseRecord(record));
  }

  /**
   * Resolves when the database has every request that this replica has answered, and no running replica has more than
   * its usual backlog of about a second. With `othersUntil`, it also waits for all that they answered before that time.
   * Rejects with a 503 if that takes too long.
   */
  async catchUp({ ms = CATCH_UP_MS, othersUntil = 0 } = {}): Promise<void> {
    this.journal.commit();
    if (!this.database.isUp) throw new DatabaseError('outage', 'it is down');
    const isCaughtUp = await within(ms, async (signal) => {
      if (this.journal.backlog.since < Infinity) await this.shipper.ship();
      for (; ; await sleep(RETRY_MS, undefined, { signal })) {
        const { isBehind, runningStoredUntil } = await this.replicas.others();
        if (!isBehind && runningStoredUntil >= othersUntil) return;
      }
    });
    if (isCaughtUp) return;
    const message =
      'The ledger is still storing earlier requests, so the answer would be incomplete. Try again shortly.';
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'ledger_behind', message, retryAfterMs: 5000 });
  }

  /** A brief `catchUp` that never rejects, for an answer that must not fail. It says whether it succeeded. */
  tryCatchUp(): Promise<boolean> {
    return this.catchUp({ ms: BRIEF_CATCH_UP_MS }).then(
      () => true,
      () => false,
    );
  }

  /** Lines that are only in memory have no later chance, so for them it tries again even if the database seems down. */
  private async flush(signal: AbortSignal): Promise<void> {
    await this.ship().catch(() => undefined);
    while (this.onlyInMemory > 0) await this.shipper.ship().catch(() => sleep(RETRY_MS, undefined, { signal }));
    if (this.journal.backlog.bytes === 0) await this.replicas.withdraw();
  }

  /** While the database is down the file in hand is not sealed, or each second would leave another. */
  private ship(): Promise<void> {
    return this.database.isUp ? this.shipper.ship() : Promise.resolve();
  }

  private async maintain(): Promise<void> {
    this.journal.commit();
    this.open.write();
    const fault = this.fault();
    if (fault !== this.reported) {
      if (fault === undefined) logger.log('The journal takes requests again.');
      else
        logger.error(
          `Requests are refused, since the journal ${fault} (${this.journal.failure ?? 'SLUICE_MAX_JOURNAL_SIZE'}).`,
        );
    }
    this.reported = fault;
    await this.journal.sync(Date.now() - 1.5 * SHIP_MS);
  }

  private fault(): string | undefined {
    if (this.journal.failure !== undefined) return 'cannot be written';
    const { maxJournalSize } = this.config.current.settings;
    return this.journal.bytes < maxJournalSize ? undefined : `is at its limit of ${formatSize(maxJournalSize)}`;
  }
}

/** Says whether `work` ended in time. Its signal is aborted once nothing waits for it. */
async function within(ms: number, work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  const timer = new AbortController();
  try {
    return await Promise.race([work(timer.signal).then(() => true), sleep(ms, false, timer)]);
  } finally {
    timer.abort();
  }
}
