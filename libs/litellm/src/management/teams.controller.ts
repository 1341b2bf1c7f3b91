import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { Fields } from '../accounts/fields';
import { CurrentActor, RequestFields, refuse, required, type Actor } from './request-input';
import { MEMBER_LIMITS, MEMBER_ROLES, Members, readNamed } from './members';
import { TeamChanges } from './team-changes';
import { TeamFinder, type Team } from './team-finder';
import { TeamLists } from './team-lists';
import { Views } from './views';

@Controller()
export class TeamsController {
  constructor(
    private readonly finder: TeamFinder,
    private readonly changes: TeamChanges,
    private readonly lists: TeamLists,
    private readonly members: Members,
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
    const added = await this.members.read(actor.principal, body, 'member');
    if (added.length === 0) refuse('member', 'is required');
    body.refuseAny(MEMBER_LIMITS);
    body.refuseUnread();
    await this.members.add(actor, team, added);
    const updated_users = added.map(({ user_id, user_email }) => ({ user_id, user_email }));
    return { ...(await this.view(actor, body)), updated_users, updated_team_memberships: [] };
  }

  @Post('team/member_update')
  @Access('admin')
  @HttpCode(200)
  async updateMember(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const [team, named, role] = [await this.named(actor, body), readNamed(body), body.choice('role', MEMBER_ROLES)];
    body.refuseAny(MEMBER_LIMITS);
    body.refuseUnread();
    const member = await this.members.setRole(actor, team, named, role);
    return { team_id: body.raw('team_id'), ...member, max_budget_in_team: null, tpm_limit: null, rpm_limit: null };
  }

  @Post('team/member_delete')
  @Access('admin')
  @HttpCode(200)
  async removeMember(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const [team, named] = [await this.named(actor, body), readNamed(body)];
    body.refuseUnread();
    await this.members.remove(actor, team, named);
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
