import type { OidcConfig } from '@sluice/config';
import { createAgent } from '@sluice/http-client';
import type { ClientAuth, Configuration, CustomFetch } from 'openid-client';

const TIMEOUT_SECONDS = 10;
const MAX_SIZE = 2 ** 20;

/** Reads the issuer's discovery document. */
export async function discover(config: OidcConfig): Promise<Configuration> {
  const client = await import('openid-client');
  const issuer = new URL(config.issuer);
  const secret = config.clientSecret?.reveal();
  // Basic authentication is the standard's default, but providers disagree on its encoding, so prefer to send the
  // secret in the form body.
  const authenticate: ClientAuth = (server, ...rest) => {
    if (secret === undefined) return client.None()(server, ...rest);
    const takesForm = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesForm ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...rest);
  };
  return client.discovery(issuer, config.clientId, undefined, authenticate, {
    timeout: TIMEOUT_SECONDS,
    [client.customFetch]: await fetchFor(config),
    execute: [
      client.enableNonRepudiationChecks,
      ...(issuer.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ],
  });
}

/** Returns a `fetch` that uses the gateway's proxy and CAs. People sign in rarely, so no connection is kept alive. */
async function fetchFor(config: OidcConfig): Promise<CustomFetch> {
  const { fetch } = await import('undici');
  const dispatcher = await createAgent(config, { maxResponseSize: MAX_SIZE, pipelining: 0 });
  return (url, options) => fetch(url, { ...options, dispatcher });
}
