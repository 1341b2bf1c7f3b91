import type { SkippedTarget } from '@sluice/core';
import type { Route, Target } from './model-table';

/** The resting targets that could have been chosen in place of this one. Those that come after it were not needed. */
export function passedOver(untried: readonly Target[], chosen: Target, { config }: Route, now: number): Target[] {
  const place = untried.indexOf(chosen);
  return untried.filter(({ health, config: { tier } }, i) => {
    const isLater =
      tier === chosen.config.tier ? config.strategy === 'ordered' && i > place : tier > chosen.config.tier;
    return !isLater && health.waitMs(now) > 0;
  });
}

export function whySkipped({ health }: Target, now: number): SkippedTarget['reason'] {
  if (health.breaker.waitMs(now) > 0) return 'breaker_open';
  return health.restUntil > now ? 'resting' : 'attempts_spent';
}
