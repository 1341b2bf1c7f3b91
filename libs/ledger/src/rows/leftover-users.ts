import type { Session } from '@sluice/storage';
import type { LedgerRow } from './row';
import { findUsersOfKeys } from './team-successors.repository';

/**
 * Release 9638efe journalled no users. This gives the requests that an earlier process left in the journal to the users
 * of their keys, as the migration does for stored requests. Requests that arrived from `startedAt` on need no lookup.
 */
export function withUsersOfKeys(
  session: Session,
  rows: readonly LedgerRow[],
  startedAt: number,
): Promise<readonly LedgerRow[]> {
  const lacksUser = ({ time, user_id }: LedgerRow): boolean => time < startedAt && user_id === null;
  const ids = new Set(rows.filter(lacksUser).map(({ key_id }) => key_id));
  if (ids.size === 0) return Promise.resolve(rows);
  return findUsersOfKeys(session, [...ids]).then((users) =>
    rows.map((row) => (lacksUser(row) ? { ...row, user_id: users.get(row.key_id) ?? null } : row)),
  );
}
