import type { PolicySettings } from '@sluice/config';
import type { Facts } from '../accounts/facts';
import type { Spend } from './holders';

/** A key, a team or a user, as LiteLLM's tables would have it in Sluice. */
export interface Wanted {
  /** For the report, such as `key "search-prod"`. */
  readonly label: string;
  /** Without `blocked`, which follows from the reasons. A key's has its name, expiry and team too. */
  readonly settings: PolicySettings & { readonly team?: string };
  readonly facts: Facts;
  readonly spend: Spend;
  readonly createdAt: number | undefined;
  /** Why it must be blocked. A later import compares them, so their words must not depend on the moment. */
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
