import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import type { PolicyFields, PolicySettings } from '@sluice/config';
import { conflict, invalidRequest, notFound, teamNameOf } from '@sluice/core';
import type { AccountTransaction } from '../account-transaction';
import { applyPatch } from '../apply-patch';
import { checkBudgets, checkGuardrails } from '../check-names';
import { checkVersion, type Versioned } from '../check-version';
import { TeamLookup } from '../teams/team-lookup';
import {
  memberSettings,
  normaliseEmail,
  userSettings,
  type MemberRow,
  type UserRow,
  type UserSettings,
} from './user-row';

/** A user's memberships are cached with the user, so their number is limited. */
export const MAX_TEAMS_OF_USER = 200;

export type UserInput = PolicyFields & {
  readonly email?: string | null;
  readonly name?: string | null;
  readonly personal_models?: readonly string[] | null;
  readonly deactivated?: boolean | null;
  /** The names of all the user's teams. A membership that is not listed ends. */
  readonly teams?: readonly string[] | null;
};

type Source = MemberRow['source'];

/**
 * Creates, updates and deletes users and their memberships. Each method runs in the caller's transaction, from
 * `AccountStore.transaction`, so that several edits can succeed or fail together. None of them checks roles.
 */
@Injectable()
export class UserEditor {
  constructor(
    private readonly teams: TeamLookup,
    private readonly catalog: Catalog,
  ) {}

  /** Returns a user that has not been deleted, or throws a 404. */
  async find(transaction: AccountTransaction, id: string): Promise<UserRow> {
    const row = await transaction.users.findById(id);
    if (row === undefined) throw notFound('user', id);
    return row;
  }

  /** `source` is recorded on each membership that is created. */
  create(transaction: AccountTransaction, input: UserInput, source: Source = 'api'): Promise<UserRow> {
    const id = `usr_${transaction.time.toString(36)}${randomBytes(6).toString('hex')}`;
    const blank = { id, email: null, settings: '{}', created_at: transaction.time, deleted_at: null };
    return this.update(transaction, { ...blank, revision: 0, memberships: [] }, input, source);
  }

  async update(
    transaction: AccountTransaction,
    before: UserRow,
    { teams, email: given, if_version, ...input }: UserInput & Versioned,
    source: Source = 'api',
  ): Promise<UserRow> {
    checkVersion('user', before, if_version);
    const isNew = before.revision === 0;
    checkGuardrails(this.catalog.current, input.guardrails);
    const { after, changes } = applyPatch<UserSettings>(userSettings(before), input);
    checkBudgets(after);
    const email = given === undefined ? before.email : given && normaliseEmail(given);
    if (email !== before.email) {
      if (email !== null && (await transaction.users.findByEmail(email)) !== undefined)
        throw conflict('user_exists', `There is a user with the address "${email}" already.`);
      changes.email = { from: before.email, to: email };
    }
    const memberships =
      teams === undefined ? before.memberships : await this.membershipsOf(transaction, before, teams ?? [], source);
    const [from, to] = [before.memberships, memberships].map((list) => list.map(({ team }) => team).sort());
    if (from?.join() !== to?.join()) changes.teams = { from: from?.map(teamNameOf), to: to?.map(teamNameOf) };
    if (!isNew && Object.keys(changes).length === 0) return before;
    const row = { ...before, email, settings: JSON.stringify(after), memberships };
    return transaction.saveUser(row, { action: isNew ? 'user.create' : 'user.update', changes });
  }

  /** Deletes a user and revokes the user's keys. The row stays, so that reports can still name the user. */
  async delete(transaction: AccountTransaction, before: UserRow): Promise<UserRow> {
    await transaction.revokeKeys({ userId: before.id });
    return transaction.saveUser(
      { ...before, deleted_at: transaction.time, memberships: [] },
      transaction.deletion('user'),
    );
  }

  /** Adds a user to the team with this id if necessary, and updates the membership, whose version is its user's. */
  async saveMember(
    transaction: AccountTransaction,
    user: UserRow,
    teamId: string,
    { if_version, ...input }: PolicyFields & Versioned,
    source: Source = 'api',
  ): Promise<UserRow> {
    checkGuardrails(this.catalog.current, input.guardrails);
    const before = user.memberships.find(({ team }) => team === teamId);
    checkVersion('membership', before && user, if_version);
    const { after, changes } = applyPatch<PolicySettings>(before ? memberSettings(before) : {}, input);
    checkBudgets(after);
    if (before !== undefined && Object.keys(changes).length === 0) return user;
    const member = { ...(before ?? newMember(transaction, user, teamId, source)), settings: JSON.stringify(after) };
    const memberships = withinLimit([...user.memberships.filter((other) => other !== before), member]);
    const action = before === undefined ? 'member.create' : 'member.update';
    return transaction.saveUser({ ...user, memberships }, { action, changes }, teamId);
  }

  /** Removes a user from a team. The user's keys in that team stop working, unless the user joins it again. */
  async deleteMember(transaction: AccountTransaction, user: UserRow, teamId: string): Promise<UserRow> {
    const memberships = user.memberships.filter(({ team }) => team !== teamId);
    if (memberships.length === user.memberships.length) return user;
    return transaction.saveUser({ ...user, memberships }, { action: 'member.delete', changes: {} }, teamId);
  }

  /**
   * Makes the memberships that an identity provider manages match `teamIds`, and leaves the others alone. SCIM takes
   * over a membership that single sign-on added, so that it can end it without waiting for the next sign-in.
   */
  async syncTeams(
    transaction: AccountTransaction,
    before: UserRow,
    source: Exclude<Source, 'api'>,
    teamIds: readonly string[],
  ): Promise<UserRow> {
    let user = before;
    for (const member of before.memberships) {
      const isWanted = teamIds.includes(member.team);
      if (member.source === source && !isWanted) user = await this.deleteMember(transaction, user, member.team);
      if (source === 'scim' && member.source === 'sso' && isWanted) {
        const memberships = user.memberships.map((other) => (other === member ? { ...member, source } : other));
        const event = { action: 'member.update', changes: { added_by: { from: member.source, to: source } } };
        user = await transaction.saveUser({ ...user, memberships }, event, member.team);
      }
    }
    for (const teamId of teamIds)
      if (user.memberships.length < MAX_TEAMS_OF_USER)
        user = await this.saveMember(transaction, user, teamId, {}, source);
    return user;
  }

  private async membershipsOf(
    transaction: AccountTransaction,
    user: UserRow,
    names: readonly string[],
    source: Source,
  ): Promise<MemberRow[]> {
    const memberships: MemberRow[] = [];
    for (const name of withinLimit([...new Set(names)])) {
      const id = await this.teams.requireId(transaction, name, 'teams');
      memberships.push(user.memberships.find(({ team }) => team === id) ?? newMember(transaction, user, id, source));
    }
    return memberships;
  }
}

function newMember({ time }: AccountTransaction, { id }: UserRow, team: string, source: Source): MemberRow {
  return { user_id: id, team, settings: '{}', source, created_at: time };
}

function withinLimit<T>(teams: T[]): T[] {
  if (teams.length <= MAX_TEAMS_OF_USER) return teams;
  throw invalidRequest('too_many_teams', `A user can belong to at most ${MAX_TEAMS_OF_USER} teams.`, 'teams');
}
