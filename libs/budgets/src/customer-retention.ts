import { Injectable } from '@nestjs/common';
import { AccountDirectory } from '@sluice/accounts';
import { DAY_MS } from '@sluice/core';
import { CustomerSpendRepository, Retention } from '@sluice/ledger';

/** Longer than any budget's period except `total`. */
const KEEP_MS = 32 * DAY_MS;

/** Deletes old spend that no budget can count, because clients can make up any number of customers. */
@Injectable()
export class CustomerRetention {
  private prunedTo = 0;

  constructor(
    private readonly directory: AccountDirectory,
    private readonly spend: CustomerSpendRepository,
    retention: Retention,
  ) {
    retention.alsoPrune((horizon) => this.prune(Math.min(horizon, Date.now() - KEEP_MS)));
  }

  private async prune(time: number): Promise<void> {
    const day = time - (time % DAY_MS);
    if (day === this.prunedTo) return;
    // A replica that has not read the stored teams would overlook their defaults.
    await this.directory.sync();
    const { teams, named } = this.directory;
    if ([named.organization, ...teams].some(({ policy }) => policy.customerDefaults?.budget?.period === 'total'))
      return;
    await this.spend.deleteUnstoredBefore(day);
    this.prunedTo = day;
  }
}
