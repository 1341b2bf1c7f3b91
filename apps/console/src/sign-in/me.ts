import { createContext, use } from 'react';
import type { Schemas } from '../api/client';

export type Me = Schemas['MeView'];

export const MeContext = createContext<Me | null>(null);

/** Returns the signed-in user. Only components inside `AuthGate` may call this. */
export function useMe(): Me {
  return use(MeContext) as Me;
}

export const ROLE_NAMES = { admin: 'Admin', team_admin: 'Team admin', viewer: 'Viewer', member: 'Member' } as const;

export function roleLabel({ role, team }: Schemas['Seat']): string {
  return team === null ? ROLE_NAMES[role] : `${ROLE_NAMES[role]} of ${team}`;
}
