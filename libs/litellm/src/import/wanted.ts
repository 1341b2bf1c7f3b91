import type { PolicySettings } from '@sluice/config';
import type { Facts } from '../accounts/facts';
import type { Spend } from './account-converter';

/** The state that a key, a team or a user should have in Sluice, according to LiteLLM's tables. */
export interface Wanted {
  /** The label in the report, such as `key "search-prod"`. */
  readonly label: string;
  /** Omits `blocked`, which follows from `reasons`. A key's settings also have its name, expiry and team. */
  readonly settings: PolicySettings & { readonly team?: string };
  readonly facts: Facts;
  readonly spend: Spend;
  readonly createdAt: number | undefined;
  /** The reasons to block the account. They are stored and a later import compares them, so their text must not change. */
  readonly reasons: readonly string[];
  readonly notes: readonly string[];
}

export interface WantedKey extends Wanted {
  readonly token: string;
  readonly hint: string;
}

export interface WantedTeam extends Wanted {
  readonly name: string;
}

export const BLOCKED = 'it is blocked in LiteLLM';
export const DELETED = 'it has been deleted in LiteLLM';
