import { Injectable } from '@nestjs/common';
import { RequestRecords, invalidRequest } from '@sluice/core';
import { Database, DatabaseError } from '@sluice/storage';
import { PeriodicCounts } from '../periodic-counts';
import { Retention } from '../retention/retention';
import { HOUR_MS } from '../rollups/row-groups';
import { RefusalTally } from './refusal-tally';
import { RefusalsRepository, type RefusalFilter, type RefusalPage, type RefusalSums } from './refusals.repository';

/** Counts the calls that the gateway refused. */
@Injectable()
export class Refusals extends PeriodicCounts {
  private readonly tally = new RefusalTally();

  constructor(
    records: RequestRecords,
    private readonly database: Database,
    private readonly repository: RefusalsRepository,
    private readonly retention: Retention,
  ) {
    super();
    retention.alsoPrune((horizon) => repository.deleteBefore(horizon));
    records.observe((record) => {
      const { error } = record;
      // Only a controller's requests have a route. A budget for a provider or for one model refuses after admission.
      if (error === undefined || error.kind === 'cancelled' || record.route !== undefined) return;
      if (!record.admitted || error.refusedBy !== undefined) this.tally.add(record, error);
    });
  }

  /** Sums the counts of the whole hours that the range touches, and returns that range with them. */
  async report(
    asked: Partial<RefusalFilter>,
    page: RefusalPage,
  ): Promise<RefusalSums & Pick<RefusalFilter, 'from' | 'to'>> {
    const { horizon } = this.retention;
    const from = Math.floor((asked.from ?? horizon) / HOUR_MS) * HOUR_MS;
    const to = Math.ceil((asked.to ?? Date.now() + 1) / HOUR_MS) * HOUR_MS;
    if (from < horizon)
      throw invalidRequest(
        'beyond_retention',
        `Refusals are kept only since ${new Date(horizon).toISOString()}.`,
        'from',
      );
    await this.flush();
    return { ...(await this.repository.sum({ ...asked, from, to }, page)), from, to };
  }

  protected async store(): Promise<void> {
    if (this.tally.isEmpty || !this.database.isUp) return;
    const counts = this.tally.take();
    try {
      await this.repository.add(counts);
    } catch (error) {
      if (error instanceof DatabaseError && error.fault !== 'data') this.tally.restore(counts);
      throw error;
    }
  }
}
