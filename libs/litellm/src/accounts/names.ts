import { hash } from 'node:crypto';
import { normaliseEmail } from '@sluice/accounts';
import { TEAM_NAME, isEmail } from '@sluice/config';

/** The name of a key that has no alias. */
export const NO_ALIAS = '(no alias)';
export const KEY_HASH = /^[0-9a-f]{64}$/;
/** The source under which a user's LiteLLM id is stored. */
export const IDENTITY_SOURCE = 'litellm';

/** An id that looks like a result of `hashedName` is hashed too, so that no two ids share a name. */
const HASHED_SUFFIX = /\.[0-9a-f]{16}$/;

/** Returns the Sluice name of a LiteLLM team. Stored data depends on this mapping, so it must never change. */
export function teamName(teamId: string): string {
  return isValidName(teamId) && !teamId.startsWith('user.') ? teamId : hashedName(teamId);
}

/** Returns the address that a Sluice user can have. LiteLLM accepts any text as an address. */
export function addressOf(text: string | null | undefined): string | null {
  const address = normaliseEmail(text ?? '');
  return isEmail(address) ? address : null;
}

function isValidName(id: string): boolean {
  return TEAM_NAME.test(id) && !HASHED_SUFFIX.test(id);
}

function hashedName(id: string): string {
  return `${id.replace(/[^\w@-]+/g, '-').slice(0, 40)}.${hash('sha256', id).slice(0, 16)}`;
}
