import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Authenticator } from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';
import { HttpServer } from '@sluice/http-server';
import { CallRunner, type Call, type LocalRequest } from '@sluice/inference';
import { McpLoader } from './mcp-loader';
import { JsonRpcErrors } from './protocol/json-rpc-errors';

/** Serves `/mcp` and `/mcp/NAME` through the call runner. */
@Injectable()
export class McpRoutes implements OnModuleInit {
  constructor(
    private readonly server: HttpServer,
    private readonly catalog: Catalog,
    private readonly authenticator: Authenticator,
    private readonly runner: CallRunner,
    private readonly loader: McpLoader,
  ) {}

  onModuleInit(): void {
    for (const method of ['POST', 'GET', 'DELETE'] as const)
      for (const path of ['/mcp', '/mcp/:id'])
        this.server.route(method, path, (message, writer) => {
          const errorFormat = new JsonRpcErrors();
          const resolve = (call: Call): Promise<LocalRequest> => this.resolve(call, errorFormat);
          const route = { endpoint: 'mcp', path, defersLimits: true, errorFormat, resolve } as const;
          void this.runner.run(this.authenticator.attempt(message.headers), { route, message }, writer);
        });
  }

  private async resolve(call: Call, errors: JsonRpcErrors): Promise<LocalRequest> {
    const { mcpServers, isIncomplete } = this.catalog.current;
    if (mcpServers.size === 0) throw noServers(isIncomplete);
    return (this.loader.loaded ?? (await this.loader.load())).calls.resolve(call, errors);
  }
}

function noServers(mayBeStored: boolean): GatewayError {
  const [status, code, message] = mayBeStored
    ? [503, 'store_unavailable', "The config has no MCP server, and the gateway's database is unavailable."]
    : [404, 'mcp_server_not_found', 'No MCP server is configured.'];
  return new GatewayError({ kind: mayBeStored ? 'gateway' : 'request', status, code, message });
}
