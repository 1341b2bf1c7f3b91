import { DEFAULT_ALERTS, toNanoUsd, type Policy } from '@sluice/core';
import type { TeamConfig } from '../identity/access';
import type { KeyFields, PolicyFields, TeamSection } from './accounts.dto';

/**
 * Validated fields, in which an unset field is absent and never null. The database stores them as JSON in this shape,
 * so a field may be added, but no field may change its meaning.
 */
export type SettingsOf<Fields> = { readonly [Name in keyof Fields]: Readonly<NonNullable<Fields[Name]>> };

export type PolicySettings = SettingsOf<PolicyFields>;
export type TeamSettings = SettingsOf<TeamSection>;
/** A key's team has a column of its own. `expires_at` is stored as ISO 8601 in UTC. */
export type KeySettings = SettingsOf<Omit<KeyFields, 'team'>> & { readonly name: string };

export function toPolicy(settings: PolicySettings): Policy {
  const { models, rpm, tpm, rpd, tpd, budget, blocked = false, guardrails = [] } = settings;
  return {
    models,
    blocked,
    guardrails,
    limits: { rpm, tpm, rpd, tpd, maxConcurrent: settings.max_concurrent },
    budget: budget && { limit: toNanoUsd(budget.usd), period: budget.period, alerts: budget.alerts ?? DEFAULT_ALERTS },
  };
}

export function toTeamConfig(name: string, settings: TeamSettings): TeamConfig {
  return { ...toPolicy(settings), name, weight: settings.weight ?? 1, logContent: settings.log_content ?? false };
}
