import { RATE_NAMES as RATES, coversTools, type KeySettings } from '@sluice/config';
import { DEFAULT_ALERTS, ModelPattern, forbidden, type Period } from '@sluice/core';
import { keySettings, type KeyRow } from './key-row';

const FIELDS = ['blocked', 'models', ...RATES, 'budget', 'budgets', 'expires_at', 'guardrails', 'tools'] as const;

type Field = (typeof FIELDS)[number];

/** The restrictions that admins have put on a key. A team admin may tighten them, and may not loosen them. */
export type AdminLimits = Pick<KeySettings, Field>;

/** The periods that always contain a whole period of each kind. A week can span two months. */
const CONTAINING: Readonly<Record<Period, readonly Period[]>> = {
  day: ['day', 'week', 'month', 'total'],
  week: ['week', 'total'],
  month: ['month', 'total'],
  total: ['total'],
};

/**
 * Returns the limits that admins have set on a key. If the key was last written by something that does not record
 * them, such as an earlier release or an import, all its settings count as set by an admin.
 */
export function adminLimitsOf(row: KeyRow): AdminLimits {
  const stored = row.admin_limits ? (JSON.parse(row.admin_limits) as { revision: number; limits: object }) : undefined;
  const settings = keySettings(row);
  // An earlier release leaves `tools` out of the limits that it records, and a list that grants must never be unbounded.
  const tools = settings.tools_only_limit ? undefined : settings.tools;
  return limitsAfter(stored?.revision === row.revision ? { tools, ...stored.limits } : settings, {}, {});
}

/**
 * Returns the limits after an admin has sent `input`, which resulted in `settings`. A field that the admin sent counts
 * even if its value is unchanged, so that a team admin cannot unblock a key that both of them have blocked.
 */
export function limitsAfter(
  before: AdminLimits,
  input: Partial<Record<Field, unknown>>,
  settings: AdminLimits,
): AdminLimits {
  const entries = FIELDS.map((field) => [field, input[field] === undefined ? before[field] : settings[field]] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== false));
}

/** Throws a 403 that names the first of the `changed` fields which is looser than an admin set it. */
export function checkNotLoosened(
  limits: AdminLimits,
  settings: AdminLimits,
  changed: readonly string[],
  groups: readonly string[],
): void {
  const field = firstLoosened(limits, settings, changed, groups);
  if (field === undefined) return;
  const name = field.split('.')[0] as Field;
  const message = `An admin set "${name}" to ${JSON.stringify(limits[name])}. Only an admin can loosen "${field}".`;
  throw forbidden('role_required', message, name);
}

/** Returns the first of the `changed` fields that is looser in `settings` than in `limits`, such as `budget.usd`. */
export function firstLoosened(
  limits: AdminLimits,
  settings: AdminLimits,
  changed: readonly string[],
  groups: readonly string[],
): string | undefined {
  return loosened(limits, settings, groups).find((name) => changed.includes(name.split('.')[0] as string));
}

function loosened(limits: AdminLimits, settings: AdminLimits, groups: readonly string[]): string[] {
  const { blocked, models, tools, budget, budgets = [], expires_at, guardrails = [] } = limits;
  const expiry = (text: string | undefined): number => (text === undefined ? Infinity : Date.parse(text));
  const isLooser = {
    blocked: blocked && !settings.blocked,
    models: models && !settings.models?.every((entry) => covers(models, entry, groups)),
    tools: tools && !settings.tools?.every((pattern) => coversTools(tools, pattern)),
    ...Object.fromEntries(RATES.map((rate) => [rate, (settings[rate] ?? Infinity) > (limits[rate] ?? Infinity)])),
    ...(budget && loosenedBudget(budget, settings.budget)),
    budgets: !budgets.every((limit) =>
      settings.budgets?.some(
        (own) => (own.model ?? '') === (limit.model ?? '') && !Object.values(loosenedBudget(limit, own)).some(Boolean),
      ),
    ),
    expires_at: expiry(settings.expires_at) > expiry(expires_at),
    guardrails: guardrails.some((name) => !settings.guardrails?.includes(name)),
  };
  return Object.entries(isLooser).flatMap(([field, is]) => (is ? field : []));
}

function loosenedBudget(
  limit: NonNullable<AdminLimits['budget']>,
  budget: AdminLimits['budget'],
): Record<string, boolean> {
  if (budget === undefined) return { budget: true };
  const alerts = budget.alerts ?? DEFAULT_ALERTS;
  return {
    'budget.usd': budget.usd > limit.usd,
    'budget.increase': Boolean(budget.increase) && JSON.stringify(budget.increase) !== JSON.stringify(limit.increase),
    'budget.period': !CONTAINING[limit.period].includes(budget.period),
    'budget.alerts': (limit.alerts ?? DEFAULT_ALERTS).some((percent) => !alerts.includes(percent)),
  };
}

/** True if `allowed` permits everything that `entry` permits. Only the same name covers a group, never a pattern. */
function covers(allowed: readonly string[], entry: string, groups: readonly string[]): boolean {
  if (allowed.includes(entry)) return true;
  return !groups.includes(entry) && allowed.some((pattern) => new ModelPattern(pattern).match(entry) !== undefined);
}
