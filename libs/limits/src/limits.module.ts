import { Module } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { StorageModule, Valkey } from '@sluice/storage';
import { BudgetQueue } from './budget-queue';
import { Capacity } from './capacity';
import { Concurrency } from './concurrency';
import { CounterStore } from './counters/counter';
import { GroupedCounters } from './counters/grouped-counters';
import { MemoryCounters } from './counters/memory-counters';
import { SharedCounters } from './counters/shared-counters';
import { Limiter } from './limiter';
import { Quotas } from './quotas';
import { RefusedBodies } from './refused-bodies';

const store = {
  provide: CounterStore,
  inject: [Valkey, ConfigStore],
  useFactory: (valkey: Valkey, config: ConfigStore): CounterStore => {
    const local = new MemoryCounters(config.current.settings.customerCacheSize);
    return valkey.client === undefined ? local : new GroupedCounters(new SharedCounters(valkey, local));
  },
};

@Module({
  imports: [StorageModule],
  providers: [BudgetQueue, Capacity, Concurrency, store, Limiter, Quotas, RefusedBodies],
  exports: [BudgetQueue, Capacity, Concurrency, CounterStore, Limiter, Quotas, RefusedBodies],
})
export class LimitsModule {}
