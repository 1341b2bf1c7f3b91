import { isoTime, periodAt } from '@sluice/core';
import { durationOf, periodOf, spellPeriod } from '../accounts/durations';
import type { Settings } from '../accounts/facts';

/** Returns the columns of LiteLLM's table of budgets, which its other tables have too. */
export function limitsOf(settings: Settings): Record<string, unknown> {
  const { budgets = [] } = settings;
  const ofPeriods = budgets.flatMap(({ model, usd, period }) =>
    model ? [] : { max_budget: usd, budget_duration: spellPeriod(period) },
  );
  const ofModels = budgets.flatMap(({ model, usd, period }) =>
    model ? [[model, { budget_limit: usd, time_period: spellPeriod(period) }] as const] : [],
  );
  return {
    max_budget: settings.budget?.usd ?? null,
    soft_budget: settings.litellm?.soft_budget ?? null,
    budget_duration: durationOf(settings),
    budget_reset_at: isoTime(periodAt(periodOf(settings), Date.now()).end),
    rpm_limit: settings.rpm ?? null,
    tpm_limit: settings.tpm ?? null,
    max_parallel_requests: settings.max_concurrent ?? null,
    model_max_budget: Object.fromEntries(ofModels),
    ...(ofPeriods.length > 0 && { budget_limits: ofPeriods }),
  };
}

/** LiteLLM keeps the limits of a member, a customer or a tag in a related row. */
export function budgetTableOf(settings: Settings): {
  budget_id: string | null;
  litellm_budget_table: Record<string, unknown> | null;
} {
  const { budget, budgets, rpm, tpm, max_concurrent, litellm: { budget_id = null } = {} } = settings;
  const hasRow = budget_id !== null || [budget, budgets, rpm, tpm, max_concurrent].some(Boolean);
  return { budget_id, litellm_budget_table: hasRow ? { budget_id, ...limitsOf(settings) } : null };
}
