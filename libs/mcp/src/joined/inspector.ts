import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { Json } from '../protocol/json';
import { GATEWAY_INFO, STATELESS } from '../protocol/revisions';
import { Scope } from '../upstream/scope';
import { ServerClients } from '../upstream/server-clients';
import { JoinedLists } from './joined-lists';

const TIMEOUT_MS = 10_000;

/** What a server says of itself. Its texts are the server's own, and must be shown as text. */
export interface Inspection {
  readonly isStateless: boolean;
  /** All its tools, whatever the principal's grants and the server's `hidden_tools`. */
  readonly tools: readonly { readonly name: string; readonly description: string | undefined }[];
}

/** Asks a server for its tools, for the admin API. */
@Injectable()
export class Inspector {
  constructor(
    private readonly clients: ServerClients,
    private readonly lists: JoinedLists,
  ) {}

  /** Uses the principal's own connection, if the server has one for each user. Rejects with a `GatewayError`. */
  inspect(server: McpServerConfig, principal: Principal): Promise<Inspection> {
    const client = {
      principal,
      isStateless: true,
      version: STATELESS,
      capabilities: Json.of({}),
      info: Json.of(GATEWAY_INFO),
      session: undefined,
    };
    return Scope.within(TIMEOUT_MS, server.name, async (scope) => {
      const isStateless = (await this.clients.discover(server, scope, principal)) !== undefined;
      const tools = await scope.race(this.lists.fetch(client, server, 'tools/list'));
      return {
        isStateless,
        tools: tools.map((tool) => ({
          name: tool.get('name')?.string ?? '',
          description: tool.get('description')?.string,
        })),
      };
    });
  }
}
