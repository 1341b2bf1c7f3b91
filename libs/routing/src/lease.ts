import type { Clock, GatewayError } from '@sluice/core';
import type { Target } from './model-table';
import type { RequestScope } from './request-scope';

/** The least that a failure counts as in a latency average, so that failing fast does not attract traffic. */
const FAILURE_LATENCY_MS = 10_000;

/** One attempt's hold on a target. What comes of it is fed back into the target's health. */
export class Lease {
  private readonly startedAt: number;
  private probe: boolean;

  constructor(
    readonly target: Target,
    /** How long this attempt may take to its first content, or for a whole answer. */
    readonly timeout: number | undefined,
    /** Whether there is somewhere else to go if a content filter withholds the answer. */
    readonly filterFallsBack: boolean,
    private readonly request: RequestScope,
    private readonly clock: Clock,
  ) {
    this.startedAt = clock.now();
    target.health.inFlight++;
    this.probe = !request.incidental && target.health.breaker.admit(this.startedAt, request.settings);
  }

  /** The provider has produced content. This ends a probe, so that a long stream does not hold others up. */
  answered(now: number): void {
    if (this.request.incidental) return;
    const { health } = this.target;
    health.observeLatency(this.request.stream, now - this.startedAt);
    if (this.probe) health.breaker.succeed(true);
    this.endProbe();
  }

  succeed(): void {
    if (!this.request.incidental) this.target.health.breaker.succeed(this.probe);
    this.end();
  }

  /** A request's retries are not counted, so that one request that a provider chokes on cannot open its breaker. */
  fail(error: GatewayError, isRetry: boolean): void {
    if (this.request.incidental) return this.end();
    const { health } = this.target;
    const now = this.clock.now();
    const broken = error.kind === 'provider' || error.kind === 'timeout' || error.kind === 'misconfigured';
    if (broken && !error.inconclusive && (!isRetry || this.probe))
      health.breaker.fail(now, this.probe, this.request.settings);
    if (broken || error.kind === 'rate_limit' || error.kind === 'not_found') {
      // One that was cut short by its own client's haste may have been no slower than usual.
      if (error.kind !== 'timeout' || !error.inconclusive)
        health.observeLatency(this.request.stream, Math.max(now - this.startedAt, FAILURE_LATENCY_MS));
      if (error.retryAfterMs !== undefined) health.rest(now, error.retryAfterMs, error.kind === 'rate_limit');
    }
    this.end();
  }

  private end(): void {
    this.target.health.inFlight--;
    this.endProbe();
  }

  private endProbe(): void {
    if (this.probe) this.target.health.breaker.endProbe();
    this.probe = false;
  }
}

/** Runs one attempt to its end, and calls `lease.answered` at its first content. */
export type AttemptFunction<T> = (lease: Lease) => Promise<T>;
