import type { KeySettings, PolicySettings } from '@sluice/config';

export interface Member {
  readonly role: string;
  readonly user_id: string | null;
  readonly user_email: string | null;
}

/** What the last import read, which lets the next import tell LiteLLM's changes from those made in Sluice. */
export interface Imported {
  /** The database and the schema. */
  readonly source: string;
  /** A key's hash in LiteLLM, which stays when it is rotated in Sluice. */
  readonly token?: string;
  /** A digest of each field's value. */
  readonly settings: Readonly<Record<string, string>>;
  readonly facts: Readonly<Record<string, string>>;
  /** The reasons why the import blocked the account. */
  readonly reasons: readonly string[];
}

/** LiteLLM's own fields of a key, a team or a user, which grant nothing. They are stored, so none may change its meaning. */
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
  /** The next three fields keep LiteLLM's spelling. The first two are shown for as long as they match what is enforced. */
  readonly models?: readonly string[];
  readonly budget_duration?: string;
  readonly allowed_routes?: readonly string[];
  readonly imported?: Imported;
}

/** Stored settings with the `litellm` field, which the admin API preserves but does not let clients set. */
export type Settings = PolicySettings & { readonly litellm?: Facts };
export type SettingsOfKey = KeySettings & Settings;

/** An absent field stays, and null clears it. */
export type Changes<T> = { -readonly [Name in keyof T]?: T[Name] | null };
