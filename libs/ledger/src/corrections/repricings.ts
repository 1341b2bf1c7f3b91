import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Subject } from 'rxjs';
import { DAY_MS, conflict, firstRequestIdAt, invalidRequest, newRequestId } from '@sluice/core';
import { Database, repeat, type Session } from '@sluice/storage';
import { lockStoredRequests } from '../backfill/backfill.repository';
import { Ledger } from '../ledger';
import { Retention } from '../retention/retention';
import { NO_FIGURES, RepricingStep } from './repricing-step';
import {
  deleteDryRunsBefore,
  findRepricing,
  findRunningRepricings,
  insertRepricing,
  listRepricings,
  saveProgress,
  type RepricingRow,
} from './repricings.repository';

const EVERY_MS = 2000;
/** Another replica takes over a repricing that has made no progress for this long. */
const ABANDONED_MS = 5000;
/** The request that starts a repricing waits this long for it to complete. */
const WAIT_MS = 10_000;
const POLL_MS = 200;
const MAX_RUNNING = 10;

export type RepricingInput = Pick<RepricingRow, 'actor' | 'from_time' | 'to_time' | 'model' | 'reason' | 'dry_run'>;

const logger = new Logger('ledger');

/** Runs repricings in the background. Each step is one transaction with its progress, so none is lost or made twice. */
@Injectable()
export class Repricings implements OnApplicationBootstrap, OnModuleDestroy {
  /** Emits when this replica has completed a repricing that may have changed spend. */
  readonly completed = new Subject<void>();
  private readonly worker = randomUUID();
  private running: Promise<void> | undefined = undefined;
  private stop: (() => void) | undefined = undefined;
  private isStopped = false;

  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly retention: Retention,
    private readonly step: RepricingStep,
  ) {
    retention.alsoPrune(() => database.use((session) => deleteDryRunsBefore(session, Date.now() - DAY_MS)));
  }

  onApplicationBootstrap(): void {
    this.stop = repeat(EVERY_MS, () => (this.database.isUp ? this.run() : Promise.resolve()));
  }

  onModuleDestroy(): void {
    this.isStopped = true;
    this.stop?.();
  }

  /** Throws if the range's requests may have been pruned, and waits until the database has those that have ended. */
  async prepare({ from_time, to_time }: RepricingInput): Promise<void> {
    const { horizon } = this.retention;
    if (from_time < horizon) {
      const message = `Requests are kept only since ${new Date(horizon).toISOString()}, so "from" cannot be earlier. Correct an older cost with an adjustment.`;
      throw invalidRequest('beyond_retention', message, 'from');
    }
    await this.ledger.catchUp({ othersUntil: Math.min(to_time, Date.now()) });
  }

  /** Stores a repricing, unless the same one is already running. The transaction must exclude others that do this. */
  async create(session: Session, input: RepricingInput): Promise<{ row: RepricingRow; isNew: boolean }> {
    const running = await findRunningRepricings(session);
    const names = ['from_time', 'to_time', 'model', 'dry_run'] as const;
    const same = running.find((row) => names.every((name) => row[name] === input[name]));
    if (same !== undefined) return { row: same, isNew: false };
    if (running.length >= MAX_RUNNING)
      throw conflict(
        'too_many_repricings',
        `${MAX_RUNNING} repricings are running, which is the limit. Wait for one to complete.`,
      );
    const now = Date.now();
    const row = {
      ...input,
      id: newRequestId(now),
      created_at: now,
      after_id: firstRequestIdAt(input.from_time),
      figures: JSON.stringify(NO_FIGURES),
      worker: this.worker,
      updated_at: now,
      completed_at: null,
    };
    await insertRepricing(session, row);
    return { row, isNew: true };
  }

  /** Returns the repricing once it has completed, or as it is after a few seconds. */
  async waitFor(started: RepricingRow): Promise<RepricingRow> {
    let row = started;
    for (const until = Date.now() + WAIT_MS; row.completed_at === null && Date.now() < until && !this.isStopped;) {
      // A failed step is tried again in the background, which also reports the failure.
      const paused = sleep(POLL_MS);
      await Promise.race([
        this.run().then(
          () => (row.worker === this.worker ? undefined : paused),
          () => paused,
        ),
        paused,
      ]);
      row = (await this.find(row.id)) ?? row;
    }
    return row;
  }

  find(id: string): Promise<RepricingRow | undefined> {
    return findRepricing(this.database, id);
  }

  list(after: string | undefined, limit: number): Promise<RepricingRow[]> {
    return listRepricings(this.database, after, limit);
  }

  private run(): Promise<void> {
    return (this.running ??= this.runSteps().finally(() => (this.running = undefined)));
  }

  /** The running repricings take turns, so that a small one does not wait for a large one. */
  private async runSteps(): Promise<void> {
    while (!this.isStopped) {
      const due = (await findRunningRepricings(this.database)).filter((row) => this.mayWorkOn(row));
      if (due.length === 0) return;
      for (const { id } of due) {
        const since = performance.now();
        const row = await this.database.transaction((session) => this.advance(session, id));
        // The pause leaves at least half of the event loop and of the database to traffic.
        if (row?.completed_at === null) await sleep(performance.now() - since);
        else if (row?.dry_run === 0) {
          this.completed.next();
          logger.log(`The repricing ${id} is complete.`);
        }
      }
    }
  }

  private async advance(session: Session, id: string): Promise<RepricingRow | undefined> {
    await lockStoredRequests(session);
    const found = await findRepricing(session, id);
    if (found?.completed_at !== null || !this.mayWorkOn(found)) return undefined;
    const row = { ...(await this.step.run(session, found)), worker: this.worker, updated_at: Date.now() };
    await saveProgress(session, row);
    return row;
  }

  private mayWorkOn({ worker, updated_at }: RepricingRow): boolean {
    return worker === this.worker || Date.now() - updated_at > ABANDONED_MS;
  }
}
