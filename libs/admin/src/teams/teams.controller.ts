import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { TeamEditor } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import { NewTeam, TeamChange, type TeamPage, type TeamView } from './team.dto';
import { TeamViews } from './team-views';

@Controller('admin/v1/teams')
@UsePipes(InputPipe)
export class TeamsController {
  constructor(
    private readonly views: TeamViews,
    private readonly editor: TeamEditor,
  ) {}

  /** List teams */
  @Get()
  @Access('viewer')
  list(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<TeamPage> {
    return this.views.list(principal, query);
  }

  /** Create a team */
  @Post()
  @Access('admin')
  async create(@CurrentPrincipal() principal: Principal, @Body() team: NewTeam): Promise<TeamView> {
    return this.views.ofRow(await this.editor.create(principal, team));
  }

  /** Show a team */
  @Get(':name')
  @Access('viewer')
  show(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<TeamView> {
    return this.views.one(principal, name);
  }

  /** Change a team */
  @Patch(':name')
  @Access('admin')
  async update(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Body() change: TeamChange,
  ): Promise<TeamView> {
    return this.views.ofRow(await this.editor.update(principal, name, change));
  }

  /** Delete a team that has no keys left */
  @Delete(':name')
  @Access('admin')
  async delete(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<TeamView> {
    return this.views.ofRow(await this.editor.delete(principal, name));
  }
}
