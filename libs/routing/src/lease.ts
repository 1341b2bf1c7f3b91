import type { Clock, GatewayError } from '@sluice/core';
import type { Route, Target } from './model-table';
import type { RequestScope } from './request-scope';

/** The minimum latency that is recorded for a failure, so that a target that fails fast does not attract traffic. */
const FAILURE_LATENCY_MS = 10_000;

/** A single attempt's use of a target. The lease records the attempt's outcome in the target's health. */
export class Lease {
  private readonly startedAt: number;
  private isProbe: boolean;

  constructor(
    readonly target: Target,
    /** The requested model or the fallback that the target belongs to. */
    readonly route: Route,
    /** The time allowed until a stream's first content, or until the end of a non-streaming response. */
    readonly timeout: number | undefined,
    /** True if a fallback is available when a content filter withholds the response. */
    readonly filterFallsBack: boolean,
    private readonly request: RequestScope,
    private readonly clock: Clock,
  ) {
    this.startedAt = clock.now();
    target.health.inFlight++;
    this.isProbe = !request.isUnmetered && target.health.breaker.admit(this.startedAt, request.settings);
  }

  /** Records the provider's first content. A probe ends here, so that a long stream does not block other requests. */
  recordFirstContent(now: number): void {
    if (this.request.isUnmetered) return;
    const { health } = this.target;
    health.observeLatency(this.request.stream, now - this.startedAt);
    if (this.isProbe) health.breaker.succeed(true);
    this.endProbe();
  }

  succeed(): void {
    if (!this.request.isUnmetered) this.target.health.breaker.succeed(this.isProbe);
    this.end();
  }

  /** Records a failure. Retries do not count towards the breaker, so that one problematic request cannot open it. */
  fail(error: GatewayError, isRetry: boolean): void {
    if (this.request.isUnmetered) return this.end();
    const { health } = this.target;
    const now = this.clock.now();
    const isTargetFault = error.kind === 'provider' || error.kind === 'timeout' || error.kind === 'misconfigured';
    if (isTargetFault && !error.inconclusive && (!isRetry || this.isProbe))
      health.breaker.fail(now, this.isProbe, this.request.settings);
    if (isTargetFault || error.kind === 'rate_limit' || error.kind === 'not_found') {
      // An attempt that hit its client's own short timeout may have been no slower than usual.
      if (error.kind !== 'timeout' || !error.inconclusive)
        health.observeLatency(this.request.stream, Math.max(now - this.startedAt, FAILURE_LATENCY_MS));
      if (error.retryAfterMs !== undefined) health.startCooldown(now, error.retryAfterMs, error.kind === 'rate_limit');
    }
    this.end();
  }

  private end(): void {
    this.target.health.inFlight--;
    this.endProbe();
  }

  private endProbe(): void {
    if (this.isProbe) this.target.health.breaker.endProbe();
    this.isProbe = false;
  }
}

/** Runs one attempt to its end, and calls `lease.recordFirstContent` at its first content. */
export type AttemptFunction<T> = (lease: Lease) => Promise<T>;
