import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import type { Secret } from '@sluice/core';
import { Connections } from './connections';
import { SharedTokens } from './shared-tokens';
import { UserTokens } from './user-tokens';

/** Supplies the OAuth access tokens of the servers that have `oauth`. */
@Injectable()
export class ServerCredentials {
  constructor(
    readonly connections: Connections,
    private readonly shared: SharedTokens,
    private readonly users: UserTokens,
  ) {}

  /** Called for every message, and twice a second for an open stream. Returns a promise only if it must wait. */
  tokenFor(server: McpServerConfig, principal: Principal): Secret | Promise<Secret> {
    return server.oauth?.grant === 'user' ? this.users.tokenFor(server, principal) : this.shared.tokenFor(server);
  }

  /** Takes note that the server gave a 401 for this token, so that `tokenFor` does not return it again. */
  refused(server: McpServerConfig, { userId }: Principal, token: Secret): void {
    if (server.oauth?.grant !== 'user') this.shared.refused(server, token);
    else if (userId !== undefined) this.users.refused(server, userId, token);
  }

  isUnconfirmed({ name }: McpServerConfig, { userId }: Principal): boolean {
    return userId !== undefined && this.users.isUnconfirmed(name, userId);
  }

  stop(): void {
    this.users.stop();
  }
}
