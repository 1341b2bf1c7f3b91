import { Body, Controller, Delete, Get, Header, HttpCode, Param, Post, Query, Req, UsePipes } from '@nestjs/common';
import { InputPipe, Paging } from '@sluice/admin';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Catalog, type McpServerConfig } from '@sluice/catalog';
import { invalidRequest, notFound } from '@sluice/core';
import { McpLoader, type Connections, type Person } from '@sluice/mcp';
import type { FastifyRequest } from 'fastify';
import { Sessions } from '../sign-in/sessions';
import {
  McpAuthorizationResponse,
  McpConnectionQuery,
  type McpAuthorization,
  type McpConnectionPage,
  type McpDisconnection,
  type OwnMcpConnection,
  type OwnMcpConnectionList,
} from './connection.dto';

const MAX_OWN = 10_000;

@Controller('admin/v1/mcp-connections')
@UsePipes(InputPipe)
export class McpConnectionsController {
  constructor(
    private readonly loader: McpLoader,
    private readonly catalog: Catalog,
    private readonly sessions: Sessions,
  ) {}

  /** List users' connections to MCP servers */
  @Get()
  @Access('admin')
  async list(@Query() query: McpConnectionQuery): Promise<McpConnectionPage> {
    const paging = new Paging<[string, string]>(query, ['string', 'string']);
    const filter = { server: query.server, user_id: query.user, after: paging.after, limit: paging.fetch };
    const found = this.catalog.current.mcpServers.size === 0 ? [] : await (await this.connections()).list(filter);
    const views = found.map(({ connectedAt, ...rest }) => ({
      ...rest,
      connected_at: new Date(connectedAt).toISOString(),
    }));
    return paging.cut(views, ({ server, user_id }) => [server, user_id]);
  }

  /** List the MCP servers that the person who has signed in can connect to */
  @Get('mine')
  @Access('member')
  async mine(@Req() request: FastifyRequest): Promise<OwnMcpConnectionList> {
    const user_id = this.sessions.of(request)?.user?.id;
    const servers = [...this.catalog.current.mcpServers.values()].filter(({ oauth }) => oauth?.grant === 'user');
    if (user_id === undefined || servers.length === 0) return { data: [] };
    const found = await (await this.connections()).list({ user_id, limit: MAX_OWN });
    const toView = ({ name, description }: McpServerConfig): OwnMcpConnection => {
      const own = found.find(({ server }) => server === name);
      const connected_at = own === undefined ? null : new Date(own.connectedAt).toISOString();
      return { server: name, description: description ?? null, status: own?.status ?? 'not_connected', connected_at };
    };
    return { data: servers.map(toView) };
  }

  /** Begin to connect the person who has signed in to an MCP server */
  @Post(':server/start')
  @HttpCode(200)
  @Access('member')
  @Header('cache-control', 'no-store')
  async start(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Param('server') name: string,
  ): Promise<McpAuthorization> {
    const [server, person] = [this.server(name), this.person(principal, request)];
    return { authorization_url: await (await this.connections()).start(server, person) };
  }

  /** Finish a connection with the authorization server's response */
  @Post(':server/finish')
  @HttpCode(200)
  @Access('member')
  async finish(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Param('server') name: string,
    @Body() response: McpAuthorizationResponse,
  ): Promise<OwnMcpConnectionList> {
    const [server, person] = [this.server(name), this.person(principal, request)];
    await (await this.connections()).finish(server, person, response);
    return this.mine(request);
  }

  /** Disconnect a user from an MCP server */
  @Delete(':server/users/:user')
  @Access('member')
  async disconnect(
    @CurrentPrincipal() { role, keyId }: Principal,
    @Req() request: FastifyRequest,
    @Param('server') server: string,
    @Param('user') user_id: string,
  ): Promise<McpDisconnection> {
    const mayManage = role === 'admin' || this.sessions.of(request)?.user?.id === user_id;
    if (!mayManage || this.catalog.current.mcpServers.size === 0) throw notFound('connection', server);
    return { revoked: await (await this.connections()).disconnect(keyId, { server, user_id }) };
  }

  private async connections(): Promise<Connections> {
    return (await this.loader.load()).credentials.connections;
  }

  private server(name: string): McpServerConfig {
    const server = this.catalog.current.mcpServers.get(name);
    if (server?.oauth?.grant !== 'user') throw notFound('MCP server', name);
    return server;
  }

  /** A key that merely belongs to a user does not speak for the user, so the session decides. */
  private person({ keyId }: Principal, request: FastifyRequest): Person {
    const session = this.sessions.of(request);
    if (!session?.user) throw invalidRequest('not_signed_in', 'Only a person who has used single sign-on can connect.');
    return { actor: keyId, userId: session.user.id, sessionToken: session.token };
  }
}
