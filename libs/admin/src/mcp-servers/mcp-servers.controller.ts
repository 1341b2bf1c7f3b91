import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Entries } from '../catalog/entries';
import { EntryCondition } from '../catalog/entry.dto';
import { InputPipe } from '../input/input.pipe';
import { PageQuery } from '../paging.dto';
import {
  McpServerChange,
  McpServerTest,
  NewMcpServer,
  type McpServerPage,
  type McpServerTestView,
  type McpServerView,
} from './mcp-server.dto';
import { McpServerTests } from './mcp-server-tests';
import { McpServerViews } from './mcp-server-views';

@Controller('admin/v1')
@UsePipes(InputPipe)
export class McpServersController {
  constructor(
    private readonly views: McpServerViews,
    private readonly entries: Entries,
    private readonly tests: McpServerTests,
  ) {}

  /** List MCP servers. Members and a team's roles see those that they or their teams are granted */
  @Get('mcp-servers')
  @Access('member')
  list(@CurrentPrincipal() principal: Principal, @Query() query: PageQuery): Promise<McpServerPage> {
    return this.views.list(principal, query);
  }

  /** Store an MCP server */
  @Post('mcp-servers')
  @Access('admin')
  async create(@CurrentPrincipal() principal: Principal, @Body() body: NewMcpServer): Promise<McpServerView> {
    return this.views.one(principal, await this.entries.create(principal.keyId, 'mcp_server', body));
  }

  /** Show an MCP server */
  @Get('mcp-servers/:name')
  @Access('member')
  show(@CurrentPrincipal() principal: Principal, @Param('name') name: string): Promise<McpServerView> {
    return this.views.one(principal, name);
  }

  /** Change a stored MCP server */
  @Patch('mcp-servers/:name')
  @Access('admin')
  async update(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Body() body: McpServerChange,
  ): Promise<McpServerView> {
    await this.entries.update(principal.keyId, 'mcp_server', name, body);
    return this.views.one(principal, name);
  }

  /** Delete a stored MCP server */
  @Delete('mcp-servers/:name')
  @Access('admin')
  async delete(
    @CurrentPrincipal() principal: Principal,
    @Param('name') name: string,
    @Query() condition: EntryCondition,
  ): Promise<McpServerView> {
    const view = await this.views.one(principal, name);
    await this.entries.delete(principal.keyId, 'mcp_server', name, condition);
    return view;
  }

  /** Test an MCP server, which need not be saved, and list its tools */
  @Post('mcp-server-tests')
  @HttpCode(200)
  @Access('admin')
  test(@CurrentPrincipal() principal: Principal, @Body() body: McpServerTest): Promise<McpServerTestView> {
    return this.tests.run(principal, body);
  }
}
