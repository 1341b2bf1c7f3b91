import type { Grant, Role, TeamConfig } from '@sluice/config';
import { DEFAULT_ALERTS, toNanoUsd, type Period } from '@sluice/core';

/** Stored as JSON, in the admin API's own shape. A field may be added, and none may change its meaning. */
export interface GrantSettings {
  readonly models?: readonly string[];
  readonly rpm?: number;
  readonly tpm?: number;
  readonly rpd?: number;
  readonly tpd?: number;
  readonly max_concurrent?: number;
  readonly budget?: { readonly usd: number; readonly period: Period; readonly alerts?: readonly number[] };
  readonly blocked?: boolean;
  readonly guardrails?: readonly string[];
  readonly metadata?: Readonly<Record<string, unknown>>;
}

export interface TeamSettings extends GrantSettings {
  readonly weight?: number;
  readonly log_content?: boolean;
}

export interface KeySettings extends GrantSettings {
  readonly name: string;
  readonly role?: Role;
  readonly raw_providers?: readonly string[];
  /** ISO 8601, in UTC. */
  readonly expires_at?: string;
}

export interface Team extends TeamConfig {
  /** No other team has had it. Everything that the team owns is stored under it. */
  readonly id: string;
}

export interface TeamRow {
  /** Null if the id is the name and an earlier release stored the team. Read it with `teamIdOf`. */
  readonly id: string | null;
  readonly name: string;
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
  readonly revision: number;
}

export interface KeyRow {
  readonly id: string;
  /** The team's id. */
  readonly team: string | null;
  readonly settings: string;
  /** The hex SHA-256 of the whole key. */
  readonly hash: string;
  /** Its last characters, by which a person can tell it from others. */
  readonly hint: string;
  /** Of the secret that it had before a rotation. */
  readonly previous_hash: string | null;
  readonly previous_until: number | null;
  /** JSON: the secrets before that one which were still working at the last rotation. Read it with `oldSecrets`. */
  readonly older_secrets?: string | null;
  /** JSON: the restrictions that admins have set. Read it with `adminLimits`. */
  readonly admin_limits?: string | null;
  readonly created_at: number;
  readonly revoked_at: number | null;
  readonly revision: number;
}

export function keySettings({ settings }: KeyRow): KeySettings {
  return JSON.parse(settings) as KeySettings;
}

/**
 * The settings as admins left them, which a team admin may not loosen. If something that does not keep this record
 * wrote the key last, such as an earlier release or an import, all of its settings count as an admin's.
 */
export function adminLimits(row: KeyRow): Partial<KeySettings> {
  const kept = row.admin_limits ? (JSON.parse(row.admin_limits) as { revision: number; limits: object }) : undefined;
  return kept?.revision === row.revision ? kept.limits : keySettings(row);
}

export function teamIdOf({ id, name }: Pick<TeamRow, 'id' | 'name'>): string {
  return id ?? name;
}

export function teamSettings({ settings }: TeamRow): TeamSettings {
  return JSON.parse(settings) as TeamSettings;
}

export function toGrant(name: string, settings: GrantSettings): Grant {
  const { models, rpm, tpm, rpd, tpd, budget, blocked = false, guardrails = [] } = settings;
  return {
    name,
    models,
    blocked,
    guardrails,
    limits: { rpm, tpm, rpd, tpd, maxConcurrent: settings.max_concurrent },
    budget: budget && { limit: toNanoUsd(budget.usd), period: budget.period, alerts: budget.alerts ?? DEFAULT_ALERTS },
  };
}

export function toTeam(row: TeamRow): Team {
  const settings = teamSettings(row);
  const { weight = 1, log_content: logContent = false } = settings;
  return { ...toGrant(row.name, settings), id: teamIdOf(row), weight, logContent };
}
