import type { CatalogSnapshot } from '@sluice/catalog';
import { MAX_LIMIT, type PolicySettings } from '@sluice/config';
import { MAX_BUDGET_USD } from '@sluice/core';
import { BUDGET_DURATIONS, periodOf, toPeriod } from './durations';
import type { Changes, Facts, Settings } from './facts';
import { isEmpty, type Fields } from './fields';
import { toModels, type LitellmKind } from './model-lists';

export const LIMITS = { rpm: 'rpm_limit', tpm: 'tpm_limit', max_concurrent: 'max_parallel_requests' } as const;

/** Restrictions that LiteLLM enforces and Sluice cannot. They are rejected both as fields and inside `metadata`. */
const UNENFORCED = [
  ...['model_max_budget', 'model_rpm_limit', 'model_tpm_limit', 'budget_limits', 'enforced_params', 'policies'],
  ...['allowed_tools', 'disable_fallbacks', 'enforced_batch_output_expires_after', 'enforced_file_expires_after'],
];
/**
 * Restrictions that are rejected only as top-level fields. Aliases count as restrictions, because an alias can send a
 * request to a cheaper model.
 */
const UNENFORCED_FIELDS = [
  ...['permissions', 'allowed_cache_controls', 'aliases', 'model_aliases', 'config', 'router_settings', 'agent_id'],
];

/** Settings in the metadata that restrict nothing, and that Sluice does not act on. The first three hold secrets. */
const UNAPPLIED = [
  ...['logging', 'callback_settings', 'secret_manager_settings', 'temp_budget_increase', 'temp_budget_expiry'],
  ...['allowed_passthrough_routes', 'allowed_vector_store_indexes', 'disable_global_guardrails', 'prompts'],
  'team_member_key_duration',
];

/** LiteLLM's name for the routes that a key with no role can call. */
const INFERENCE_ROUTES = 'llm_api_routes';

export interface Reading {
  readonly policy: Changes<PolicySettings>;
  readonly facts: Changes<Facts>;
  /** The fields of the metadata that were left out. */
  readonly unapplied: readonly string[];
}

/** Reads what keys, teams and users have in common, as changes to `before`. */
export function readPolicy(
  fields: Fields,
  kind: LitellmKind,
  before: Settings,
  { guardrails }: CatalogSnapshot,
): Reading {
  fields.refuseAny([...UNENFORCED, ...UNENFORCED_FIELDS]);
  const list = fields.texts('models') ?? undefined;
  const budget = readBudget(fields, before);
  const { metadata, named, unapplied } = readMetadata(fields, before);
  const given = fields.texts('guardrails') ?? undefined;
  const names = (given ?? named) && [...new Set([...(given ?? []), ...(named ?? [])])];
  for (const name of names ?? [])
    if (!guardrails.has(name)) fields.refuse('guardrails', `names ${JSON.stringify(name)}, which the config lacks`);
  return {
    policy: {
      models: list && toModels(list, kind),
      ...readLimits(fields),
      budget: budget.budget,
      blocked: fields.flag('blocked') ?? undefined,
      guardrails: names?.filter((name) => guardrails.has(name)),
      metadata,
    },
    facts: { models: list && (list.length === 0 ? null : list), ...budget.facts },
    unapplied,
  };
}

export function readLimits(fields: Fields): Changes<Pick<PolicySettings, keyof typeof LIMITS>> {
  const limits = Object.entries(LIMITS).map(([ours, theirs]) => {
    const limit = fields.count(theirs);
    return [ours, limit && Math.min(limit, MAX_LIMIT)] as const;
  });
  return Object.fromEntries(limits);
}

export function readBudget(
  fields: Fields,
  before: Settings,
): { budget: Changes<PolicySettings>['budget']; facts: Changes<Facts> } {
  const [max, soft] = [fields.dollars('max_budget'), fields.dollars('soft_budget')];
  const duration = fields.text('budget_duration');
  const period = duration === undefined ? periodOf(before) : toPeriod(duration);
  if (period === undefined)
    fields.refuse('budget_duration', `must be one of ${BUDGET_DURATIONS.join(', ')}: Sluice has no other periods`);
  const facts = { soft_budget: soft, budget_duration: period && duration };
  if ([max, soft, duration].every((value) => value === undefined)) return { budget: undefined, facts };
  const usd = max === undefined ? before.budget?.usd : max;
  if (usd == null) return { budget: null, facts };
  const alertAt = soft === undefined ? before.litellm?.soft_budget : soft;
  const alerts = alertAt && usd > 0 ? [Math.min(Math.max(Math.round((100 * alertAt) / usd), 1), 100)] : undefined;
  // The admin API edits a budget field by field, so only a null restores the default alerts.
  const cleared = soft === null && before.litellm?.soft_budget !== undefined ? { alerts: null as never } : {};
  const budget = { usd: Math.min(usd, MAX_BUDGET_USD), period: period ?? 'total', ...cleared };
  return { budget: alerts ? { ...budget, alerts } : budget, facts };
}

/** Reads a key's allowed routes. Rejects a list that omits any route which a key with no role can call. */
export function readRoutes(fields: Fields): string[] | null | undefined {
  const type = fields.choice('key_type', ['default', 'llm_api']);
  const routes = fields.texts('allowed_routes');
  if (routes?.length && !routes.includes(INFERENCE_ROUTES)) {
    fields.refuse('allowed_routes', `cannot be enforced by Sluice, unless it has ${INFERENCE_ROUTES}`);
    return undefined;
  }
  return type === 'llm_api' ? [INFERENCE_ROUTES] : routes?.length === 0 ? null : routes;
}

function readMetadata(
  fields: Fields,
  before: Settings,
): { metadata: Record<string, unknown> | undefined; named: string[] | undefined; unapplied: string[] } {
  const given = fields.record('metadata') ?? undefined;
  const tags = fields.texts('tags') ?? undefined;
  const inner = fields.within('metadata', given ?? {});
  inner.refuseAny(UNENFORCED);
  const kept = Object.entries(given ?? before.metadata ?? {}).filter(
    ([name]) => given === undefined || (name !== 'guardrails' && !UNAPPLIED.includes(name)),
  );
  return {
    metadata: (given ?? tags) && { ...Object.fromEntries(kept), ...(tags && { tags }) },
    named: isEmpty(inner.raw('guardrails')) ? undefined : (inner.texts('guardrails') ?? undefined),
    unapplied: UNAPPLIED.filter((name) => !isEmpty(inner.raw(name))).map((name) => `metadata.${name}`),
  };
}
