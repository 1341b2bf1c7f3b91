import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { ClientSessions } from '../state/client-sessions';
import { Mailbox } from '../state/mailbox';
import type { Scope } from '../upstream/scope';
import { ServerClients } from '../upstream/server-clients';
import type { Client, Link } from './link';
import { ParkedCalls } from './parked-calls';
import { SessionLink } from './session-link';
import { SessionToStateless } from './session-to-stateless';
import { StatelessLink } from './stateless-link';
import { StatelessToSession } from './stateless-to-session';
import { ToolSchemas } from './tool-schemas';
import { UpstreamSessions } from './upstream-sessions';

/** Chooses the link for a client's and a server's revisions. */
@Injectable()
export class Links {
  private readonly schemas = new ToolSchemas();

  constructor(
    private readonly clients: ServerClients,
    private readonly upstreamSessions: UpstreamSessions,
    private readonly clientSessions: ClientSessions,
    private readonly parked: ParkedCalls,
    private readonly mailbox: Mailbox,
  ) {}

  async between(client: Client, server: McpServerConfig, scope: Scope): Promise<Link> {
    const upstream = this.clients.of(server);
    if (await this.clients.isStateless(server, scope, client.principal)) {
      const link = new StatelessLink(client, upstream, this.schemas);
      return client.isStateless
        ? link
        : new SessionToStateless(client, server, link, this.clientSessions, this.mailbox);
    }
    const link = new SessionLink(client, upstream, this.upstreamSessions);
    return client.isStateless ? new StatelessToSession(client, server, link, this.parked) : link;
  }

  /** Returns the link for a server that is known to be session-based. */
  session(client: Client, server: McpServerConfig): SessionLink {
    return new SessionLink(client, this.clients.of(server), this.upstreamSessions);
  }
}
