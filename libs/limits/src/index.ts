export { BudgetQueue } from './budget-queue';
export { Capacity } from './capacity';
export { dailyCounter } from './caller-counters';
export { Claim } from './claim';
export { Concurrency, type ConcurrencySlot } from './concurrency';
export { overShare, overloaded } from './overloaded';
export { RefusedBodies } from './refused-bodies';
export { isWithinShare } from './share';
export {
  LEASE_MS,
  NOTHING,
  CounterStore,
  type Counter,
  type PastUse,
  type Ticket,
  type Used,
} from './counters/counter';
export { MemoryCounters } from './counters/memory-counters';
export { ValkeyCounters } from './counters/valkey-counters';
export type { Admission } from './admission';
export { Limiter, type Demand } from './limiter';
export { BudgetReservedError, BudgetSpentError } from './refusals';
export { LimitsModule } from './limits.module';
export { Quotas, type Claimant, type Permit, type Quoted } from './quotas';
export { RATE_LIMIT_HEADERS } from './rate-limit-headers';
