import { Injectable } from '@nestjs/common';
import type { KeyFields, KeySettings } from '@sluice/config';
import { DAY_MS, forbidden, invalidRequest, parseMoment } from '@sluice/core';
import { AccountDirectory } from '../account-directory';
import type { AccountTransaction } from '../account-transaction';
import type { Requester } from '../requester';
import { chooseOwnTeam, teamsOf } from '../users/own-teams';
import { isStopped } from '../users/user-row';
import { firstLoosened } from './admin-limits';
import { keyIdPrefix, keySettings } from './key-row';

/** Revoked keys are kept, so a member who creates and revokes keys in a loop must be stopped. */
const MAX_CREATED_A_DAY = 200;
const MAX_COUNTED = 100_000;

/** The rules for the keys that members create for themselves. */
@Injectable()
export class MemberKeys {
  constructor(private readonly directory: AccountDirectory) {}

  /** Returns the fields of a member's new key, with its user, team and expiry. Throws if it would break a limit. */
  async complete<Input extends KeyFields>(
    transaction: AccountTransaction,
    requester: Requester,
    input: Input,
  ): Promise<Input> {
    const user = await transaction.users.findById(requester.confinedToUser ?? '');
    if (user === undefined || isStopped(user)) throw forbidden('user_blocked', 'Your user is blocked.');
    if ((input.user ?? user.id) !== user.id) throw onlyAdmins('user');
    if (Object.keys(input.metadata ?? {}).length > 0) throw onlyAdmins('metadata');
    await this.checkCount(transaction, user.id);
    const team = chooseOwnTeam(requester, teamsOf(user, this.directory), input.team);
    const { maxDays } = this.directory.named.organization.policy.memberKeys;
    const latest = new Date(transaction.time + maxDays * DAY_MS);
    if (input.expires_at && (parseMoment(input.expires_at) ?? Infinity) > latest.getTime()) {
      const message = `A member's key can last ${maxDays} days at most, which is until ${latest.toISOString()}.`;
      throw invalidRequest('invalid_value', message, 'expires_at');
    }
    return { ...input, user: user.id, team: team?.name, expires_at: input.expires_at ?? latest.toISOString() };
  }

  private async checkCount({ keys, time }: AccountTransaction, userId: string): Promise<void> {
    const { max } = this.directory.named.organization.policy.memberKeys;
    if (max === 0) throw forbidden('too_many_keys', 'Members cannot create keys here. Use "sluice login" instead.');
    const working = (await keys.list({ userId }, undefined, MAX_COUNTED))
      .map(keySettings)
      .filter(({ expires_at }) => expires_at === undefined || Date.parse(expires_at) > time);
    if (working.length >= max)
      throw forbidden('too_many_keys', `A member can have ${max} working keys at most. Revoke one first.`);
    const recent = await keys.list({ userId, includeRevoked: true }, keyIdPrefix(time - DAY_MS), MAX_COUNTED);
    if (recent.filter(({ created_at }) => created_at > time - DAY_MS).length >= MAX_CREATED_A_DAY)
      throw forbidden('too_many_keys', `A member can create ${MAX_CREATED_A_DAY} keys in 24 hours at most.`);
  }
}

/** A member can only rename or tighten a key, and so cannot undo a restriction, whoever set it. */
export function checkMemberChange(
  before: KeySettings,
  after: KeySettings,
  changed: readonly string[],
  groups: readonly string[],
): void {
  const fixed = changed.find((name) => ['team', 'user', 'metadata'].includes(name));
  if (fixed !== undefined) throw onlyAdmins(fixed);
  const field = firstLoosened(before, after, changed, groups);
  if (field !== undefined)
    throw forbidden('role_required', `A member can tighten "${field}", and cannot loosen it.`, field.split('.')[0]);
}

function onlyAdmins(field: string): Error {
  return forbidden('role_required', `A member cannot choose or change a key's "${field}".`, field);
}
