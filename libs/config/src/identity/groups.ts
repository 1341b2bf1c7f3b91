import type { Settings } from '../settings/settings';
import type { GroupRole, SessionRole } from './access';

const IMPLIED_GROUP = /^(?:domain|email):/i;

/**
 * True for `domain:example.com` and `email:ann@example.com`. A person is in such a group because of a verified address,
 * and never because the identity provider has a group of that name.
 */
export function isImpliedGroup(group: string): boolean {
  return IMPLIED_GROUP.test(group);
}

/** Returns what each group in the settings gives, with the most privileged role first. */
export function groupRoles(settings: Readonly<Settings>): GroupRole[] {
  const of = (role: SessionRole, group: string, team: string | null = null): GroupRole => ({
    group: isImpliedGroup(group) ? group.toLowerCase().replace(/:\s*@?/, ':') : group,
    role,
    team,
  });
  const ofPair = (role: SessionRole, pair: string): GroupRole =>
    of(role, pair.slice(pair.indexOf('=') + 1), pair.slice(0, pair.indexOf('=')));
  return [
    ...settings.oidcAdminGroups.map((group) => of('admin', group)),
    ...settings.oidcTeamAdminGroups.map((pair) => ofPair('team_admin', pair)),
    ...settings.oidcViewerGroups.map((group) => of('viewer', group)),
    ...settings.oidcTeamGroups.map((pair) => ofPair('member', pair)),
    ...settings.oidcMemberGroups.map((group) => of('member', group)),
  ];
}

/** Returns the names of the teams that people in these groups belong to. */
export function teamsOfGroups(roles: readonly GroupRole[], groups: readonly string[]): string[] {
  return [...new Set(roles.flatMap(({ group, team }) => (team !== null && groups.includes(group) ? team : [])))];
}
