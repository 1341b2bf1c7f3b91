import type { SkippedTarget } from '@sluice/core';
import type { Route, Target } from './model-table';

/** Returns the targets in cooldown that could have been picked instead of `chosen`, except those ranked after it. */
export function skippedFor(untried: readonly Target[], chosen: Target, { config }: Route, now: number): Target[] {
  const position = untried.indexOf(chosen);
  return untried.filter(({ health, config: { tier } }, i) => {
    const isLater =
      tier === chosen.config.tier ? config.strategy === 'ordered' && i > position : tier > chosen.config.tier;
    return !isLater && health.waitMs(now) > 0;
  });
}

export function skipReason({ health }: Target, now: number): SkippedTarget['reason'] {
  if (health.breaker.waitMs(now) > 0) return 'breaker_open';
  return health.retryAt > now ? 'resting' : 'attempts_spent';
}
