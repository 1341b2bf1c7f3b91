import { hash } from 'node:crypto';
import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';
import { UnreadableError, type Encryption } from '@sluice/encryption';
import type { ConnectionRow } from './connection.repository';
import type { TokenSource, Tokens } from './token-endpoint';

/** A user's tokens, with the endpoints that issued them. Later changes to a server's metadata cannot redirect them. */
export interface Grant extends TokenSource {
  readonly tokens: Tokens;
}

type Bound = Pick<ConnectionRow, 'server' | 'user_id' | 'binding' | 'issuer'>;

/** A connection counts only while this is what it was when the user connected. */
export function bindingOf({ name, url, oauth }: McpServerConfig, user: { readonly created_at: number }): string {
  return hash('sha256', JSON.stringify([name, url, oauth?.grant, oauth?.clientId, oauth?.tokenUrl, user.created_at]));
}

export function contextOf({ server, user_id, binding, issuer }: Bound): string {
  return JSON.stringify(['mcp connection', server, user_id, binding, issuer]);
}

export function sealGrant(encryption: Encryption, row: Bound, grant: Grant): string {
  return encryption.encrypt(JSON.stringify(grant), contextOf(row));
}

export function openGrant(encryption: Encryption, row: Bound, secret: string): Grant {
  try {
    return JSON.parse(encryption.decrypt(secret, contextOf(row))) as Grant;
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    const message = `The connection to the MCP server "${row.server}" ${error.message}.`;
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'mcp_connection_unreadable', message });
  }
}
