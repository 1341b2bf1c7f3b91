export { BudgetQueue } from './budget-queue';
export { Capacity } from './capacity';
export { dailyCounter } from './principal-counters';
export { CapacityLease } from './capacity-lease';
export { Concurrency, type ConcurrencySlot } from './concurrency';
export { overTenantShare, overloaded } from './overloaded';
export { RefusedBodies } from './refused-bodies';
export { isWithinShare } from './share';
export {
  LEASE_MS,
  NO_USE,
  TRANSIENT_IDLE_MS,
  CounterStore,
  type Counter,
  type PastUse,
  type CounterReservation,
} from './counters/counter';
export { MemoryCounters } from './counters/memory-counters';
export { SharedReservation } from './counters/shared-record';
export { ValkeyCounters, type Settlement } from './counters/valkey-counters';
export type { Admission } from './admission';
export { Limiter, type Demand } from './limiter';
export { BudgetReservedError, BudgetSpentError } from './refusals';
export { LimitsModule } from './limits.module';
export { Quotas, type QuotaRequest, type QuotaPermit, type QuotaTarget } from './quotas';
export { RATE_LIMIT_HEADERS } from './rate-limit-headers';
