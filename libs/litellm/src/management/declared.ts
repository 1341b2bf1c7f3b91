import type { TeamConfig } from '@sluice/config';
import type { Policy } from '@sluice/core';
import type { Settings, SettingsOfTeam } from '../accounts/facts';

/** Converts the policy of a declared key or team into the form of stored settings. */
export function settingsOf({ models, tools, limits, budget, extraBudgets, blocked, guardrails }: Policy): Settings {
  return {
    models,
    tools,
    rpm: limits.rpm,
    tpm: limits.tpm,
    max_concurrent: limits.maxConcurrent,
    budget: budget && { usd: budget.limit / 1e9, period: budget.period },
    budgets: extraBudgets.map(({ limit, period, model }) => ({ usd: limit / 1e9, period, model })),
    blocked,
    guardrails,
  };
}

export function settingsOfTeam(team: TeamConfig): SettingsOfTeam {
  const { budget, ...limits } = team.memberDefaults ?? {};
  return { ...settingsOf(team), member_budget: budget, member_limits: limits };
}
