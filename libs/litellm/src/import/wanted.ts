import type { Facts, Settings } from '../accounts/facts';
import type { ConvertedAccount, Spend } from './account-converter';
import type { Row } from './litellm.repository';
import { timeOf } from './source';

/** Stored settings, with the fields that only some kinds of account have. A key's also name its team and its user. */
export type AnySettings = Settings & { readonly team?: string; readonly user?: string; readonly name?: string };

/** The state that an account should have in Sluice, according to LiteLLM's tables. */
export interface Wanted {
  /** The label in the report, such as `key "search-prod"`. */
  readonly label: string;
  /** Omits `blocked`, which follows from `reasons`. */
  readonly settings: AnySettings;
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
  /** The user's id in LiteLLM. */
  readonly userId: string | undefined;
}

export interface WantedTeam extends Wanted {
  readonly name: string;
}

export interface WantedUser extends Wanted {
  /** The user's id in LiteLLM. */
  readonly userId: string;
  /** The user's memberships, by the team's name. */
  readonly memberships: ReadonlyMap<string, Wanted>;
}

export const BLOCKED = 'it is blocked in LiteLLM';
export const DELETED = 'it has been deleted in LiteLLM';

/** The team of the keys that LiteLLM's dashboard creates for its sessions. */
export const DASHBOARD = 'litellm-dashboard';

/** Describes an account that holds keys. What it cannot enforce blocks those keys, so here it is only noted. */
export function wantedKeyOwner(
  label: string,
  row: Row,
  account: ConvertedAccount,
  facts: Facts,
  more: object = {},
): Wanted {
  const { blocked, ...settings } = account.policy;
  const unenforced = account.problems.map(({ text }) => `${text}. A key made for it later is not held to that`);
  return {
    label,
    settings: { ...settings, ...more },
    facts: { ...account.facts, ...facts },
    spend: account.spend,
    notes: [...account.notes, ...unenforced],
    createdAt: timeOf(row.created_at),
    reasons: blocked ? [BLOCKED] : [],
  };
}

/** Describes a budget, a customer or a tag. Having no keys, it is itself blocked for what Sluice cannot enforce. */
export function wantedWithoutKeys(
  label: string,
  row: Row,
  account: ConvertedAccount,
  facts: Facts,
  more: object = {},
): Wanted {
  const wanted = wantedKeyOwner(label, row, { ...account, problems: [] }, facts, more);
  return { ...wanted, reasons: [...wanted.reasons, ...account.problems.map(({ text }) => text)] };
}
