import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { TeamEditor, teamIdOf, teamSettings, type AccountTransaction, type TeamRow } from '@sluice/accounts';
import { Catalog } from '@sluice/catalog';
import type { Facts, Settings, SettingsOfTeam } from '../accounts/facts';
import { Fields } from '../accounts/fields';
import { teamName } from '../accounts/names';
import { readMemberDefaults } from '../accounts/read-budgets';
import { actingAs, refuse, type Actor } from './request-input';
import { KeyChanges } from './key-changes';
import { KeyFinder } from './key-finder';
import { policyInput, settingsAfter } from './policy-input';
import { TeamFinder, type Team } from './team-finder';
import { Transactions, setSpend, type Spender } from './transactions';
import { Members, readMembers } from './users/members';
import { Views } from './views';

@Injectable()
export class TeamChanges {
  constructor(
    private readonly teams: TeamEditor,
    private readonly finder: TeamFinder,
    private readonly members: Members,
    private readonly keys: KeyFinder,
    private readonly keyChanges: KeyChanges,
    private readonly views: Views,
    private readonly transactions: Transactions,
    private readonly catalog: Catalog,
  ) {}

  /** Returns the new team's LiteLLM id. If its members cannot be added, the team is deleted again. */
  async create(actor: Actor, fields: Fields): Promise<string> {
    const [team_id, spend] = [fields.text('team_id') ?? randomUUID(), fields.dollars('spend') || undefined];
    const members = readMembers(fields, 'members_with_roles');
    const input = this.input(fields, {}, { team_id });
    const row = await this.teams.create(
      actor.principal,
      { name: teamName(team_id) },
      actingAs(actor, () => input),
    );
    const fill = async (change: AccountTransaction): Promise<void> => {
      for (const member of members) await this.members.add(change, teamIdOf(row), member, new Fields({}, refuse));
      await setSpend(change, actor, spenderOf(row, teamSettings(row)), spend);
    };
    try {
      if (members.length > 0 || spend) await this.transactions.run(actor, fill, spend);
    } catch (error) {
      await this.teams.delete(actor.principal, row.name, actingAs(actor));
      throw error;
    }
    return team_id;
  }

  async update(actor: Actor, team: Team, fields: Fields): Promise<void> {
    const [shown, spend] = [await this.views.team(team), fields.dollars('spend')];
    for (const name of ['members_with_roles', 'organization_id', 'team_member_budget_table'])
      if (JSON.stringify(fields.raw(name) ?? shown[name]) !== JSON.stringify(shown[name]))
        fields.refuse(name, 'cannot be changed by this route');
    const hook = actingAs<TeamRow>(actor, async (change, _name, row) => {
      const before = teamSettings(row as TeamRow);
      const input = this.input(fields, before);
      await setSpend(change, actor, spenderOf(row as TeamRow, settingsAfter(before, input)), spend);
      return input;
    });
    await this.transactions.settingSpend(spend, () => this.teams.update(actor.principal, team.name, {}, hook));
  }

  async block(actor: Actor, { name }: Team, blocked: boolean): Promise<void> {
    await this.teams.update(actor.principal, name, { blocked }, actingAs(actor));
  }

  /** Deletes teams and revokes their keys, as LiteLLM does. If any of the teams cannot be deleted, nothing changes. */
  async delete(actor: Actor, teamIds: readonly string[]): Promise<void> {
    const names = new Set<string>();
    for (const id of teamIds) names.add((await this.finder.one(actor.principal, id)).name);
    for (const name of names) await this.teams.update(actor.principal, name, {});
    for (const name of names) {
      await this.keyChanges.revoke(actor, await this.keys.ids(actor.principal, { team: name }));
      await this.teams.delete(actor.principal, name, actingAs(actor));
    }
  }

  private input(fields: Fields, before: SettingsOfTeam, facts: Facts = {}): object {
    fields.refuseAny(['team_member_key_duration']);
    const defaults = readMemberDefaults(fields, before);
    const own = { ...facts, team_alias: fields.text('team_alias') };
    return { ...policyInput(fields, 'team', before, this.catalog.current, own).input, ...defaults };
  }
}

function spenderOf(row: TeamRow, settings: Settings): Spender {
  return { kind: 'team', id: teamIdOf(row), name: row.name, team: teamIdOf(row), settings };
}
