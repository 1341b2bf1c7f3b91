import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';

/** Only these codes are repeated, since any other text from an authorization server could quote a secret. */
const KNOWN_CODE =
  /^(?:invalid_(?:request|client|grant|scope|target|redirect_uri|client_metadata)|unauthorized_client|unsupported_(?:grant|response)_type|access_denied|server_error|temporarily_unavailable|bad_refresh_token)$/;

/** The gateway could not get a token. `problem` completes a sentence, and holds no text from another server. */
export class OauthError extends GatewayError {
  constructor(
    { name }: McpServerConfig,
    problem: string,
    /** The authorization server's error code. */
    readonly refusal?: string,
  ) {
    const message = `OAuth failed for the MCP server "${name}": ${problem}${refusal ? ` (${refusal})` : ''}.`;
    super({ kind: 'misconfigured', status: 502, code: 'mcp_oauth_failed', message });
  }
}

export function knownCode(code: unknown): string | undefined {
  return typeof code === 'string' && KNOWN_CODE.test(code) ? code : undefined;
}
