import type { Me } from '../sign-in/me';
import type { Key } from './key-list';

/** True if the user may change the key. The API enforces the rule, and this only hides controls that would fail. */
export function mayChange({ role }: Me, key: Key): boolean {
  if (key.source === 'config' || key.status === 'revoked') return false;
  return role === 'admin' || (role !== 'viewer' && key.role === null && key.raw_providers.length === 0);
}
