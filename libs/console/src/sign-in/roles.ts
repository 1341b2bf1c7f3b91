import { Injectable } from '@nestjs/common';
import { AccountDirectory, teamsOf, type UserRow } from '@sluice/accounts';
import { Principals, unauthorised, type Principal } from '@sluice/auth';
import { ConfigStore, teamsOfGroups, toPolicy, type GroupRole } from '@sluice/config';
import { createAccount, forbidden } from '@sluice/core';
import { groupsOf, type SessionRow } from './session.repository';
import type { Seat } from './sign-in.dto';

/** Works out a person's roles from the current configuration and teams. */
@Injectable()
export class Roles {
  constructor(
    private readonly config: ConfigStore,
    private readonly directory: AccountDirectory,
    private readonly principals: Principals,
  ) {}

  /**
   * Returns the roles, most privileged first. A team that is missing or blocked gives no role. Everybody who has a role
   * can also act as a member, and so can a user whom SCIM has put in a team.
   */
  of(method: SessionRow['method'], groups: readonly string[], user: UserRow | undefined): Seat[] {
    if (method === 'master_key') return [{ role: 'admin', team: null }];
    const held = this.held(groups);
    const roles = held
      .filter(({ role }) => role !== 'member')
      .map(({ role, team }) => [`${role} ${team}`, { role, team }] as const);
    const isMember = held.length > 0 || user?.memberships.some(({ source }) => source === 'scim');
    return [...new Map(roles).values(), ...(isMember ? [{ role: 'member' as const, team: null }] : [])];
  }

  /** Returns the roles that a session can use. A user who has left a team is no longer its admin. */
  usable(method: SessionRow['method'], groups: readonly string[], user: UserRow | undefined): Seat[] {
    const teams = user && teamsOf(user, this.directory).map(({ name }) => name);
    return this.of(method, groups, user).filter(({ role, team }) =>
      teams === undefined ? role !== 'member' : team === null || teams.includes(team),
    );
  }

  /** Returns the error for a person who has no role, which says whether the groups or their teams are the cause. */
  refusal(person: string, groups: readonly string[]): Error {
    const teams = teamsOfGroups(this.config.current.oidc?.roles ?? [], groups);
    const missing = teams.find((name) => this.directory.team(name) === undefined);
    const blocked = teams.find((name) => this.directory.team(name)?.policy.blocked);
    const start = `The groups of ${person} give a role in the team`;
    if (missing !== undefined) return forbidden('team_missing', `${start} "${missing}", which does not exist.`);
    if (blocked !== undefined) return forbidden('team_blocked', `${start} "${blocked}", which is blocked.`);
    return forbidden('no_access', `None of the groups of ${person} gives a role here.`);
  }

  /** True if these groups allow credentials that have no team. A viewer's groups, or a team's, do not. */
  isTeamOptional(groups: readonly string[]): boolean {
    return this.held(groups).some(({ role, team }) => team === null && role !== 'viewer');
  }

  /** A session that an earlier release began has no user, so only its team's limits apply. */
  async principalFor(row: SessionRow, { role, team }: Seat, user: UserRow | undefined): Promise<Principal> {
    const { method, person, name } = row;
    if (method === 'master_key') return this.principals.master;
    const key = createAccount('key', person, name, toPolicy({}));
    const privileges = { role, isTeamOptional: this.isTeamOptional(groupsOf(row)) };
    if (team === null) return this.principals.create(person, { key, user }, privileges);
    await this.directory.resolveId(team);
    const found = this.directory.team(team);
    if (found === undefined) throw unauthorised('signed_out', 'This session has ended. Sign in again.');
    return this.principals.create(person, { key, user, team: found }, privileges);
  }

  private held(groups: readonly string[]): GroupRole[] {
    return (this.config.current.oidc?.roles ?? []).filter(
      ({ group, team }) =>
        groups.includes(group) && (team === null || this.directory.team(team)?.policy.blocked === false),
    );
  }
}

export function isSameRole(a: Seat): (b: Seat) => boolean {
  return (b) => a.role === b.role && a.team === b.team;
}
