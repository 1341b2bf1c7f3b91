export { rendezvous, type Affinity } from './affinity';
export type { RequestScope } from './request-scope';
export type { BreakerState } from './breaker';
export type { AttemptFunction, Lease } from './lease';
export type { Route, Target } from './model-table';
export { Router, unknownModel } from './router';
export { RoutingModule } from './routing.module';
export { LearnedRules } from './learned-rules';
