import type { KeySettings, PolicySettings } from '@sluice/config';

export interface Member {
  readonly role: string;
  readonly user_id: string | null;
  readonly user_email: string | null;
}

/** What the last import saw, by which the next tells LiteLLM's changes from those made in Sluice. */
export interface Imported {
  /** The database and the schema. */
  readonly source: string;
  /** A key's hash in LiteLLM, which stays when it is rotated in Sluice. */
  readonly token?: string;
  /** A digest of each field's value. */
  readonly settings: Readonly<Record<string, string>>;
  readonly facts: Readonly<Record<string, string>>;
  /** Why it had to be blocked. */
  readonly reasons: readonly string[];
}

/** What only LiteLLM knows of a key, a team or a user. None of it grants anything. It is stored, so no field may change its meaning. */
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
  /** These three are as they were spelt. The first two are shown for as long as they mean what is enforced. */
  readonly models?: readonly string[];
  readonly budget_duration?: string;
  readonly allowed_routes?: readonly string[];
  readonly imported?: Imported;
}

/** The admin API keeps a field that it does not know, and lets nobody set one. */
export type Settings = PolicySettings & { readonly litellm?: Facts };
export type SettingsOfKey = KeySettings & Settings;

/** An absent field stays, and null clears it. */
export type Changes<T> = { -readonly [Name in keyof T]?: T[Name] | null };
