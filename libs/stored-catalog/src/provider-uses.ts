import { Injectable } from '@nestjs/common';
import { AccountDirectory, type AccountTransaction } from '@sluice/accounts';
import { conflict } from '@sluice/core';
import { hasUnbilledJobs } from '@sluice/provider-objects';

/** Knows what refers to a provider from outside the catalog. */
@Injectable()
export class ProviderUses {
  constructor(private readonly directory: AccountDirectory) {}

  /** Throws a 409 if deleting the provider would break something. */
  async checkUnused(transaction: AccountTransaction, provider: string): Promise<void> {
    const use = await this.find(transaction, provider);
    if (use !== undefined) throw conflict('in_use', `The provider "${provider}" cannot be deleted, because ${use}.`);
  }

  private async find({ session, keys }: AccountTransaction, provider: string): Promise<string | undefined> {
    if (this.directory.named.providerBudgets.has(provider)) return 'a provider budget covers it';
    if (await hasUnbilledJobs(session, provider)) return 'a batch or a background response there is not billed yet';
    const key = await keys.findWithRawProvider(provider);
    return key && `the key ${key.id} lists it in raw_providers`;
  }
}
