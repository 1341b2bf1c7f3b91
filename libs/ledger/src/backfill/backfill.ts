import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DAY_MS, timeOfRequest } from '@sluice/core';
import { Database, repeat, type Insert } from '@sluice/storage';
import { amountsOf, toTargetAmounts } from '../rollups/amounts';
import { Rollup } from '../rollups/rollup';
import { keysOf, rollUp } from '../rollups/rollups';
import { addTargetRollup } from '../rollups/rollups.repository';
import { addSpendRollup } from '../rollups/spend.repository';
import { originalOf, type StoredRow } from '../rows/stored-row';
import {
  BEFORE_UPGRADE,
  lockStoredRequests,
  readBackfillState,
  takeLateRequests,
  takeOldRequests,
} from './backfill.repository';

const BATCH = 1000;
const EVERY_MS = 2000;
/** Start-up and reports wait this long for the backfill, which is enough for a small ledger. */
const WAIT_MS = 2000;
const UNKNOWN = 'unknown';

/** The holders whose spend every release keeps, and those whose earlier spend the migration has filled in. */
const ALWAYS_KEPT = /^(?:key|team):/;
const MIGRATED = /^(?:key|team|user|member|tag|organization):/;

const logger = new Logger('ledger');

/**
 * Adds the requests that earlier releases stored to the sums and the spend that those releases did not keep. It works
 * newest first, and each batch is one transaction with its progress, so that any replica can continue after a crash.
 */
@Injectable()
export class Backfill implements OnApplicationBootstrap, OnModuleDestroy {
  private stop: (() => void) | undefined = undefined;
  private isStopped = false;
  private running: Promise<void> | undefined = undefined;

  constructor(private readonly database: Database) {}

  async onApplicationBootstrap(): Promise<void> {
    if (this.database.isUp) await this.covers(0).catch(() => undefined);
    this.stop = repeat(EVERY_MS, () => (this.database.isUp ? this.run() : Promise.resolve()));
  }

  onModuleDestroy(): void {
    this.isStopped = true;
    this.stop?.();
  }

  /** Returns true if the sums by user and target have every stored request from `time` on, after a brief wait. */
  async covers(time: number): Promise<boolean> {
    if (await this.hasReached(time)) return true;
    await Promise.race([this.run(), sleep(WAIT_MS, undefined, { ref: false })]);
    return this.hasReached(time, true);
  }

  /** While an earlier release is running it is always storing more, and its latest requests count as its backlog does. */
  private async hasReached(time: number, allowsBacklog = false): Promise<boolean> {
    const { last_id, late_id } = await readBackfillState(this.database);
    const hasLate = late_id !== null && (!allowsBacklog || this.running !== undefined);
    return !hasLate && (last_id === null || timeOfRequest(last_id) < time);
  }

  private run(): Promise<void> {
    return (this.running ??= this.runSteps().finally(() => (this.running = undefined)));
  }

  private async runSteps(): Promise<void> {
    const { last_id, late_id } = await readBackfillState(this.database);
    if (last_id === null && late_id === null) return;
    for (let since = performance.now(); await this.step(); since = performance.now()) {
      // The pause leaves most of the event loop and of the database to traffic.
      await sleep((performance.now() - since) / 2);
      if (this.isStopped) return;
    }
    if (last_id !== null) logger.log('The requests from before the upgrade can now be reported by user and provider.');
  }

  /** Returns true if there may be more to do. */
  private step(): Promise<boolean> {
    return this.database.transaction(async (session) => {
      await lockStoredRequests(session);
      const { last_id } = await readBackfillState(session);
      const late = await takeLateRequests(session, BATCH);
      const old = last_id === null ? [] : await takeOldRequests(session, last_id, BATCH);
      await session.insertAll(insertsFor([...late, ...old]));
      return last_id !== null || late.length === BATCH;
    });
  }
}

/** A repricing adds only its difference to the sums, so a request is backfilled with its original cost. */
function insertsFor(stored: readonly StoredRow[]): Insert[] {
  const rows = stored.map((row) => (row.original === null ? row : { ...row, ...originalOf(row) }));
  const oldRows = rows.filter(({ backfill }) => backfill === BEFORE_UPGRADE);
  const [old, late] = [rollUp(oldRows), rollUp(rows.filter(({ backfill }) => backfill !== BEFORE_UPGRADE))];
  const unknown = new Rollup();
  for (const row of oldRows)
    unknown.add([...keysOf(row, DAY_MS, row.user_id ?? ''), UNKNOWN, UNKNOWN], toTargetAmounts(amountsOf(row)));
  const spend = new Rollup()
    .addFrom(old.spend, (holder) => !MIGRATED.test(holder))
    .addFrom(late.spend, (holder) => !ALWAYS_KEPT.test(holder));
  return [addTargetRollup(old.targetUsage.addFrom(late.targetUsage).subtract(unknown)), addSpendRollup(spend)];
}
