import type { Quota } from '@sluice/catalog';
import { GatewayError, totalTokens } from '@sluice/core';
import { NO_USE, type QuotaRequest, type QuotaPermit, type Quotas, type QuotaTarget } from '@sluice/limits';
import type { Target } from '@sluice/routing';
import type { Call } from '../call/call';

const FULL = {
  kind: 'full',
  status: 429,
  code: 'quota_reached',
  message: "The target is at its provider's quota.",
} as const;

/** Applies the quotas of the targets that one call tries. */
export class QuotaGate {
  /** A permit that was granted in the queue, and is kept for the next attempt. */
  private granted: QuotaPermit | undefined = undefined;

  constructor(
    private readonly quotas: Quotas,
    private readonly call: Call,
  ) {}

  /** Runs an attempt within its target's quota, or fails as `full`. */
  async through<T>(target: Target, attempt: () => Promise<T>): Promise<T> {
    const { attempts } = this.call.record;
    const granted = this.granted?.targetId === target.id ? this.granted : undefined;
    if (granted !== undefined) this.granted = undefined;
    const permit = granted ?? (await this.quotas.take(toQuotaTarget(target), this.quotaRequest()));
    if (permit === undefined) throw new GatewayError(FULL);
    const before = attempts.length;
    try {
      return await attempt();
    } finally {
      const recorded = attempts[before];
      permit.release(recorded === undefined ? NO_USE : { requests: 1, tokens: totalTokens(recorded.usage) });
    }
  }

  /** Waits until one of `targets` has room in its quota, and returns that target. */
  async queue(targets: readonly Target[]): Promise<Target> {
    const { call } = this;
    this.close();
    call.cancellation.throwIfAborted();
    const wait = call.cancellation.enter(this.quotas.wait(targets.map(toQuotaTarget), this.quotaRequest()));
    const permit = (this.granted = await call.deadlines.excludeFromOverhead(wait.granted));
    return targets.find(({ id }) => id === permit.targetId) as Target;
  }

  /** Releases a permit that was granted and not used. */
  close(): void {
    this.granted?.release(NO_USE);
    this.granted = undefined;
  }

  /**
   * Builds the call's quota request. The output tokens are limited, because a token cap is often far above actual use,
   * and reserving all of it would leave the quota idle.
   */
  private quotaRequest(): QuotaRequest {
    const { principal, demand, settings } = this.call;
    const tokens = demand.inputTokens + Math.min(demand.outputCap ?? Infinity, settings.reservedOutputTokens);
    return { tenant: principal.queueLane, weight: principal.weight, tokens };
  }
}

function toQuotaTarget({ id, config }: Target): QuotaTarget {
  return { id, quota: config.quota as Quota };
}
