import { type KeyConfig, type SessionRole } from '@sluice/config';
import { forbidden } from '@sluice/core';
import type { KeyRow } from './keys/key-row';
import type { TeamNames } from './teams/team-names';

/** The part of a principal that decides which accounts it may see and edit. */
export interface Requester {
  /** Recorded as the actor in the audit trail. */
  readonly keyId: string;
  readonly role: SessionRole | undefined;
  readonly userId?: string;
  /** True if somebody other than the requester's user may know its secret. */
  readonly isDelegated?: boolean;
  /** The name of the only team that the requester may see, or `undefined` if it may see every team. */
  readonly confinedTo: string | undefined;
  /** The id of the team that `confinedTo` names. */
  readonly confinedToId: string | undefined;
  /** The id of the only user whose keys and requests the requester may see, if it is a member. */
  readonly confinedToUser: string | undefined;
  /** True if the requester's user may have credentials with no team, while belonging to none. */
  readonly isTeamOptional?: boolean;
}

/** Returns the name of the team to act on. A confined requester gets its own team, or a 403 if it asks for another. */
export function resolveTeamName({ confinedTo }: Requester, requested: string | undefined): string | undefined {
  if (confinedTo === undefined || (requested ?? confinedTo) === confinedTo) return confinedTo ?? requested;
  throw forbidden('other_team', `This key is confined to the team "${confinedTo}".`, 'team');
}

/** Returns the id of the team that `resolveTeamName` returns, for filtering stored rows. */
export async function resolveTeamId(
  requester: Requester,
  requested: string | undefined,
  names: TeamNames,
): Promise<string | undefined> {
  const name = resolveTeamName(requester, requested);
  return requester.confinedToId ?? (name === undefined ? undefined : names.idOf(name));
}

/** True if the requester may see what is stored under this team id. */
export function canSeeTeamId({ confinedToId }: Requester, teamId: string | null | undefined): boolean {
  return confinedToId === undefined || confinedToId === teamId;
}

/** True if the requester may see the team that currently has this name, and that team's keys in the config. */
export function canSeeTeamName({ confinedTo }: Requester, name: string | null | undefined): boolean {
  return confinedTo === undefined || confinedTo === name;
}

/** True if the requester may see a stored key. */
export function canSeeKey(requester: Requester, { team, user_id }: KeyRow): boolean {
  return canSeeTeamId(requester, team) && canSeeUser(requester, user_id);
}

/** True if the requester may see a key that the config declares. Such a key has no user. */
export function canSeeDeclaredKey(requester: Requester, { team }: KeyConfig): boolean {
  return canSeeTeamName(requester, team?.name) && canSeeUser(requester, null);
}

/** Throws a 403 if the requester is confined to a team, for a route whose data spans all teams. */
export function requireAllTeams({ confinedTo }: Requester): void {
  if (confinedTo === undefined) return;
  throw forbidden('other_team', `This key is confined to the team "${confinedTo}", and this route covers all teams.`);
}

/** Returns the id of the user to filter by. A member gets their own, or a 403 if they ask for another. */
export function ownUserFilter({ confinedToUser }: Requester, requested: string | undefined): string | undefined {
  if (confinedToUser === undefined || (requested ?? confinedToUser) === confinedToUser)
    return confinedToUser ?? requested;
  throw forbidden('other_user', 'A member can see only what is their own.', 'user');
}

/** True if the requester may see what belongs to this user. */
export function canSeeUser({ confinedToUser }: Requester, userId: string | null | undefined): boolean {
  return confinedToUser === undefined || confinedToUser === userId;
}
