import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { TeamEditor, teamSettings, type TeamRow } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { GatewayError, conflict } from '@sluice/core';
import type { Member, Settings } from '../accounts/facts';
import type { Fields } from '../accounts/fields';
import { actingAs, refuse, type Actor } from './request-input';
import { withFacts } from './policy-input';
import { KeyChanges } from './key-changes';
import { KeyFinder } from './key-finder';
import { TeamFinder, type Team } from './team-finder';

export const MEMBER_ROLES = ['admin', 'user'] as const;
/** Limits on one member of a team, which Sluice cannot enforce. */
export const MEMBER_LIMITS = ['max_budget_in_team', 'rpm_limit', 'tpm_limit'];

/**
 * The number of members is limited because they are stored with the team, and each change copies them all to the audit
 * trail.
 */
const MAX_MEMBERS = 2000;

type Named = Pick<Member, 'user_id' | 'user_email'>;

/** Records who is in a team. Membership has no effect on what a key may do. */
@Injectable()
export class Members {
  constructor(
    private readonly teams: TeamEditor,
    private readonly finder: TeamFinder,
    private readonly keys: KeyFinder,
    private readonly keyChanges: KeyChanges,
  ) {}

  /** Reads one member or a list. A member with only an email address gets the id already known for it, or a new id. */
  async read(principal: Principal, fields: Fields, name: string): Promise<Member[]> {
    const members = [fields.raw(name) ?? []].flat().map((value: unknown) => {
      const member = fields.within(name, value);
      const read = {
        role: member.choice('role', MEMBER_ROLES) ?? refuse(`${name}.role`, 'is required'),
        ...readNamed(member),
      };
      member.refuseUnread();
      return read;
    });
    if (members.every(({ user_id }) => user_id !== null)) return members;
    const known = (await this.finder.visible(principal)).flatMap(({ settings: { litellm = {} } }) => [
      litellm,
      ...(litellm.members ?? []),
    ]);
    return members.map((member) => ({
      ...member,
      user_id:
        member.user_id ?? known.find(({ user_email }) => user_email === member.user_email)?.user_id ?? randomUUID(),
    }));
  }

  add(actor: Actor, team: Team, added: readonly Member[]): Promise<void> {
    return this.edit(actor, team, (members) => joined(members, added));
  }

  async setRole(actor: Actor, team: Team, named: Named, role: string | null | undefined): Promise<Named> {
    const { user_id, user_email } = find(team.settings.litellm?.members ?? [], named);
    await this.edit(actor, team, (members) => {
      const found = find(members, named);
      return members.map((member) => (member === found ? { ...member, role: role ?? member.role } : member));
    });
    return { user_id, user_email };
  }

  /**
   * Removes a member and revokes their keys in the team, as LiteLLM does. The keys are revoked first, so that a failure
   * can be retried.
   */
  async remove(actor: Actor, team: Team, named: Named): Promise<void> {
    const { user_id } = find(team.settings.litellm?.members ?? [], named);
    if (user_id !== null)
      await this.keyChanges.revoke(actor, await this.keys.ids(actor.principal, { team: team.name, user_id }));
    await this.edit(actor, team, (members) => members.filter((member) => !isSame(member, named)));
  }

  private async edit(actor: Actor, { name }: Team, work: (members: readonly Member[]) => Member[]): Promise<void> {
    const hook = actingAs<TeamRow>(actor, (_change, _name, row) => {
      const before: Settings = teamSettings(row as TeamRow);
      return withFacts(before, { members: work(before.litellm?.members ?? []) });
    });
    await this.teams.update(actor.principal, name, {}, hook);
  }
}

export function readNamed(fields: Fields): Named {
  const named = { user_id: fields.text('user_id') ?? null, user_email: fields.text('user_email') ?? null };
  if ((named.user_id ?? named.user_email) === null) fields.refuse('user_id', 'or "user_email" is required');
  return named;
}

export function joined(members: readonly Member[], added: readonly Member[]): Member[] {
  const all = [...members];
  for (const member of added) {
    if (all.some((other) => isSame(other, member) || isSame(other, { ...member, user_id: null })))
      throw conflict('team_member_already_in_team', 'That user is already in the team.');
    if (all.push(member) > MAX_MEMBERS) throw conflict('too_many_members', `The limit is ${MAX_MEMBERS} members.`);
  }
  return all;
}

function isSame(member: Member, { user_id, user_email }: Named): boolean {
  return user_id === null ? user_email !== null && member.user_email === user_email : member.user_id === user_id;
}

function find(members: readonly Member[], named: Named): Member {
  const member = members.find((candidate) => isSame(candidate, named));
  if (member !== undefined) return member;
  throw new GatewayError({
    kind: 'request',
    status: 404,
    code: 'member_not_found',
    message: 'That user is not in the team.',
  });
}
