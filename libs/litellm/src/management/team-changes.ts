import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { TeamEditor, teamSettings, type TeamRow } from '@sluice/accounts';
import { Catalog } from '@sluice/catalog';
import type { Fields } from '../accounts/fields';
import { teamName } from '../accounts/names';
import { actingAs, type Actor } from './request-input';
import { KeyChanges } from './key-changes';
import { KeyFinder } from './key-finder';
import { Members, joined } from './members';
import { checkSpendUnchanged, policyInput } from './policy-input';
import { TeamFinder, type Team } from './team-finder';
import { Views } from './views';

const UNENFORCED = ['team_member_budget', 'team_member_rpm_limit', 'team_member_tpm_limit', 'team_member_key_duration'];

@Injectable()
export class TeamChanges {
  constructor(
    private readonly teams: TeamEditor,
    private readonly finder: TeamFinder,
    private readonly members: Members,
    private readonly keys: KeyFinder,
    private readonly keyChanges: KeyChanges,
    private readonly views: Views,
    private readonly catalog: Catalog,
  ) {}

  /** Returns the new team's LiteLLM id. */
  async create(actor: Actor, fields: Fields): Promise<string> {
    const team_id = fields.text('team_id') ?? randomUUID();
    const members = joined([], await this.members.read(actor.principal, fields, 'members_with_roles'));
    fields.refuseAny(UNENFORCED);
    checkSpendUnchanged(fields, 0);
    const facts = { team_id, team_alias: fields.text('team_alias'), members };
    const input = policyInput(fields, 'team', {}, this.catalog.current, facts);
    await this.teams.create(
      actor.principal,
      { name: teamName(team_id) },
      actingAs(actor, () => input),
    );
    return team_id;
  }

  async update(actor: Actor, team: Team, fields: Fields): Promise<void> {
    fields.refuseAny(UNENFORCED);
    const shown = await this.views.team(team);
    checkSpendUnchanged(fields, shown.spend);
    for (const name of ['members_with_roles', 'organization_id'])
      if (JSON.stringify(fields.raw(name) ?? shown[name]) !== JSON.stringify(shown[name]))
        fields.refuse(name, 'cannot be changed by this route');
    const hook = actingAs<TeamRow>(actor, (_change, _name, row) =>
      policyInput(fields, 'team', teamSettings(row as TeamRow), this.catalog.current, {
        team_alias: fields.text('team_alias'),
      }),
    );
    await this.teams.update(actor.principal, team.name, {}, hook);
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
}
