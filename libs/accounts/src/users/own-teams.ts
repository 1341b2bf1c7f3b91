import { forbidden, invalidRequest } from '@sluice/core';
import type { AccountDirectory } from '../account-directory';
import type { Requester } from '../requester';
import type { Team } from '../teams/team-row';
import type { UserRow } from './user-row';

/** Returns the teams that a user belongs to and that still exist. */
export function teamsOf(user: UserRow, directory: AccountDirectory): Team[] {
  return user.memberships.flatMap(({ team }) => directory.teamWithId(team) ?? []);
}

/**
 * Returns the team of a credential that a user makes for themselves. A user who has teams must use one of them, so
 * that the credential cannot escape their limits.
 */
export function chooseOwnTeam(
  { isTeamOptional }: Requester,
  teams: readonly Team[],
  requested: string | null | undefined,
): Team | undefined {
  const names = teams.map(({ name }) => name).join(', ');
  if (requested != null) {
    const team = teams.find(({ name }) => name === requested);
    if (team !== undefined) return team;
    const hint = names && ` Your teams are ${names}.`;
    throw forbidden('not_a_member', `You are not a member of the team "${requested}".${hint}`, 'team');
  }
  if (teams.length > 1) throw invalidRequest('team_required', `Choose one of your teams: ${names}.`, 'team');
  if (teams.length === 1 || isTeamOptional) return teams[0];
  throw forbidden('no_team', 'You belong to no team. Ask an admin to add you to one.', 'team');
}
