import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { KeyEditor, TeamEditor, applyPatch } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import type { Role } from '@sluice/config';
import { conflict, notFound } from '@sluice/core';
import type { Settings } from '../accounts/facts';
import { Fields } from '../accounts/fields';
import { isUserTeam, userTeamName } from '../accounts/names';
import { actingAs, refuse, withoutKeys, type Actor } from './request-input';
import { KeyChanges } from './key-changes';
import { KeyFinder } from './key-finder';
import { hasRateLimits } from './key-input';
import { MEMBER_LIMITS, MEMBER_ROLES, Members } from './members';
import { checkSpendUnchanged, policyInput } from './policy-input';
import { TeamFinder, labelOf, type Team } from './team-finder';
import { Views, type View } from './views';

const ROLES: Readonly<Record<string, Role | undefined>> = {
  proxy_admin: 'admin',
  proxy_admin_viewer: 'viewer',
  internal_user: undefined,
  internal_user_viewer: undefined,
};

/** Sluice has no users yet, so each LiteLLM user is stored as a team that holds the user's keys which have no other team. */
@Injectable()
export class Users {
  constructor(
    private readonly teams: TeamEditor,
    private readonly editor: KeyEditor,
    private readonly finder: TeamFinder,
    private readonly keys: KeyFinder,
    private readonly keyChanges: KeyChanges,
    private readonly members: Members,
    private readonly views: Views,
    private readonly catalog: Catalog,
  ) {}

  async create(actor: Actor, fields: Fields): Promise<object> {
    const { principal } = actor;
    const [user_id, user_email] = [fields.text('user_id') ?? randomUUID(), fields.text('user_email') ?? null];
    const user_role = fields.choice('user_role', Object.keys(ROLES));
    const wantsKey = fields.flag('auto_create_key') ?? true;
    const team_id = fields.text('team_id');
    const memberships = await this.readTeams(principal, fields);
    const forKey = {
      ...{ user_id, team_id, key_alias: fields.text('key_alias'), duration: fields.text('duration') },
      // A key in another team is not covered by the user's restrictions, so they are copied to the key.
      ...(team_id && Object.fromEntries(['models', 'guardrails', 'blocked'].map((name) => [name, fields.raw(name)]))),
    };
    checkSpendUnchanged(fields, 0);
    const facts = { user_id, user_email, user_role, user_alias: fields.text('user_alias') };
    const input = policyInput(fields, 'user', {}, this.catalog.current, facts);
    const name = userTeamName(user_id);
    const known = await this.finder.visible(principal);
    if (known.some((team) => team.name === name || (user_email && team.settings.litellm?.user_email === user_email)))
      throw conflict('user_exists', 'A user with this user_id or user_email already exists.');
    const owned = await this.keys.all(principal, { user_id });
    if (hasRateLimits(applyPatch<Settings>({}, input).after) && owned.some(({ team }) => team !== null))
      refuse('user_id', "has a team's key, on which Sluice cannot enforce a user's rate limits");

    await this.teams.create(
      principal,
      { name },
      actingAs(actor, () => input),
    );
    let key: Partial<View> = { key: null };
    try {
      if (wantsKey) key = await this.keyChanges.generate(actor, new Fields(forKey, refuse), ROLES[user_role ?? '']);
    } catch (error) {
      await this.teams.delete(principal, name, actingAs(actor));
      throw error;
    }
    for (const { id, team } of owned)
      if (team === null) await this.editor.update(principal, id, { team: name }, actingAs(actor));
    for (const { team, role } of memberships)
      if (!isMember(team, user_id)) await this.members.add(actor, team, [{ role, user_id, user_email }]);
    const [user] = await this.finder.visible(principal, name);
    const teams = memberships.map(({ team }) => labelOf(team).team_id);
    return { ...key, ...(await this.views.user(user_id, user as Team)), teams };
  }

  /** Without an id, describes the user that owns the principal's key, if there is one. */
  async info(principal: Principal, asked: string | null | undefined): Promise<object> {
    const user_id = asked ?? (await this.keys.byIds([principal.keyId]))[0]?.settings.litellm?.user_id;
    const visible = await this.finder.visible(principal);
    const teams = visible.filter(
      (team) => !isUserTeam(team.name) && (user_id === undefined || isMember(team, user_id)),
    );
    const keys = await this.keys.all(principal, { user_id });
    const shown = { keys: await this.views.keys(keys), teams: await this.views.teams(teams) };
    if (user_id === undefined) return { user_id: null, user_info: null, ...shown };
    const name = userTeamName(user_id);
    const user = visible.find((team) => team.name === name);
    if (user === undefined && teams.length + keys.length === 0) throw notFound('user', withoutKeys(user_id));
    const info = user === undefined ? { user_id } : await this.views.user(user_id, user);
    return { user_id, user_info: { ...info, teams: shown.teams.map(({ team_id }) => team_id) }, ...shown };
  }

  private async readTeams(principal: Principal, fields: Fields): Promise<{ team: Team; role: string }[]> {
    const found = new Map<string, { team: Team; role: string }>();
    for (const value of [fields.text('team_id') ?? [], fields.raw('teams') ?? []].flat() as unknown[]) {
      const entry = fields.within('teams', typeof value === 'string' ? { team_id: value } : value);
      const team = await this.finder.one(principal, entry.text('team_id') ?? refuse('teams.team_id', 'is required'));
      if (team.createdAt === undefined) refuse('teams', 'names a team from the config, which has no members');
      found.set(team.name, { team, role: entry.choice('user_role', MEMBER_ROLES) ?? 'user' });
      entry.refuseAny(MEMBER_LIMITS);
      entry.refuseUnread();
    }
    return [...found.values()];
  }
}

function isMember({ settings }: Team, userId: string): boolean {
  return settings.litellm?.members?.some(({ user_id }) => user_id === userId) ?? false;
}
