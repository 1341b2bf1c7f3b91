import { Injectable } from '@nestjs/common';
import { DAY_MS, RequestRecords, type RequestRecord } from '@sluice/core';
import { Database, DatabaseError } from '@sluice/storage';
import { Ledger } from '../ledger';
import { PeriodicCounts } from '../periodic-counts';
import { Retention } from '../retention/retention';
import { HOUR_MS } from '../rollups/row-groups';
import { FailureTally, MINUTE_MS, REFUSAL } from './failure-tally';
import {
  FailuresRepository,
  type FailureFilter,
  type LastFailure,
  type RecentAttempts,
  type StepFailures,
} from './failures.repository';

const RECENT_MS = 15 * MINUTE_MS;
const MAX_RECENT_REQUESTS = 10_000;

type Owner = Omit<FailureFilter, 'from'>;

/** Counts the failures that a report's errors leave out: calls that were not admitted, and failed attempts. */
@Injectable()
export class Failures extends PeriodicCounts {
  private tally = new FailureTally();

  constructor(
    records: RequestRecords,
    retention: Retention,
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly repository: FailuresRepository,
  ) {
    super();
    retention.alsoPrune((horizon) => repository.deleteBefore(horizon));
    records.observe((record) => {
      if (record.error !== undefined || record.attempts.length > 1) this.count(record);
    });
  }

  /** `step` is a minute, an hour or a day, and the range must be of whole steps. */
  async byStep(filter: FailureFilter & { readonly to: number }, step: number): Promise<StepFailures[]> {
    await this.flush();
    return this.repository.byStep(filter, step);
  }

  /** Returns each target's last failure within a day. */
  async last(owner: Owner): Promise<LastFailure[]> {
    await this.flush();
    return this.repository.last({ ...owner, from: Date.now() - DAY_MS }, HOUR_MS);
  }

  /** Counts the attempts of the last few minutes. Under heavy traffic the time is shorter, which bounds the work. */
  async recentAttempts(owner: Owner): Promise<RecentAttempts> {
    await this.ledger.catchUp();
    return this.repository.recentAttempts({ ...owner, from: Date.now() - RECENT_MS }, MAX_RECENT_REQUESTS);
  }

  private count(record: RequestRecord): void {
    if (!record.admitted) {
      // Only a controller's requests have a route.
      if (record.outcome === 'error' && record.route === undefined) this.tally.add(record, REFUSAL, record.time);
      return;
    }
    // Attempts have durations but no times, so each is dated back from the request's end.
    let endedAt = record.time + record.durationMs;
    for (const attempt of record.attempts.toReversed()) {
      if (attempt.outcome !== 'ok' && attempt.outcome !== 'cancelled') this.tally.add(record, attempt, endedAt);
      endedAt -= attempt.durationMs;
    }
  }

  protected async store(): Promise<void> {
    const { tally } = this;
    if (tally.isEmpty || !this.database.isUp) return;
    this.tally = new FailureTally();
    try {
      await this.repository.add(tally);
    } catch (error) {
      if (error instanceof DatabaseError && error.fault !== 'data') this.tally.addFrom(tally);
      throw error;
    }
  }
}
