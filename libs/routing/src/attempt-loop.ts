import { performance } from 'node:perf_hooks';
import { GatewayError, type Clock } from '@sluice/core';
import { pickByAffinity } from './affinity';
import { Lease, type AttemptFunction } from './lease';
import type { Route, Target } from './model-table';
import type { RequestScope, WaitingRoom } from './request-scope';
import { RouteChain } from './route-chain';
import { passedOver, whySkipped } from './skips';
import { PICK, cheapest } from './strategies';
import type { TargetHealth } from './target-health';

/** A `Retry-After` this long is the client's to wait out. */
const MAX_WAIT_MS = 5000;
const FIRST_BACKOFF_MS = 250;
const JITTER_MS = 100;

/** A target that was met on the way and may yet be worth an attempt. */
interface Candidate {
  readonly target: Target;
  readonly route: Route;
  tries: number;
}

/**
 * The only retry loop. It goes once through the model's targets and then its fallbacks, and only
 * then, while attempts are left, back to targets whose failure may have passed.
 */
export class AttemptLoop<T> {
  private readonly chain: RouteChain;
  private readonly maxAttempts: number;
  private readonly tried: TargetHealth[] = [];
  private candidates: Candidate[] = [];
  /** Those that had no room under their quotas. */
  private full: Candidate[] = [];
  private attempts = 0;
  private attemptsOnRoute = 0;
  private waits = 0;
  private chainEnded = false;
  private failure: GatewayError | undefined = undefined;
  /** Why the first target that was ruled out could not take the request. */
  private refusal: GatewayError | undefined = undefined;

  constructor(
    private readonly requested: Route,
    private readonly scope: RequestScope,
    private readonly attempt: AttemptFunction<T>,
    private readonly room: WaitingRoom,
    private readonly clock: Clock = performance,
  ) {
    this.chain = new RouteChain(requested);
    this.maxAttempts = requested.config.maxAttempts;
  }

