import { toPolicy, withDefaults, type OrganizationConfig, type PolicySettings } from '@sluice/config';
import { ModelPattern, createAccount, memberId, type Account } from '@sluice/core';
import type { Team } from '../teams/team-row';

/** One user's membership of one team. */
export interface MemberRow {
  readonly user_id: string;
  /** The team's id. */
  readonly team: string;
  /** JSON. Read it with `memberSettings`. */
  readonly settings: string;
  /** What added the user to the team. An identity provider removes only the memberships that it added. */
  readonly source: 'api' | 'sso' | 'scim';
  readonly created_at: number;
}

/** A row of the `users` table, with the user's memberships. Changing a membership gives its user a new revision. */
export interface UserRow {
  readonly id: string;
  /** In lower case. No two users that have not been deleted have the same address. */
  readonly email: string | null;
  /** JSON. Read it with `userSettings`. */
  readonly settings: string;
  readonly created_at: number;
  readonly deleted_at: number | null;
  readonly revision: number;
  readonly memberships: readonly MemberRow[];
}

export type UserSettings = PolicySettings & {
  readonly name?: string;
  /** The models that the user may use outside any team, within `models`. */
  readonly personal_models?: readonly string[];
  /** Set by the identity provider. It is apart from `blocked`, so that neither can undo the other. */
  readonly deactivated?: boolean;
};

export function userSettings({ settings }: Pick<UserRow, 'settings'>): UserSettings {
  return JSON.parse(settings) as UserSettings;
}

export function memberSettings({ settings }: MemberRow): PolicySettings {
  return JSON.parse(settings) as PolicySettings;
}

/** Returns the text by which messages and reports name a user. */
export function userLabel(row: Pick<UserRow, 'id' | 'email' | 'settings'>): string {
  return row.email ?? userSettings(row).name ?? row.id;
}

/** True if none of the user's keys and sessions may be used. */
export function isStopped(row: UserRow): boolean {
  const { blocked, deactivated } = userSettings(row);
  return row.deleted_at !== null || blocked === true || deactivated === true;
}

/** `isPersonal` is true for a credential that has no team. */
export function userAccount(row: UserRow, organization: OrganizationConfig, isPersonal = false): Account {
  const own = userSettings(row);
  const models = isPersonal ? allowedByBoth(own.models, own.personal_models) : own.models;
  const settings = { ...withDefaults(own, organization.userDefaults), models, blocked: isStopped(row) };
  return createAccount('user', row.id, userLabel(row), toPolicy(settings));
}

/** Returns the entries of each list that the other list covers. An absent list allows every model. */
function allowedByBoth(a?: readonly string[], b?: readonly string[]): readonly string[] | undefined {
  if (a === undefined || b === undefined) return a ?? b;
  const within = (list: readonly string[], outer: readonly string[]): string[] =>
    list.filter((entry) => outer.some((pattern) => new ModelPattern(pattern).match(entry)));
  return [...new Set([...within(a, b), ...within(b, a)])];
}

export function memberAccount(user: UserRow, member: MemberRow, team: Team): Account {
  const policy = toPolicy(withDefaults(memberSettings(member), team.policy.memberDefaults));
  return createAccount('member', memberId(user.id, team.id), `${userLabel(user)} in ${team.name}`, policy);
}

export function normaliseEmail(email: string): string {
  return email.trim().normalize().toLowerCase();
}
