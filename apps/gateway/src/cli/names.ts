import type { KeyView, UserView } from '@sluice/admin';
import { InvalidArgumentError } from 'commander';
import { toSnakeCase } from './account-body';
import type { AdminClient, Query } from './admin-client';
import { printable, table, type Row } from './print';

const MAX_LISTED = 20;

/** Returns a name as one segment of a path. A URL cannot carry these three names, and would lead to another route. */
export function segment(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new InvalidArgumentError(`"${name}" cannot be used as a name here.`);
  return encodeURIComponent(name);
}

/**
 * Returns the id of the key that has this id, or else this name. Members choose their keys' names, so text in the form
 * of an id is never taken for a name.
 */
export async function keyId(client: AdminClient, text: string, includeRevoked = false): Promise<string> {
  const name = text.trim();
  if (/^sk-sluice-\w{48}$/.test(name))
    throw new InvalidArgumentError('That is a secret. Give the id or the name of its key.');
  if (/^key_[\da-z]{20,}$/.test(name)) return name;
  const { data } =
    name === '' ? { data: [] } : await client.all<KeyView>('keys', { name, include_revoked: includeRevoked });
  // The id of a key in the config is its name.
  if (data.some(({ id }) => id === name)) return name;
  return onlyId(
    'key',
    name,
    data.map(({ id, team, user, hint, status }) => ({ id, team, user, hint, status })),
  );
}

/**
 * Returns the id of the user who has this id, address or name. People can choose their own names at an identity provider,
 * so text in the form of an id or an address is never taken for a name.
 */
export async function userId(client: AdminClient, text: string): Promise<string> {
  const name = text.trim().normalize();
  if (/^usr_\w+$/.test(name)) return name;
  const isAddress = name.includes('@');
  // The API searches the stored JSON, in which some characters are escaped.
  const query = isAddress ? { email: name } : { search: JSON.stringify(name).slice(1, -1) };
  const { data } = name === '' ? { data: [] } : await client.all<UserView>('users', query);
  const named = data.filter((user) => isAddress || user.name?.trim().normalize().toLowerCase() === name.toLowerCase());
  return onlyId(
    'user',
    name,
    named.map(({ id, email, teams, status }) => ({ id, email, teams, status })),
  );
}

/** The flags by which a report or an adjustment names its key and its user. */
export interface PayerFlags {
  readonly key?: string;
  readonly user?: string;
}

/** Returns the flags under the API's names, with ids for the key and the user. The ledger also has revoked keys. */
export async function withPayerIds(client: AdminClient, { key, user, ...others }: PayerFlags): Promise<Query> {
  return {
    ...(toSnakeCase(others) as Query),
    ...(key !== undefined && { key_id: key === 'master' ? key : await keyId(client, key, true) }),
    ...(user !== undefined && { user: await userId(client, user) }),
  };
}

function onlyId(noun: string, name: string, found: readonly (Row & { id: string })[]): string {
  const [first, second] = found;
  const quoted = `"${printable(name)}"`;
  if (first === undefined) throw new InvalidArgumentError(`There is no ${noun} ${quoted}.`);
  if (second === undefined) return first.id;
  const more = found.length > MAX_LISTED ? `\n"sluice ${noun}s" lists the others.` : '';
  throw new InvalidArgumentError(
    `${found.length} ${noun}s have the name ${quoted}. Give one of their ids.\n${table(found.slice(0, MAX_LISTED), '')}${more}`,
  );
}
