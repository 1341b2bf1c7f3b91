import { createContext, use } from 'react';
import type { Schemas } from '../api/client';

export type Me = Schemas['MeView'];

export const MeContext = createContext<Me | null>(null);

/** Only for what is inside the gate. */
export function useMe(): Me {
  return use(MeContext) as Me;
}

export const ROLE_NAMES = { admin: 'Admin', team_admin: 'Team admin', viewer: 'Viewer' } as const;

export function seatName({ role, team }: Schemas['Seat']): string {
  return team === null ? ROLE_NAMES[role] : `${ROLE_NAMES[role]} of ${team}`;
}