  async run(): Promise<T> {
    for (;;) {
      if (this.scope.aborted !== undefined) throw this.scope.aborted;
      const candidate = this.nextUntried() ?? (await (this.mayQueue() ? this.nextWithRoom() : this.nextRetry()));
      // Its breaker may have let another request through during the wait.
      if (candidate.target.health.waitMs(this.clock.now()) > 0) continue;
      const lease = this.lease(candidate);
      try {
        const answer = await this.attempt(lease);
        lease.succeed();
        return answer;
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
      const untried = route.targets.filter(({ health }) => !this.tried.includes(health));
      const available = untried.filter(({ health }) => health.waitMs(now) <= 0);
      // Each fallback gets one attempt, even when the budget is spent.
      if (available.length > 0 && (this.attemptsOnRoute === 0 || this.attempts < this.maxAttempts)) {
        const target = available.length === 1 ? (available[0] as Target) : this.pick(available, route);
        if (available.length < untried.length)
          for (const other of passedOver(untried, target, route, now))
            this.scope.skipped?.(other, whySkipped(other, now));
        return { target, route, tries: 0 };
      }
      for (const target of untried) {
        this.candidates.push({ target, route, tries: 0 });
        this.scope.skipped?.(target, whySkipped(target, now));
      }
      this.chainEnded = !this.chain.advance();
      this.attemptsOnRoute = 0;
    }
    return undefined;
  }

  private pick(all: readonly Target[], { config: { strategy } }: Route): Target {
    const tier = Math.min(...all.map(({ config }) => config.tier));
    const available = all.filter(({ config }) => config.tier === tier);
    const targets =
      strategy === 'lowest-cost' ? cheapest(available, (target) => this.scope.expectedCost(target)) : available;
    // An order keeps a conversation on one target by itself.
    const held = strategy === 'ordered' ? undefined : pickByAffinity(targets, this.scope.affinity);
    return held ?? PICK[strategy](targets, this.scope.stream);
  }

  /** A full target that has since begun to rest is no longer worth queueing for. */
  private mayQueue(): boolean {
    const now = this.clock.now();
    const isWorthIt = ({ target }: Candidate): boolean =>
      this.attempts < this.maxAttempts && target.health.waitMs(now) <= 0;
    this.candidates.push(...this.full.filter((candidate) => !isWorthIt(candidate)));
    this.full = this.full.filter(isWorthIt);
    return this.full.length > 0;
  }

  private async nextWithRoom(): Promise<Candidate> {
    const freed = await this.room.queue(this.full.map(({ target }) => target));
    return this.full.find(({ target }) => target === freed) as Candidate;
  }

  /** Waits for the candidate that can be tried soonest. Throws the request's failure if none is worth it. */
  private async nextRetry(): Promise<Candidate> {
    const now = this.clock.now();
    const delay = ({ target, tries }: Candidate): number => Math.max(target.health.restUntil - now, backoff(tries));
    const [next] = this.candidates
      .filter(({ target }) => target.health.breaker.waitMs(now) <= 0 && target.health.restUntil - now < MAX_WAIT_MS)
      .map((candidate) => ({ candidate, ms: delay(candidate) }))
      .sort((a, b) => a.ms - b.ms);
    // Waits are counted too: other requests can keep extending a target's rest.
    const spent = this.attempts >= this.maxAttempts || this.waits++ >= this.maxAttempts;
    if (next === undefined || spent || now + next.ms >= this.scope.deadline)
      throw this.failure ?? (this.candidates.length > 0 ? undefined : this.refusal) ?? this.unavailable(now);
    // Jitter on top, so that all who were told the same moment do not return in it.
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
    return new Lease(candidate.target, timeout, filterFallsBack, this.scope, this.clock);
  }

  /** Decides what a failure leaves to be tried, and says whether anything could still help. */
  private recover(error: GatewayError, candidate: Candidate): boolean {
    this.candidates = this.candidates.filter(({ target }) => target.health !== candidate.target.health);
    this.full = this.full.filter(({ target }) => target.health !== candidate.target.health);
    switch (error.kind) {
      case 'provider':
      case 'timeout':
      case 'rate_limit':
        this.candidates.push(candidate);
        // The client hears of a failure that may pass rather than one that will not, since it can act on that.
        this.failure = error;
        return true;
      case 'unsuited':
      case 'full':
        // Nothing was sent, so no attempt is spent.
        this.attempts--;
        this.attemptsOnRoute--;
        candidate.tries--;
        if (error.kind === 'full') this.full.push(candidate);
        else this.refusal ??= error;
        if (error.kind === 'full')
          this.scope.skipped?.(candidate.target, error.code === 'budget_reserved' ? error.code : 'quota_reached');
        else this.scope.skipped?.(candidate.target, 'unsuited', error.message);
        return true;
      case 'not_found':
      case 'misconfigured':
        this.failure ??= error;
        return true;
      case 'context_overflow':
      case 'content_filter':
        this.failure = error;
        this.candidates = [];
        this.full = [];
        this.attemptsOnRoute = 0;
        this.chainEnded = false;
        return this.chain.divert(
          error.kind === 'content_filter' ? 'contentFilterFallbacks' : 'contextOverflowFallbacks',
        );
      case 'request':
      case 'gateway':
      case 'cancelled':
        return false;
    }
  }

  /** No attempt could be made at all. */
  private unavailable(now: number): GatewayError {
    const healths = this.candidates.map(({ target }) => target.health);
    const soonest = healths.reduce((a, b) => (b.waitMs(now) < a.waitMs(now) ? b : a));
    const retryAfterMs = soonest.waitMs(now);
    const subject = `Every target of "${this.requested.config.name}" is resting`;
    if (soonest.restUntil > now && soonest.restsForRateLimit) {
      const message = `${subject}, because its provider reported a rate limit.`;
      return new GatewayError({ kind: 'rate_limit', status: 429, code: 'rate_limit_exceeded', message, retryAfterMs });
    }
    const message = `${subject} after failures at its provider.`;
    return new GatewayError({ kind: 'gateway', status: 503, code: 'no_healthy_target', message, retryAfterMs });
  }
}

/** Doubles with each try, and lies anywhere in the upper half of that. */
function backoff(tries: number): number {
  if (tries === 0) return 0;
  return Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), MAX_WAIT_MS / 2) * (0.5 + Math.random() / 2);
}
