import { Injectable } from '@nestjs/common';
import { ToolGrants } from '@sluice/auth';
import { Catalog, type McpServerConfig } from '@sluice/catalog';
import { header } from '@sluice/core';
import { CallGuardrails, type Call, type LocalRequest } from '@sluice/inference';
import { JoinedRoute } from '../joined/joined-route';
import { requestError, type JsonRpcErrors } from '../protocol/json-rpc-errors';
import { Message } from '../protocol/message';
import { NAMED_BY } from '../protocol/revisions';
import { ServerRoute } from '../server-route';
import { ClientSessions } from '../state/client-sessions';
import { checkOrigin } from './check-origin';
import { ControlRate } from './control-rate';
import { McpRequest } from './mcp-request';
import { readStatelessClient, sessionClient } from './read-client';
import { ServerAccess, serverRefused } from './server-access';

/** Reads a request to either route, finds its client, and hands it to the route. */
@Injectable()
export class McpCalls {
  constructor(
    private readonly catalog: Catalog,
    private readonly sessions: ClientSessions,
    private readonly guardrails: CallGuardrails,
    private readonly controlRate: ControlRate,
    private readonly serverRoute: ServerRoute,
    private readonly joinedRoute: JoinedRoute,
  ) {}

  async resolve(call: Call, errors: JsonRpcErrors): Promise<LocalRequest> {
    const { principal, request: incoming, record } = call;
    const { headers, method, pathId } = incoming;
    checkOrigin(headers, call.settings);
    const body = method === 'POST' ? await call.readBody() : undefined;
    call.received(body);
    const message = body && Message.fromClient(body.join());
    if (message?.isRequest) errors.id = String(message.id);
    const isMetered = NAMED_BY.has(message?.method ?? '');
    if (isMetered && !message?.isRequest) throw requestError(400, 'invalid_message', `${message?.method} needs an id.`);
    if (!isMetered) {
      record.route = `${method} /mcp${pathId && '/'}${pathId.slice(0, 64)} ${message?.method ?? ''}`.trim();
      this.controlRate.count(call);
    }
    const grants = new ToolGrants(principal);
    const server = pathId === '' ? undefined : this.permitted(grants, pathId);

    let client = readStatelessClient(principal, headers, message, errors);
    if (client !== undefined && message === undefined)
      throw requestError(405, 'method_not_allowed', 'The stateless revision of MCP uses only POST.');
    if (client === undefined) {
      const token = message?.method === 'initialize' ? undefined : header(headers, 'mcp-session-id');
      client = sessionClient(
        principal,
        headers,
        token ? await this.sessions.find(token, principal, server) : undefined,
      );
    }
    const request = new McpRequest(call, client, grants, errors);
    const accessTo = (one: McpServerConfig): ServerAccess => new ServerAccess(one, request, this.guardrails);
    return server === undefined
      ? this.joinedRoute.plan(request, accessTo, message)
      : this.serverRoute.plan(request, accessTo(server), message);
  }

  private permitted(grants: ToolGrants, name: string): McpServerConfig {
    if (grants.coverage(name) === 'none') throw serverRefused(name);
    const { mcpServers, isIncomplete } = this.catalog.current;
    const server = mcpServers.get(name);
    if (server !== undefined) return server;
    if (isIncomplete)
      throw requestError(
        503,
        'store_unavailable',
        "That MCP server is not in the config, and the gateway's database is unavailable.",
      );
    throw requestError(404, 'mcp_server_not_found', `There is no MCP server "${name.slice(0, 64)}".`);
  }
}
