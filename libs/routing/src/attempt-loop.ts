import { performance } from 'node:perf_hooks';
import { GatewayError, type Clock, type FailureKind } from '@sluice/core';
import { pickByAffinity } from './affinity';
import { Lease, type AttemptFunction } from './lease';
import type { Route, Target } from './model-table';
import type { RequestScope, QuotaQueue } from './request-scope';
import { RouteChain } from './route-chain';
import { skippedFor, skipReason } from './skips';
import { PICK, cheapest } from './strategies';
import type { TargetHealth } from './target-health';

/** The gateway does not wait out a `Retry-After` of this length or more, and passes it on to the client. */
const MAX_WAIT_MS = 5000;
const FIRST_BACKOFF_MS = 250;
const JITTER_MS = 100;

const TRANSIENT: ReadonlySet<FailureKind> = new Set(['provider', 'timeout', 'rate_limit']);

/** A target that the loop has reached and may still try. */
interface Candidate {
  readonly target: Target;
  readonly route: Route;
  tries: number;
}

/**
 * The gateway's only retry loop. The loop first goes once through the model's targets and its fallbacks. While
 * attempts are left, it then retries the targets whose failures may have been transient.
 */
export class AttemptLoop<T> {
  private readonly chain: RouteChain;
  private readonly maxAttempts: number;
  private readonly tried: TargetHealth[] = [];
  private candidates: Candidate[] = [];
  /** The candidates that were at their quotas, for which the request can queue. */
  private atQuota: Candidate[] = [];
  private attempts = 0;
  private attemptsOnRoute = 0;
  private waits = 0;
  private chainEnded = false;
  private skippedDrained = false;
  /** The error that the client gets if no attempt succeeds. */
  private failure: GatewayError | undefined = undefined;
  /** The first refusal of a translated request. */
  private refusal: GatewayError | undefined = undefined;
  /** The candidate that has just refused the request, and gets it again with a repair. */
  private repaired: Candidate | undefined = undefined;
  /** The error of the first target that did not support the request. */
  private unsupported: GatewayError | undefined = undefined;

  constructor(
    private readonly requested: Route,
    private readonly scope: RequestScope,
    private readonly attempt: AttemptFunction<T>,
    private readonly quotaQueue: QuotaQueue,
    private readonly clock: Clock = performance,
  ) {
    this.chain = new RouteChain(requested);
    this.maxAttempts = requested.config.maxAttempts;
  }

  async run(): Promise<T> {
    for (;;) {
      if (this.scope.aborted !== undefined) throw this.scope.aborted;
      const candidate =
        this.repaired ?? this.nextUntried() ?? (await (this.mayQueue() ? this.nextFromQueue() : this.nextRetry()));
      this.repaired = undefined;
      // During the wait, the target may have entered a cooldown, or another request may have become its probe.
      if (candidate.target.health.waitMs(this.clock.now()) > 0) continue;
      const lease = this.lease(candidate);
      try {
        const result = await this.attempt(lease);
        lease.succeed();
        return result;
      } catch (thrown) {
        const error = GatewayError.from(thrown);
        lease.fail(error, candidate.tries > 1);
        if (this.scope.committed || !this.recover(error, candidate)) throw error;
      }
    }
  }

  private nextUntried(): Candidate | undefined {
    const now = this.clock.now();
    while (!this.chainEnded) {
      const route = this.chain.current;
      const untried = route.targets.filter(
        (target) => !this.tried.includes(target.health) && !this.skipIfDrained(target),
      );
      const available = untried.filter(({ health }) => health.waitMs(now) <= 0);
      // Each fallback gets one attempt, even when `maxAttempts` has been reached.
      if (available.length > 0 && (this.attemptsOnRoute === 0 || this.attempts < this.maxAttempts)) {
        const target = available.length === 1 ? (available[0] as Target) : this.pick(available, route);
        if (available.length < untried.length)
          for (const other of skippedFor(untried, target, route, now))
            this.scope.skipped?.(other, skipReason(other, now));
        return { target, route, tries: 0 };
      }
      for (const target of untried) {
        this.candidates.push({ target, route, tries: 0 });
        this.scope.skipped?.(target, skipReason(target, now));
      }
      this.chainEnded = !this.chain.advance();
      this.attemptsOnRoute = 0;
    }
    return undefined;
  }

  private skipIfDrained(target: Target): boolean {
    if (!target.isDrained) return false;
    this.scope.skipped?.(target, 'drained');
    return (this.skippedDrained = true);
  }

  private pick(all: readonly Target[], { config: { strategy } }: Route): Target {
    const tier = Math.min(...all.map(({ config }) => config.tier));
    const available = all.filter(({ config }) => config.tier === tier);
    const targets =
      strategy === 'lowest-cost' ? cheapest(available, (target) => this.scope.expectedCost(target)) : available;
    // The `ordered` strategy already keeps a conversation on one target, so it needs no affinity.
    const sticky = strategy === 'ordered' ? undefined : pickByAffinity(targets, this.scope.affinity);
    return sticky ?? PICK[strategy](targets, this.scope.stream);
  }

  /** Returns true if a target at its quota is worth queueing for. A target that is now in cooldown is not. */
  private mayQueue(): boolean {
    const now = this.clock.now();
    const isUsable = ({ target }: Candidate): boolean =>
      this.attempts < this.maxAttempts && target.health.waitMs(now) <= 0;
    this.candidates.push(...this.atQuota.filter((candidate) => !isUsable(candidate)));
    this.atQuota = this.atQuota.filter(isUsable);
    return this.atQuota.length > 0;
  }

