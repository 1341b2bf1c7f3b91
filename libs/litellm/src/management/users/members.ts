import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  UserEditor,
  UserIdentityRepository,
  memberSettings,
  type AccountTransaction,
  type UserRow,
} from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import type { PolicyFields } from '@sluice/config';
import { GatewayError, conflict } from '@sluice/core';
import type { Settings } from '../../accounts/facts';
import type { Fields } from '../../accounts/fields';
import { IDENTITY_SOURCE, addressOf } from '../../accounts/names';
import { spendInput, withFacts } from '../policy-input';
import { refuse } from '../request-input';
import { UserFinder, readUserName, type UserName } from './user-finder';

export const MEMBER_ROLES = ['admin', 'user'] as const;

/** The members of one request are added in one transaction, which every other change waits for. */
const MAX_ADDED = 2000;

export type Member = UserName & { readonly role: string };

/** Changes memberships, and creates the users that they name. Each method runs in the caller's transaction. */
@Injectable()
export class Members {
  constructor(
    private readonly editor: UserEditor,
    private readonly users: UserFinder,
  ) {}

  /** Finds a user. As in LiteLLM, a user need not have been created first, so an unknown one gets a record with no policy. */
  async userNamed(change: AccountTransaction, name: UserName): Promise<UserRow> {
    const found = await this.users.findNamed(name, change);
    if (found !== undefined) return found;
    const user_id = name.user_id ?? randomUUID();
    const litellm = { user_id, user_email: name.user_email ?? undefined, implied: true };
    const input = { name: user_id, email: addressOf(name.user_email), litellm };
    const user = await this.editor.create(change, input);
    await UserIdentityRepository.save(change.session, {
      source: IDENTITY_SOURCE,
      external_id: user_id,
      user_id: user.id,
    });
    return user;
  }

  /**
   * Returns the Sluice id of a key's user, and makes the user a member of the key's team. Only an admin can do that to
   * an existing user, since the key spends from the user's budget.
   */
  async forKey(
    change: AccountTransaction,
    { role }: Principal,
    user_id: string,
    teamId: string | undefined,
  ): Promise<string> {
    const known = await this.users.find(user_id, change);
    const user = known ?? (await this.userNamed(change, { user_id, user_email: null }));
    if (teamId === undefined || settingsIn(user, teamId) !== undefined) return user.id;
    if (known !== undefined && role !== 'admin') refuse('user_id', 'names a user who is not a member of the team');
    await this.editor.saveMember(change, user, teamId, withFacts({}, { implied: true }) as PolicyFields);
    return user.id;
  }

  /** `limits` comes from `readMemberLimits`. */
  async add(change: AccountTransaction, teamId: string, member: Member, limits: Fields): Promise<UserRow> {
    const user = await this.userNamed(change, member);
    if (isListed(settingsIn(user, teamId)))
      throw conflict('team_member_already_in_team', 'That user is already in the team.');
    return this.save(change, user, teamId, member.role, limits);
  }

  async update(
    change: AccountTransaction,
    teamId: string,
    name: UserName,
    role: string | undefined,
    limits: Fields,
  ): Promise<UserRow> {
    return this.save(change, await this.member(change, teamId, name), teamId, role, limits);
  }

  /** Removes a member and revokes their keys in the team, as LiteLLM does. */
  async remove(change: AccountTransaction, teamId: string, name: UserName): Promise<void> {
    const user = await this.member(change, teamId, name);
    await change.revokeKeys({ teamId, userId: user.id });
    await this.editor.deleteMember(change, user, teamId);
  }

  save(
    change: AccountTransaction,
    user: UserRow,
    teamId: string,
    role: string | undefined,
    limits: Fields,
  ): Promise<UserRow> {
    const input = spendInput(limits, settingsIn(user, teamId) ?? {}, { role, implied: null });
    return this.editor.saveMember(change, user, teamId, input as PolicyFields);
  }

  private async member(change: AccountTransaction, teamId: string, name: UserName): Promise<UserRow> {
    const user = await this.users.findNamed(name, change);
    if (user !== undefined && settingsIn(user, teamId) !== undefined) return user;
    throw new GatewayError({
      kind: 'request',
      status: 404,
      code: 'member_not_found',
      message: 'That user is not in the team.',
    });
  }
}

/** False for a membership that only a key implies, which LiteLLM would not list. */
export function isListed(membership: Settings | undefined): boolean {
  return membership !== undefined && !membership.litellm?.implied;
}

export function settingsIn(user: UserRow, teamId: string): Settings | undefined {
  const membership = user.memberships.find(({ team }) => team === teamId);
  return membership && memberSettings(membership);
}

/** Reads one member or a list. */
export function readMembers(fields: Fields, name: string): Member[] {
  const given = [fields.raw(name) ?? []].flat() as unknown[];
  if (given.length > MAX_ADDED) refuse(name, `can have at most ${MAX_ADDED} members`);
  return given.map((value) => {
    const member = fields.within(name, value);
    const read = {
      role: member.choice('role', MEMBER_ROLES) ?? refuse(`${name}.role`, 'is required'),
      ...readUserName(member),
    };
    member.refuseUnread();
    return read;
  });
}

export function readMemberLimits(fields: Fields): Fields {
  const same = ['budget_duration', 'rpm_limit', 'tpm_limit'].map((name) => [name, name] as const);
  return fields.renamed({ max_budget: 'max_budget_in_team', ...Object.fromEntries(same) });
}
