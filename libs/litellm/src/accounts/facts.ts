import type { KeySettings, PolicySettings, TeamSettings } from '@sluice/config';

/**
 * A record of what the last import read, which lets the next import tell LiteLLM's changes from those made in Sluice.
 */
export interface Imported {
  /** The names of the LiteLLM database and schema that the account was imported from. */
  readonly source: string;
  /** A key's hash in LiteLLM, which does not change when the key is rotated in Sluice. */
  readonly token?: string;
  /** A digest of each field's value. */
  readonly settings: Readonly<Record<string, string>>;
  readonly facts: Readonly<Record<string, string>>;
  /** The reasons why the import blocked the account. */
  readonly reasons: readonly string[];
  /** The names of a user's teams. */
  readonly teams?: readonly string[];
}

/**
 * The LiteLLM-only fields of an account, which grant no access. They are stored in the database, so the
 * meaning of a field must never change.
 */
export interface Facts {
  readonly team_id?: string;
  readonly team_alias?: string;
  /** A member's role in its team. */
  readonly role?: string;
  /** True for a user or a membership that exists only because something else named it. LiteLLM's routes can still create it. */
  readonly implied?: boolean;
  /** A tag's description. */
  readonly description?: string;
  readonly budget_id?: string;
  /** The values that the account last took from that budget. Any other value is the account's own. */
  readonly inherited?: Inheritable;
  readonly user_id?: string;
  readonly user_email?: string;
  readonly user_alias?: string;
  readonly user_role?: string;
  readonly organization_id?: string;
  readonly created_by?: string;
  readonly soft_budget?: number;
  /**
   * `models`, `budget_duration` and `allowed_routes` are stored as LiteLLM spells them. The first two are shown only
   * while they match what Sluice enforces.
   */
  readonly models?: readonly string[];
  readonly budget_duration?: string;
  readonly allowed_routes?: readonly string[];
  /** The permission that `tools` was converted from. It is shown only while the account has that list. */
  readonly object_permission?: { readonly given: ToolPermission; readonly tools: readonly string[] };
  readonly imported?: Imported;
}

/** The MCP fields of LiteLLM's `object_permission`. */
export interface ToolPermission {
  readonly mcp_servers: readonly string[];
  readonly mcp_access_groups: readonly string[];
  readonly mcp_tool_permissions: Readonly<Record<string, readonly string[]>>;
}

/** What a reusable budget gives an account. `budgets` has only the budgets that are for one model. */
export type Inheritable = Pick<PolicySettings, 'budget' | 'budgets' | 'rpm' | 'tpm' | 'max_concurrent'>;

/** Stored settings with the `litellm` field, which the admin API preserves but does not let clients set. */
export type Settings = PolicySettings & { readonly litellm?: Facts };
export type SettingsOfKey = KeySettings & Settings;
export type SettingsOfTeam = TeamSettings & Settings;
export type SettingsOfUser = Settings & { readonly name?: string; readonly personal_models?: readonly string[] };

/** A patch to `T`, in which an absent field is left unchanged and null clears the field. */
export type Changes<T> = { -readonly [Name in keyof T]?: T[Name] | null };
