import type { KeySettings, PolicySettings } from '@sluice/config';

export interface Member {
  readonly role: string;
  readonly user_id: string | null;
  readonly user_email: string | null;
}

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
}

/**
 * The LiteLLM-only fields of a key, a team or a user, which grant no access. They are stored in the database, so the
 * meaning of a field must never change.
 */
export interface Facts {
  readonly team_id?: string;
  readonly team_alias?: string;
  readonly members?: readonly Member[];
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
  readonly imported?: Imported;
}

/** Stored settings with the `litellm` field, which the admin API preserves but does not let clients set. */
export type Settings = PolicySettings & { readonly litellm?: Facts };
export type SettingsOfKey = KeySettings & Settings;

/** A patch to `T`, in which an absent field is left unchanged and null clears the field. */
export type Changes<T> = { -readonly [Name in keyof T]?: T[Name] | null };
