import type { GatewayError, SkippedTarget } from '@sluice/core';
import type { Affinity } from './affinity';
import type { BreakerSettings } from './breaker';
import type { Target } from './model-table';

/** The attempt loop's view of the request that it serves. */
export interface RequestScope {
  readonly settings: BreakerSettings;
  readonly stream: boolean;
  /**
   * True for requests that use no tokens, such as token counts. Such requests do not affect a target's health or
   * latency.
   */
  readonly isUnmetered: boolean;
  readonly affinity: Affinity;
  /** True once content has reached the client, after which no other attempt can follow. */
  readonly committed: boolean;
  /** The reason why the request was aborted, if it was. */
  readonly aborted: GatewayError | undefined;
  /** The time at which the request times out, on the attempt loop's clock. */
  readonly deadline: number;
  /** Returns the request's expected cost at a target, for comparing targets, or `undefined` if it has no price. */
  expectedCost(target: Target): number | undefined;
  /** Resolves after a delay. Rejects if the request is aborted meanwhile. */
  wait(ms: number): Promise<void>;
  /** Called for each target that the loop skips. */
  skipped?(target: Target, reason: SkippedTarget['reason'], detail?: string): void;
}

/** The queue in which a request waits when its remaining targets are at their quotas. */
export interface QuotaQueue {
  /** Resolves to the first of the targets to have quota free. Rejects if none has in time. */
  queue(targets: readonly Target[]): Promise<Target>;
}
