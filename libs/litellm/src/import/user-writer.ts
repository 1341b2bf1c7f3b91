import { hash } from 'node:crypto';
import {
  UserIdentityRepository,
  UserRepository,
  memberSettings,
  userSettings,
  type MemberRow,
  type UserRow,
} from '@sluice/accounts';
import { accountOf, memberId } from '@sluice/core';
import { IDENTITY_SOURCE, addressOf } from '../accounts/names';
import type { Batch, Outcomes } from './outcomes';
import type { AnySettings, WantedUser } from './wanted';

/** Writes one user with their memberships and spend, and reports it. */
export class UserWriter {
  /** The Sluice id of each user that has been written, by the LiteLLM id. */
  readonly ids = new Map<string, string>();
  /** A dry run cannot find these addresses in the database. */
  private readonly givenAddresses = new Set<string>();

  constructor(
    private readonly outcomes: Outcomes,
    /** The id of each team that has been imported, by its name. */
    private readonly teamIds: ReadonlyMap<string, string>,
  ) {}

  async user(wanted: WantedUser, batch: Batch): Promise<void> {
    const { reader, change } = batch;
    const row = await this.find(wanted, new UserRepository(reader), new UserIdentityRepository(reader));
    const id = row?.id ?? idFor(wanted.userId, wanted.createdAt);
    this.ids.set(wanted.userId, id);
    if (row?.deleted_at != null)
      return this.outcomes.report.add('Not imported', `${wanted.label}: it has been deleted in Sluice`);
    const before: AnySettings | undefined = row && userSettings(row);
    const teams = [...wanted.memberships.keys()].flatMap((name) => this.teamIds.get(name) ?? []).sort();
    const { after, changes } = this.outcomes.resolve('Users', wanted, before, { teams });
    const isSameAddress = row !== undefined && after.litellm?.user_email === before?.litellm?.user_email;
    const email = isSameAddress ? row.email : await this.address(wanted.label, id, after, new UserRepository(reader));
    const members = await this.members(wanted, id, row, batch);
    const created_at = row?.created_at ?? wanted.createdAt ?? Date.now();
    const user = {
      id,
      email,
      settings: JSON.stringify(after),
      created_at,
      deleted_at: null,
      memberships: members.rows,
    };
    if (changes ?? Object.keys(members.changes).length > 0)
      await change?.saveUser(user, {
        action: row ? 'user.update' : 'user.create',
        changes: { ...changes, ...members.changes },
      });
    if (change !== undefined && row === undefined)
      await UserIdentityRepository.save(change.session, {
        source: IDENTITY_SOURCE,
        external_id: wanted.userId,
        user_id: id,
      });
    await this.outcomes.carry('Users', accountOf('user', id), wanted, batch);
  }

  /** A deleted user has no identity any more, and is found by the id that an import gave it. */
  private async find(
    { userId, createdAt }: WantedUser,
    users: UserRepository,
    identities: UserIdentityRepository,
  ): Promise<UserRow | undefined> {
    const known = await identities.findUserId(IDENTITY_SOURCE, userId);
    return (await users.findByIds(known === undefined ? [idFor(userId, createdAt), idFor(userId, 0)] : [known]))[0];
  }

  /** LiteLLM does not verify addresses, so one that another user has is no reason to treat the two as one person. */
  private async address(
    label: string,
    id: string,
    { litellm }: AnySettings,
    users: UserRepository,
  ): Promise<string | null> {
    if (litellm?.user_email === undefined) return null;
    const address = addressOf(litellm.user_email);
    const isFree =
      address !== null && !this.givenAddresses.has(address) && ((await users.findByEmail(address))?.id ?? id) === id;
    if (!isFree)
      this.outcomes.report.add(
        'Notes',
        `${label}: it gets no address, since user_email ${address ? "is another user's" : 'is not one'}`,
      );
    else this.givenAddresses.add(address);
    return isFree ? address : null;
  }

  /** A membership that either side has ended since the last import stays ended. */
  private async members(
    wanted: WantedUser,
    user_id: string,
    row: UserRow | undefined,
    batch: Batch,
  ): Promise<{ rows: MemberRow[]; changes: object }> {
    const rows = new Map(row?.memberships.map((member) => [member.team, member]));
    const earlier = new Set(row && (userSettings(row) as AnySettings).litellm?.imported?.teams);
    const changes: Record<string, object> = {};
    for (const [name, member] of wanted.memberships) {
      const team = this.teamIds.get(name);
      if (team === undefined) continue;
      const current = rows.get(team);
      if (earlier.delete(team) && current === undefined) {
        this.outcomes.report.add('Kept as in Sluice', `${member.label}: the membership has been ended`);
        continue;
      }
      const before = current && memberSettings(current);
      const resolved = this.outcomes.resolve('Members', member, before);
      if (resolved.changes) changes[`teams.${name}`] = { from: before ?? null, to: resolved.after };
      rows.set(team, {
        user_id,
        team,
        source: 'api',
        created_at: Date.now(),
        ...current,
        settings: JSON.stringify(resolved.after),
      });
      await this.outcomes.carry('Members', accountOf('member', memberId(user_id, team)), member, batch);
    }
    for (const [name, team] of earlier.size === 0 ? [] : this.teamIds) {
      const ended = earlier.has(team) ? rows.get(team) : undefined;
      if (ended === undefined) continue;
      rows.delete(team);
      changes[`teams.${name}`] = { from: memberSettings(ended), to: null };
    }
    return { rows: [...rows.values()], changes };
  }
}

/** Migration 5 derives ids in the same way, so this must never change. */
function idFor(userId: string, createdAt = 0): string {
  return `usr_${Math.max(createdAt, 0).toString(36).padStart(8, '0')}${hash('sha256', userId).slice(0, 12)}`;
}
