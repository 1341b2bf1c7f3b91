import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  UserEditor,
  applyPatch,
  keySettings,
  userSettings,
  type AccountTransaction,
  type UserInput,
  type UserRow,
} from '@sluice/accounts';
import { Catalog } from '@sluice/catalog';
import type { Role } from '@sluice/config';
import { conflict, notFound } from '@sluice/core';
import type { SettingsOfUser } from '../../accounts/facts';
import { Fields } from '../../accounts/fields';
import { addressOf } from '../../accounts/names';
import { KeyChanges } from '../key-changes';
import { policyInput } from '../policy-input';
import { refuse, withoutKeys, type Actor } from '../request-input';
import { TeamFinder } from '../team-finder';
import { Transactions, setSpend } from '../transactions';
import { MEMBER_ROLES, Members, readMemberLimits } from './members';
import { UserFinder, nameOf, readUserName } from './user-finder';
import { UserLists } from './user-lists';

const ROLES: Readonly<Record<string, Role | undefined>> = {
  proxy_admin: 'admin',
  proxy_admin_viewer: 'viewer',
  internal_user: undefined,
  internal_user_viewer: undefined,
};

interface Membership {
  readonly role: string;
  readonly limits: Fields;
}

@Injectable()
export class UserChanges {
  constructor(
    private readonly editor: UserEditor,
    private readonly users: UserFinder,
    private readonly teams: TeamFinder,
    private readonly keyChanges: KeyChanges,
    private readonly members: Members,
    private readonly lists: UserLists,
    private readonly transactions: Transactions,
    private readonly catalog: Catalog,
  ) {}

  /** Creates the user, the memberships and the first key in one transaction. */
  async create(actor: Actor, fields: Fields): Promise<object> {
    const [user_id, spend] = [fields.text('user_id') ?? randomUUID(), fields.dollars('spend') || undefined];
    const role = ROLES[fields.choice('user_role', Object.keys(ROLES)) ?? ''];
    const wantsKey = fields.flag('auto_create_key') ?? true;
    const memberships = await this.readTeams(actor, fields);
    const ofKey = ['team_id', 'key_alias', 'duration'].map((name) => [name, fields.text(name)] as const);
    // LiteLLM gives the first key the user's models, and a user's own list does not apply within a team.
    const forKey = {
      user_id,
      ...Object.fromEntries(ofKey),
      models: fields.text('team_id') ? fields.raw('models') : undefined,
    };
    const store = async (change: AccountTransaction): Promise<void> => {
      const before = await this.members.userNamed(change, { user_id, user_email: null });
      if (!(userSettings(before) as SettingsOfUser).litellm?.implied)
        throw conflict('user_exists', 'A user with this user_id already exists.');
      let user = await this.apply(change, actor, before, fields, spend);
      for (const [teamId, { role, limits }] of memberships)
        user = await this.members.save(change, user, teamId, role, limits);
    };
    const key = await this.transactions.settingSpend(spend, async () =>
      wantsKey
        ? this.keyChanges.generate(actor, new Fields(forKey, refuse), role, store)
        : this.transactions.run(actor, store).then(() => ({ key: null })),
    );
    return { ...key, ...(await this.lists.view((await this.users.find(user_id)) as UserRow)) };
  }

  /** Creates a user who does not exist, as LiteLLM does. */
  async update(actor: Actor, fields: Fields): Promise<object> {
    const [name, spend] = [readUserName(fields), fields.dollars('spend')];
    const found = await this.users.findNamed(name);
    const teams = JSON.stringify(found ? (await this.lists.view(found)).teams : []);
    if (fields.raw('teams') != null && JSON.stringify(fields.raw('teams')) !== teams)
      refuse('teams', 'cannot be changed by this route');
    fields.ignore('key_count');
    const update = async (change: AccountTransaction): Promise<UserRow> =>
      this.apply(change, actor, await this.members.userNamed(change, name), fields, spend);
    const user = await this.transactions.run(actor, update, spend);
    return { user_id: nameOf(user).user_id, data: await this.lists.view(user) };
  }

  /** Deletes users and revokes their keys. If any of the users is unknown, nothing changes. */
  delete(actor: Actor, ids: readonly string[]): Promise<void> {
    return this.transactions.run(actor, async (change) => {
      for (const id of ids) {
        const user = await this.users.find(id, change);
        if (user === undefined) throw notFound('user', withoutKeys(id));
        await this.editor.delete(change, user);
      }
    });
  }

  private async apply(
    change: AccountTransaction,
    actor: Actor,
    row: UserRow,
    fields: Fields,
    spend: number | null | undefined,
  ): Promise<UserRow> {
    const before: SettingsOfUser = userSettings(row);
    const [user_email, user_alias] = [fields.text('user_email'), fields.text('user_alias')];
    const user_role = fields.choice('user_role', Object.keys(ROLES));
    const facts = { user_email, user_alias, user_role, implied: null };
    const { models, ...input } = policyInput(fields, 'user', before, this.catalog.current, facts).input;
    const isSameAddress = user_email === undefined || user_email === nameOf(row).user_email;
    const own = {
      // In LiteLLM, a user's models apply only to keys that have no team.
      personal_models: models,
      name: user_alias === null ? before.litellm?.user_id : user_alias,
      email: isSameAddress ? undefined : addressOf(user_email),
    };
    const user = await this.editor.update(change, row, { ...input, ...own } as UserInput);
    if (user_role !== undefined)
      await demoteKeys(change, row.id, ROLES[before.litellm?.user_role ?? ''], ROLES[user_role ?? '']);
    await setSpend(change, actor, { kind: 'user', id: user.id, settings: userSettings(user) }, spend);
    return user;
  }

  /** Returns the memberships to create, by the team's id. */
  private async readTeams({ principal }: Actor, fields: Fields): Promise<Map<string, Membership>> {
    const found = new Map<string, Membership>();
    for (const value of [fields.text('team_id') ?? [], fields.raw('teams') ?? []].flat() as unknown[]) {
      const entry = fields.within('teams', typeof value === 'string' ? { team_id: value } : value);
      const team = await this.teams.one(principal, entry.text('team_id') ?? refuse('teams.team_id', 'is required'));
      found.set(team.id, { role: entry.choice('user_role', MEMBER_ROLES) ?? 'user', limits: readMemberLimits(entry) });
      entry.refuseUnread();
    }
    return found;
  }
}

/** Lowers the role of the keys that have it from the user's former role. A promotion changes no key. */
async function demoteKeys(change: AccountTransaction, userId: string, from?: Role, to?: Role): Promise<void> {
  if (from === undefined || from === to || to === 'admin') return;
  const ids = await change.keys.listIds({ userId });
  for (const key of await change.keys.findByIds(ids.map(({ id }) => id))) {
    if (keySettings(key).role !== from) continue;
    const { after, changes } = applyPatch(keySettings(key), { role: to ?? null });
    await change.saveKey({ ...key, settings: JSON.stringify(after) }, { action: 'key.update', changes });
  }
}
