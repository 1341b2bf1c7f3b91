import { hash } from 'node:crypto';
import { TEAM_NAME } from '@sluice/config';

/** The name of a key that has no alias. */
export const NO_ALIAS = '(no alias)';
export const KEY_HASH = /^[0-9a-f]{64}$/;

const USER = 'user.';
const MAX_NAME = 64;
/** An id that looks like the result of `disguise` is disguised too, so that no two ids share a name. */
const DISGUISED = /\.[0-9a-f]{16}$/;

/** The Sluice team of a LiteLLM team. Stored data depends on this, so it never changes. */
export function teamName(teamId: string): string {
  return fits(teamId) && !isUserTeam(teamId) ? teamId : disguise(teamId);
}

/** The Sluice team that carries a user's limits, for those of their keys that have no team. */
export function userTeamName(userId: string): string {
  return USER + (fits(userId) && USER.length + userId.length <= MAX_NAME ? userId : disguise(userId));
}

export function isUserTeam(name: string): boolean {
  return name.startsWith(USER);
}

function fits(id: string): boolean {
  return TEAM_NAME.test(id) && !DISGUISED.test(id);
}

function disguise(id: string): string {
  return `${id.replace(/[^\w@-]+/g, '-').slice(0, 40)}.${hash('sha256', id).slice(0, 16)}`;
}
