import { Module } from '@nestjs/common';
import { BudgetsModule, JobHolds } from '@sluice/budgets';
import { DAY_MS } from '@sluice/core';
import { LedgerModule, LedgerWriter, Retention } from '@sluice/ledger';
import { PricingModule } from '@sluice/pricing';
import { ProvidersModule } from '@sluice/providers';
import { StorageModule } from '@sluice/storage';
import { JobReader } from './job-reader';
import { Jobs } from './jobs';
import { ProviderObjects } from './provider-objects';
import { storeCreatedObjects } from './store-created-objects';
import { ObjectsRepository } from './objects.repository';

/** OpenAI keeps a response for 30 days, and its owner must be known for as long. */
const KEEP_RESPONSES_MS = 31 * DAY_MS;

@Module({
  imports: [BudgetsModule, LedgerModule, PricingModule, ProvidersModule, StorageModule],
  providers: [JobReader, Jobs, ProviderObjects, ObjectsRepository],
  exports: [Jobs, ProviderObjects],
})
export class ProviderObjectsModule {
  /** Connects the objects table to the ledger and the budgets, which are lower layers and cannot import it. */
  constructor(objects: ObjectsRepository, writer: LedgerWriter, retention: Retention, holds: JobHolds) {
    storeCreatedObjects(writer);
    retention.alsoPrune((horizon) => objects.deleteResponsesBefore(Math.min(horizon, Date.now() - KEEP_RESPONSES_MS)));
    holds.source = objects;
  }
}
