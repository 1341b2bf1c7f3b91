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

/** The pages that a member can open. The admin API refuses a member the data of all the others. */
const MEMBER_PAGES =
  /^\/(?:$|(?:requests|refusals|usage|corrections|keys|models|mcp|connections|playground|login)(?:$|[/?]))/;

const ADMIN_PAGES = /^\/(?:providers|history)(?:$|[/?])/;

/** True if the page with this path is of use in the current role. The admin API enforces the roles. */
export function mayOpen({ role, team }: Me, path: string): boolean {
  if (ADMIN_PAGES.test(path)) return role === 'admin';
  if (role === 'member') return MEMBER_PAGES.test(path);
  return team === null || !path.startsWith('/organization');
}

/** False for a member who is in no team and must be in one, and who can therefore get no credential. */
export function hasAccess({ teams, team_optional }: NonNullable<Me['user']>): boolean {
  return teams.length > 0 || team_optional;
}

export function mayCreateKeys({ role, user }: Me): boolean {
  return role === 'member' ? user !== null && user.max_keys > 0 && hasAccess(user) : role !== 'viewer';
}
