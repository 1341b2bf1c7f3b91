import { hash } from 'node:crypto';
import { Logger } from '@nestjs/common';
import { Breaker, type BreakerState } from './breaker';
import type { LearnedRules } from './learned-rules';

/** The longest cooldown that a `Retry-After` can start. The provider is then retried, in case its quota was raised. */
const MAX_COOLDOWN_MS = 5 * 60_000;

/** The weight of the newest sample in the latency average. */
const LATENCY_SMOOTHING = 0.3;

/** Clients choose the models under a wildcard, so only this many are remembered. */
const MAX_MODELS_PER_TARGET = 1000;

const logger = new Logger('routing');

/** The circuit breaker, cooldown, load, latency and learned rules of one model at one provider. */
export class TargetHealth {
  /** An id that is the same on every replica and after a restart, as long as the provider keeps its name. */
  readonly id: string;
  readonly breaker: Breaker;
  inFlight = 0;
  /** The end of the cooldown that the provider asked for with `Retry-After`. */
  retryAt = 0;
  /** True if that cooldown came from a rate limit. */
  isRateLimited = false;
  /** Absent until the target has taught the gateway a rule. */
  learned: LearnedRules | undefined = undefined;
  private streamLatency: number | undefined = undefined;
  private nonStreamingLatency: number | undefined = undefined;

  constructor(provider: string, model: string) {
    this.id = hash('sha256', `${provider} ${model}`).slice(0, 12);
    this.breaker = new Breaker((state) =>
      logger.warn(`The breaker of "${model}" at the provider "${provider}" is now ${state}.`),
    );
  }

  waitMs(now: number): number {
    return Math.max(this.retryAt - now, this.breaker.waitMs(now));
  }

  startCooldown(now: number, ms: number, isRateLimited: boolean): void {
    this.retryAt = Math.max(this.retryAt, now + Math.min(ms, MAX_COOLDOWN_MS));
    this.isRateLimited = isRateLimited;
  }

  /** Returns the average time to first content, which for a non-streaming response includes all of its generation. */
  latency(stream: boolean): number | undefined {
    return stream ? this.streamLatency : this.nonStreamingLatency;
  }

  observeLatency(stream: boolean, ms: number): void {
    const before = this.latency(stream) ?? ms;
    const average = before + LATENCY_SMOOTHING * (ms - before);
    if (stream) this.streamLatency = average;
    else this.nonStreamingLatency = average;
  }
}

/** A configured target's state. For a wildcard, `inFlight` is the sum over its models and the rest are the worst. */
export interface TargetStatus {
  readonly provider: string;
  readonly target: string;
  readonly breaker: BreakerState;
  readonly inFlight: number;
  readonly nonStreamingLatency: number | undefined;
  readonly streamLatency: number | undefined;
}

/** The health of one configured target. Under a wildcard each model has its own, since each has its own quota. */
export class TargetHealthSet {
  readonly byModel = new Map<string, TargetHealth>();

  constructor(
    readonly provider: string,
    readonly target: string,
  ) {}

  status(now: number): TargetStatus {
    const models = [...this.byModel.values()];
    const states = new Set(models.map(({ breaker }) => breaker.state(now)));
    const slowest = (stream: boolean): number | undefined => {
      const known = models.flatMap((health) => health.latency(stream) ?? []);
      return known.length === 0 ? undefined : Math.max(...known);
    };
    return {
      provider: this.provider,
      target: this.target,
      breaker: states.has('open') ? 'open' : states.has('half-open') ? 'half-open' : 'closed',
      inFlight: models.reduce((sum, { inFlight }) => sum + inFlight, 0),
      nonStreamingLatency: slowest(false),
      streamLatency: slowest(true),
    };
  }

  /** Returns a model's health. The least recently used is evicted, so a flood of wrong names spares those in use. */
  of(model: string): TargetHealth {
    const health = this.byModel.get(model) ?? new TargetHealth(this.provider, model);
    this.byModel.delete(model);
    if (this.byModel.size >= MAX_MODELS_PER_TARGET) this.byModel.delete(this.byModel.keys().next().value as string);
    this.byModel.set(model, health);
    return health;
  }
}
