import { Body, Controller, Delete, Get, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { Access, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { Who } from '../input/who';
import { PageQuery } from '../paging.dto';
import { NewTeam, TeamChange, type TeamPage, type TeamView } from './team.dto';
import { Teams } from './teams';

@Controller('admin/v1/teams')
@UsePipes(InputPipe)
export class TeamsController {
  constructor(private readonly teams: Teams) {}

  /** List teams */
  @Get()
  @Access('viewer')
  list(@Who() caller: Principal, @Query() query: PageQuery): Promise<TeamPage> {
    return this.teams.list(caller, query);
  }

  /** Create a team */
  @Post()
  @Access('admin')
  create(@Who() caller: Principal, @Body() team: NewTeam): Promise<TeamView> {
    return this.teams.create(caller, team);
  }

  /** Show a team */
  @Get(':name')
  @Access('viewer')
  show(@Who() caller: Principal, @Param('name') name: string): Promise<TeamView> {
    return this.teams.one(caller, name);
  }

  /** Change a team */
  @Patch(':name')
  @Access('admin')
  update(@Who() caller: Principal, @Param('name') name: string, @Body() change: TeamChange): Promise<TeamView> {
    return this.teams.update(caller, name, change);
  }

  /** Delete a team that has no keys left */
  @Delete(':name')
  @Access('admin')
  delete(@Who() caller: Principal, @Param('name') name: string): Promise<TeamView> {
    return this.teams.delete(caller, name);
  }
}
