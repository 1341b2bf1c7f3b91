import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError, type Secret } from '@sluice/core';

/** Supplies the OAuth access tokens of the servers that have `oauth`. */
@Injectable()
export class ServerCredentials {
  /** Called for every message, and twice a second for an open stream. Returns a promise only if it must wait. */
  tokenFor(server: McpServerConfig, _principal: Principal): Secret | Promise<Secret> {
    const message = `OAuth is not available for the MCP server "${server.name}".`;
    throw new GatewayError({ kind: 'gateway', status: 501, code: 'not_implemented', message });
  }

  /** Takes note that the server gave a 401 for this token, so that `tokenFor` does not return it again. */
  refused(_server: McpServerConfig, _principal: Principal, _token: Secret): void {}

  stop(): void {}
}
