import type { GatewayError, SkippedTarget } from '@sluice/core';
import type { Affinity } from './affinity';
import type { BreakerSettings } from './breaker';
import type { Target } from './model-table';

/** What the loop needs to know about the request that it serves. */
export interface RequestScope {
  readonly settings: BreakerSettings;
  readonly stream: boolean;
  /** It only counts tokens, which says nothing of a target's health or speed. */
  readonly incidental: boolean;
  readonly affinity: Affinity;
  /** Content has gone to the client, so no other attempt can follow. */
  readonly committed: boolean;
  /** Why the request has been given up, if it has. */
  readonly aborted: GatewayError | undefined;
  /** On the `performance.now()` clock. */
  readonly deadline: number;
  /** For comparing targets. `undefined` if this one has no price. */
  expectedCost(target: Target): number | undefined;
  /** Rejects if the request is given up meanwhile. */
  wait(ms: number): Promise<void>;
  /** Is told of each target that is passed over. */
  skipped?(target: Target, reason: SkippedTarget['reason'], detail?: string): void;
}

/** Where a request waits when its attempts have failed as `full`. */
export interface WaitingRoom {
  /** Gives the first of these to have room. Rejects if none has in time. */
  queue(targets: readonly Target[]): Promise<Target>;
}
