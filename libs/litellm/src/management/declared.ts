import type { Policy } from '@sluice/core';
import type { Settings } from '../accounts/facts';

/** A key or a team from the config, in the form of a stored one. */
export function settingsOf({ models, limits, budget, blocked, guardrails }: Policy): Settings {
  return {
    models,
    rpm: limits.rpm,
    tpm: limits.tpm,
    max_concurrent: limits.maxConcurrent,
    budget: budget && { usd: budget.limit / 1e9, period: budget.period },
    blocked,
    guardrails,
  };
}
