import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { listAll } from '../links/list-all';
import { UpstreamSessions } from '../links/upstream-sessions';
import { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { GATEWAY_INFO, GATEWAY_META, STATELESS } from '../protocol/revisions';
import { Scope } from '../upstream/scope';
import type { Sending, ServerClient } from '../upstream/server-client';
import { ServerClients } from '../upstream/server-clients';

const TIMEOUT_MS = 10_000;

/** What a server says of itself. Its texts are the server's own, and must be shown as text. */
export interface Inspection {
  readonly revision: string;
  /** All its tools, whatever the principal's grants and the server's `hidden_tools`. */
  readonly tools: readonly { readonly name: string; readonly description: string | undefined }[];
}

/** Asks a server for its tools, for the admin API. */
@Injectable()
export class Inspector {
  constructor(
    private readonly clients: ServerClients,
    private readonly sessions: UpstreamSessions,
  ) {}

  /** Uses the principal's own connection, if the server has one for each user. Rejects with a `GatewayError`. */
  inspect(server: McpServerConfig, principal: Principal): Promise<Inspection> {
    const upstream = this.clients.of(server);
    return Scope.within(Math.min(TIMEOUT_MS, server.timeout), server.name, async (scope) =>
      (await this.clients.discover(server, scope, principal)) === undefined
        ? scope.race(this.inSession(upstream, scope, principal))
        : list(upstream, { scope, principal, version: STATELESS }),
    );
  }

  /** The session is not shared with calls, since the server's definition may be one that is never saved. */
  private async inSession(upstream: ServerClient, scope: Scope, principal: Principal): Promise<Inspection> {
    const client = {
      principal,
      isStateless: true,
      version: STATELESS,
      capabilities: Json.of({}),
      info: Json.of(GATEWAY_INFO),
      session: undefined,
    };
    const session = await this.sessions.open(client, upstream);
    try {
      return await list(upstream, { scope, principal, version: session.version, sessionId: session.sessionId });
    } finally {
      void this.sessions.end(client, upstream, session);
    }
  }
}

async function list(upstream: ServerClient, sending: Sending & { readonly version: string }): Promise<Inspection> {
  const _meta = sending.version === STATELESS ? GATEWAY_META : undefined;
  let id = 0;
  const tools = await listAll(upstream.server.name, 'tools/list', (cursor) =>
    upstream.send(Message.request(++id, 'tools/list', { cursor, _meta }), sending),
  );
  return {
    revision: sending.version,
    tools: tools.map((tool) => ({
      name: tool.get('name')?.string ?? '',
      description: tool.get('description')?.string,
    })),
  };
}
