import { Injectable, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { RequestRecords, invalidRequest } from '@sluice/core';
import { Database, DatabaseError, repeat } from '@sluice/storage';
import { Retention } from '../retention/retention';
import { HOUR_MS } from '../rollups/row-groups';
import { RefusalTally } from './refusal-tally';
import { RefusalsRepository, type RefusalFilter, type RefusalPage, type RefusalSums } from './refusals.repository';

const FLUSH_MS = 1000;

/** Counts the calls that the gateway refused. The counts are not journalled, so a crash loses its last second of them. */
@Injectable()
export class Refusals implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly tally = new RefusalTally();
  private lastFlush: Promise<unknown> = Promise.resolve();
  private stop: (() => void) | undefined = undefined;

  constructor(
    records: RequestRecords,
    private readonly database: Database,
    private readonly repository: RefusalsRepository,
    private readonly retention: Retention,
  ) {
    retention.alsoPrune((horizon) => repository.deleteBefore(horizon));
    records.observe((record) => {
      const { error } = record;
      // Only a controller's requests have a route. A budget for a provider or for one model refuses after admission.
      if (error === undefined || error.kind === 'cancelled' || record.route !== undefined) return;
      if (!record.admitted || error.refusedBy !== undefined) this.tally.add(record, error);
    });
  }

  onApplicationBootstrap(): void {
    this.stop = repeat(FLUSH_MS, () => this.flush());
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stop?.();
    await this.flush().catch(() => undefined);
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

  private flush(): Promise<void> {
    const flushed = this.lastFlush.then(() => this.store());
    this.lastFlush = flushed.catch(() => undefined);
    return flushed;
  }

  private async store(): Promise<void> {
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
