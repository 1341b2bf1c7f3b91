import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import type { UserRow } from '@sluice/accounts';
import { Access } from '@sluice/auth';
import { Fields } from '../accounts/fields';
import { CurrentActor, RequestFields, refuse, required, type Actor } from './request-input';
import { TeamChanges } from './team-changes';
import { TeamFinder, type Team } from './team-finder';
import { TeamLists } from './team-lists';
import { Transactions } from './transactions';
import { MEMBER_ROLES, Members, readMemberLimits, readMembers } from './users/members';
import { nameOf, readUserName } from './users/user-finder';
import { UserLists } from './users/user-lists';
import { Views } from './views';

@Controller()
export class TeamsController {
  constructor(
    private readonly finder: TeamFinder,
    private readonly changes: TeamChanges,
    private readonly lists: TeamLists,
    private readonly members: Members,
    private readonly users: UserLists,
    private readonly transactions: Transactions,
    private readonly views: Views,
  ) {}

  @Post('team/new')
  @Access('admin')
  @HttpCode(200)
  async create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.views.team(await this.finder.one(actor.principal, await this.changes.create(actor, body)));
  }

  @Post('team/update')
  @Access('admin')
  @HttpCode(200)
  async update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    await this.changes.update(actor, await this.named(actor, body), body);
    return { team_id: body.raw('team_id'), data: await this.view(actor, body) };
  }

  @Post('team/block')
  @Access('admin')
  @HttpCode(200)
  async block(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    await this.changes.block(actor, await this.named(actor, body), true);
    return this.view(actor, body);
  }

  @Post('team/unblock')
  @Access('admin')
  @HttpCode(200)
  async unblock(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    await this.changes.block(actor, await this.named(actor, body), false);
    return this.view(actor, body);
  }

  @Post('team/delete')
  @Access('admin')
  @HttpCode(200)
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const ids = body.texts('team_ids') ?? refuse('team_ids', 'is required');
    body.refuseUnread();
    await this.changes.delete(actor, ids);
    return { deleted_teams: ids };
  }

  @Post('team/member_add')
  @Access('admin')
  @HttpCode(200)
  async addMembers(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const team = await this.named(actor, body);
    const [added, limits] = [readMembers(body, 'member'), readMemberLimits(body)];
    if (added.length === 0) refuse('member', 'is required');
    body.refuseUnread();
    const users: UserRow[] = [];
    await this.transactions.run(actor, async (change) => {
      for (const member of added) users.push(await this.members.add(change, team.id, member, limits));
    });
    return {
      ...(await this.view(actor, body)),
      updated_users: await this.users.full(users),
      updated_team_memberships: await this.views.memberships([team], users),
    };
  }

  @Post('team/member_update')
  @Access('admin')
  @HttpCode(200)
  async updateMember(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const [team, named, limits] = [await this.named(actor, body), readUserName(body), readMemberLimits(body)];
    const role = body.choice('role', MEMBER_ROLES) ?? undefined;
    body.refuseUnread();
    const user = await this.transactions.run(actor, (change) =>
      this.members.update(change, team.id, named, role, limits),
    );
    const [membership] = await this.views.memberships([team], [user]);
    const {
      max_budget = null,
      tpm_limit = null,
      rpm_limit = null,
    } = (membership?.litellm_budget_table ?? {}) as Record<string, unknown>;
    return { team_id: body.raw('team_id'), ...nameOf(user), max_budget_in_team: max_budget, tpm_limit, rpm_limit };
  }

  @Post('team/member_delete')
  @Access('admin')
  @HttpCode(200)
  async removeMember(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const [team, named] = [await this.named(actor, body), readUserName(body)];
    body.refuseUnread();
    await this.transactions.run(actor, (change) => this.members.remove(change, team.id, named));
    return this.view(actor, body);
  }

  @Get('team/info')
  @Access('viewer')
  info(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.lists.info(principal, required(query, 'team_id'));
  }

  @Get('team/list')
  @Access('viewer')
  list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object[]> {
    return this.lists.unpaged(principal, query);
  }

  @Get('v2/team/list')
  @Access('viewer')
  page(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    return this.lists.paged(principal, query);
  }

  private named({ principal }: Actor, body: Fields): Promise<Team> {
    return this.finder.one(principal, required(body, 'team_id'));
  }

  private async view(actor: Actor, body: Fields): Promise<object> {
    return this.views.team(await this.named(actor, body));
  }
}
