import { hash } from 'node:crypto';
import { storableText } from './storable-text';

// A holder is a name under which spend and counters are stored. The database keeps these names, so none may change.

export const ACCOUNT_KINDS = ['key', 'user', 'member', 'team', 'customer', 'tag', 'provider', 'organization'] as const;

/** A `member` is one user's membership of one team. A `customer` is an end user that requests name. */
export type AccountKind = (typeof ACCOUNT_KINDS)[number];

export const ORGANIZATION_ID = 'all';
export const ORGANIZATION = accountOf('organization', ORGANIZATION_ID);

/** The scope of a customer whose one account is shared by every team. */
export const SHARED_SCOPE = '*';

const MAX_CODE_LENGTH = 100;

/** Returns the qualified id of an account, such as `team:search`. */
export function accountOf(kind: AccountKind, id: string): string {
  return `${kind}:${id}`;
}

/** Returns the holder of an account's spend on one model, or on all models. No account's id contains a comma. */
export function modelHolder(account: string, model: string | undefined): string {
  return model === undefined ? account : `${account},${model}`;
}

export function memberId(userId: string, teamId: string): string {
  return `${userId}/${teamId}`;
}

/** Returns an end user's id as short ASCII text. Ids that the ledger would store alike get the same code. */
export function customerCode(endUser: string): string {
  const code = encodeURIComponent(storableText(endUser));
  return code.length <= MAX_CODE_LENGTH ? code : `#${hash('sha256', code, 'base64url')}`;
}

/**
 * Returns whose customers a request's end user is one of: those of its team, or else of its user. Requests with
 * neither share the empty scope.
 */
export function customerScope(teamId: string | null | undefined, userId: string | null | undefined): string {
  return teamId ? accountOf('team', teamId) : userId ? accountOf('user', userId) : '';
}

export function customerId(code: string, scope: string): string {
  return `${code}/${scope}`;
}

/** Who made a request, under the names of the ledger's columns. */
export interface Payer {
  readonly key_id: string;
  readonly team: string | null;
  readonly user_id: string | null;
}

/** Returns the owner of a payer's files, cache entries and conversations: its team, its user or its key. */
export function tenantOf({ key_id, team, user_id }: Payer): string {
  return customerScope(team, user_id) || accountOf('key', key_id);
}

/** Returns the accounts that the whole cost of a request is charged to, whether or not they have a policy. */
export function accountsOf(
  { key_id, team, user_id }: Payer,
  endUser: string | null | undefined,
  tags: readonly string[] = [],
): string[] {
  const accounts = [accountOf('key', key_id), ORGANIZATION];
  if (team !== null) accounts.push(accountOf('team', team));
  if (user_id !== null) accounts.push(accountOf('user', user_id));
  if (user_id !== null && team !== null) accounts.push(accountOf('member', memberId(user_id, team)));
  if (endUser) accounts.push(accountOf('customer', customerId(customerCode(endUser), customerScope(team, user_id))));
  for (const tag of tags) accounts.push(accountOf('tag', tag));
  return accounts;
}

/** Returns the holders that only one attempt's cost is charged to. `chargedTo` is that field of the attempt. */
export function attemptHoldersOf(provider: string, model: string, chargedTo: readonly string[] = []): string[] {
  const account = accountOf('provider', provider);
  return [account, modelHolder(account, model), ...chargedTo];
}

/**
 * Returns the Valkey hash tag of an account that several tenants use. Returns `undefined` for an account of one tenant,
 * whose counters are kept in that tenant's slot.
 */
export function sharedSlotOf(account: string): string | undefined {
  return /^(?:key|team|member):|^customer:[^/]*\/(?:team|user):/.test(account) ? undefined : account;
}
