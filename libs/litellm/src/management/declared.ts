import type { Policy } from '@sluice/core';
import type { Settings } from '../accounts/facts';

/** Converts the policy of a declared key or team into the form of stored settings. */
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