  private async nextFromQueue(): Promise<Candidate> {
    const freed = await this.quotaQueue.queue(this.atQuota.map(({ target }) => target));
    return this.atQuota.find(({ target }) => target === freed) as Candidate;
  }

  /** Waits for the candidate that can be tried soonest. Throws the request's error if no retry is possible in time. */
  private async nextRetry(): Promise<Candidate> {
    const now = this.clock.now();
    const delay = ({ target, tries }: Candidate): number => Math.max(target.health.retryAt - now, backoff(tries));
    const [next] = this.candidates
      .filter(({ target }) => target.health.breaker.waitMs(now) <= 0 && target.health.retryAt - now < MAX_WAIT_MS)
      .map((candidate) => ({ candidate, ms: delay(candidate) }))
      .sort((a, b) => a.ms - b.ms);
    // Waits are limited as well as attempts, because other requests can keep extending a target's cooldown.
    const exhausted = this.attempts >= this.maxAttempts || this.waits++ >= this.maxAttempts;
    if (next === undefined || exhausted || now + next.ms >= this.scope.deadline)
      throw this.failure ?? this.unavailable(now);
    // Jitter keeps requests that got the same `Retry-After` from all retrying at the same moment.
    await this.scope.wait(next.ms + 2 + Math.random() * JITTER_MS);
    return next.candidate;
  }

  private lease(candidate: Candidate): Lease {
    this.attempts++;
    this.attemptsOnRoute++;
    candidate.tries++;
    this.tried.push(candidate.target.health);
    const { config } = candidate.route;
    const timeout = this.scope.stream ? config.firstTokenTimeout : config.answerTimeout;
    const filterFallsBack = this.chain.canDivert('contentFilterFallbacks');
    return new Lease(candidate.target, candidate.route, timeout, filterFallsBack, this.scope, this.clock);
  }

  /** Updates the candidates after a failed attempt. Returns false if no further attempt could help. */
  private recover(error: GatewayError, candidate: Candidate): boolean {
    this.candidates = this.candidates.filter(({ target }) => target.health !== candidate.target.health);
    this.atQuota = this.atQuota.filter(({ target }) => target.health !== candidate.target.health);
    switch (error.kind) {
      case 'provider':
      case 'timeout':
      case 'rate_limit':
        this.candidates.push(candidate);
        // A transient error is reported in preference to a permanent one, because the client can retry it.
        this.failure = error;
        return true;
      case 'unsuited':
      case 'full':
        // Nothing was sent to the provider, so this does not count as an attempt.
        this.refund(candidate);
        if (error.kind === 'full') {
          this.atQuota.push(candidate);
          this.scope.skipped?.(candidate.target, error.code === 'budget_reserved' ? error.code : 'quota_reached');
        } else {
          this.unsupported ??= error;
          this.scope.skipped?.(candidate.target, 'unsuited', error.message);
        }
        return true;
      case 'not_found':
      case 'misconfigured':
        this.failure ??= error;
        return true;
      case 'context_overflow':
      case 'content_filter':
        this.failure = error;
        this.candidates = [];
        this.atQuota = [];
        this.attemptsOnRoute = 0;
        this.chainEnded = false;
        return this.chain.divert(
          error.kind === 'content_filter' ? 'contentFilterFallbacks' : 'contextOverflowFallbacks',
        );
      case 'request':
        return this.recoverFromRefusal(error, candidate);
      case 'gateway':
      case 'cancelled':
        return false;
    }
  }

  private recoverFromRefusal(error: GatewayError, candidate: Candidate): boolean {
    if (error.recourse === 'retry-repaired') {
      // The attempt function limits the number of repairs, so they need no share of `maxAttempts`.
      this.refund(candidate);
      this.candidates.push((this.repaired = candidate));
      return true;
    }
    if (error.recourse === 'fall-back') this.refusal ??= error;
    if (error.recourse === undefined || this.refusal === undefined) return false;
    if (this.failure === undefined || !TRANSIENT.has(this.failure.kind)) this.failure = this.refusal;
    return true;
  }

  private refund(candidate: Candidate): void {
    this.attempts--;
    this.attemptsOnRoute--;
    candidate.tries--;
  }

  /** Returns the error for a request that made no attempt, because no target could take it. */
  private unavailable(now: number): GatewayError {
    if (this.candidates.length === 0 && this.skippedDrained) {
      const message = `Every target of "${this.requested.config.name}" that could serve this request has been drained.`;
      return new GatewayError({ kind: 'gateway', status: 503, code: 'target_drained', message });
    }
    if (this.candidates.length === 0 && this.unsupported !== undefined) return this.unsupported;
    const healths = this.candidates.map(({ target }) => target.health);
    const soonest = healths.reduce((a, b) => (b.waitMs(now) < a.waitMs(now) ? b : a));
    const retryAfterMs = soonest.waitMs(now);
    const subject = `Every target of "${this.requested.config.name}" is in cooldown`;
    if (soonest.retryAt > now && soonest.isRateLimited) {
      const message = `${subject}, because its provider reported a rate limit.`;
      return new GatewayError({ kind: 'rate_limit', status: 429, code: 'rate_limit_exceeded', message, retryAfterMs });
    }
    const message = `${subject} after failures at its provider.`;
    return new GatewayError({ kind: 'gateway', status: 503, code: 'no_healthy_target', message, retryAfterMs });
  }
}

/** Returns a random delay between half and all of a ceiling that doubles with each try. */
function backoff(tries: number): number {
  if (tries === 0) return 0;
  return Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), MAX_WAIT_MS / 2) * (0.5 + Math.random() / 2);
}
