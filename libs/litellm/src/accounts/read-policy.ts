import type { CatalogSnapshot } from '@sluice/catalog';
import type { Settings } from './facts';
import { isEmpty, type Fields } from './fields';
import { toModels, type LitellmKind } from './model-lists';
import { readIncrease, readSpendPolicy, type Increase, type SpendReading } from './read-budgets';

/** Restrictions that LiteLLM enforces and Sluice cannot. They are rejected both as fields and inside `metadata`. */
const UNENFORCED = [
  ...['model_rpm_limit', 'model_tpm_limit', 'enforced_params', 'policies'],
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
  ...['logging', 'callback_settings', 'secret_manager_settings'],
  ...['allowed_passthrough_routes', 'allowed_vector_store_indexes', 'disable_global_guardrails', 'prompts'],
  'team_member_key_duration',
];

/** Settings in the metadata that Sluice keeps in fields of their own. */
const MOVED = ['guardrails', 'temp_budget_increase', 'temp_budget_expiry'];

/** LiteLLM's name for the routes that a key with no role can call. */
const INFERENCE_ROUTES = 'llm_api_routes';

export interface Reading extends SpendReading {
  /** The temporary increase, which belongs to the budget that the account ends up with. */
  readonly increase: Increase | null | undefined;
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
  const spend = readSpendPolicy(fields, before);
  const { metadata, named, unapplied, increase } = readMetadata(fields, before);
  const given = fields.texts('guardrails') ?? undefined;
  const names = (given ?? named) && [...new Set([...(given ?? []), ...(named ?? [])])];
  for (const name of names ?? [])
    if (!guardrails.has(name)) fields.refuse('guardrails', `names ${JSON.stringify(name)}, which the config lacks`);
  return {
    policy: {
      models: list && toModels(list, kind),
      ...spend.policy,
      blocked: fields.flag('blocked') ?? undefined,
      guardrails: names?.filter((name) => guardrails.has(name)),
      metadata,
    },
    facts: { models: list && (list.length === 0 ? null : list), ...spend.facts },
    increase: kind === 'key' ? increaseOf(readIncrease(fields), increase) : undefined,
    unapplied,
  };
}

function increaseOf(own: Reading['increase'], inMetadata: Reading['increase']): Reading['increase'] {
  return own === undefined ? inMetadata : own;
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
): Pick<Reading, 'increase' | 'unapplied'> & { metadata?: Record<string, unknown>; named?: string[] } {
  const given = fields.record('metadata') ?? undefined;
  const tags = fields.texts('tags') ?? undefined;
  const inner = fields.within('metadata', given ?? {});
  inner.refuseAny([...UNENFORCED, 'model_max_budget', 'budget_limits']);
  const kept = Object.entries(given ?? before.metadata ?? {}).filter(
    ([name]) => given === undefined || (!MOVED.includes(name) && !UNAPPLIED.includes(name)),
  );
  return {
    metadata: (given ?? tags) && { ...Object.fromEntries(kept), ...(tags && { tags }) },
    named: isEmpty(inner.raw('guardrails')) ? undefined : (inner.texts('guardrails') ?? undefined),
    increase: readIncrease(inner),
    unapplied: UNAPPLIED.filter((name) => !isEmpty(inner.raw(name))).map((name) => `metadata.${name}`),
  };
}
