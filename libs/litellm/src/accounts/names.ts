import { hash } from 'node:crypto';
import { TEAM_NAME } from '@sluice/config';

/** The name of a key that has no alias. */
export const NO_ALIAS = '(no alias)';
export const KEY_HASH = /^[0-9a-f]{64}$/;

const USER = 'user.';
const MAX_NAME = 64;
/** An id that looks like a result of `hashedName` is hashed too, so that no two ids share a name. */
const HASHED_SUFFIX = /\.[0-9a-f]{16}$/;

/** Returns the Sluice name of a LiteLLM team. Stored data depends on this mapping, so it must never change. */
export function teamName(teamId: string): string {
  return isValidName(teamId) && !isUserTeam(teamId) ? teamId : hashedName(teamId);
}

/** Returns the name of the Sluice team that applies a user's limits to the user's keys which have no other team. */
export function userTeamName(userId: string): string {
  return USER + (isValidName(userId) && USER.length + userId.length <= MAX_NAME ? userId : hashedName(userId));
}

export function isUserTeam(name: string): boolean {
  return name.startsWith(USER);
}

function isValidName(id: string): boolean {
  return TEAM_NAME.test(id) && !HASHED_SUFFIX.test(id);
}

function hashedName(id: string): string {
  return `${id.replace(/[^\w@-]+/g, '-').slice(0, 40)}.${hash('sha256', id).slice(0, 16)}`;
}
