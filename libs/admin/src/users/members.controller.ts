import { Body, Controller, Delete, Get, Param, Put, Query, UsePipes } from '@nestjs/common';
import { AccountStore, TeamLookup, UserEditor, ownUserFilter } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { MemberViews } from './member-views';
import { MemberChange, type MemberPage, type MemberView } from './user.dto';

@Controller('admin/v1/teams/:name/members')
@UsePipes(InputPipe)
export class MembersController {
  constructor(
    private readonly views: MemberViews,
    private readonly store: AccountStore,
    private readonly teams: TeamLookup,
    private readonly editor: UserEditor,
  ) {}

  /** List a team's members */
  @Get()
  @Access('viewer')
  async list(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Query() query: PageQuery,
  ): Promise<MemberPage> {
    return this.views.list(await this.views.team(principal, name), query);
  }

  /** Show a user's membership of a team */
  @Get(':user')
  @Access('member')
  async show(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Param('user') id: string,
  ): Promise<MemberView> {
    const user = await this.store.users.findById(ownUserFilter(principal, id) ?? id);
    return this.views.one(await this.views.team(principal, name), id, user);
  }

  /** Add a user to a team, or change the given fields of the membership */
  @Put(':user')
  @Access('admin')
  async save(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Param('user') id: string,
    @Body() fields: MemberChange,
  ): Promise<MemberView> {
    const team = await this.views.team(principal, name);
    const user = await this.store.transaction(principal.keyId, async (change) => {
      const teamId = await this.teams.requireId(change, name, 'name');
      return this.editor.saveMember(change, await this.editor.find(change, id), teamId, fields);
    });
    return this.views.one(team, id, user);
  }

  /** Remove a user from a team, which stops the user's keys in that team */
  @Delete(':user')
  @Access('admin')
  async delete(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Param('user') id: string,
  ): Promise<MemberView> {
    const team = await this.views.team(principal, name);
    const before = await this.store.transaction(principal.keyId, async (change) => {
      const user = await this.editor.find(change, id);
      await this.editor.deleteMember(change, user, team.id);
      return user;
    });
    return this.views.one(team, id, before);
  }
}
