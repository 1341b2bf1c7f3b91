import { tlsTrusting, type OidcConfig } from '@sluice/config';
import type { ClientAuth, Configuration, CustomFetch } from 'openid-client';
import { Agent, ProxyAgent, fetch } from 'undici';

const TIMEOUT_SECONDS = 10;
const MAX_SIZE = 2 ** 20;

/** Reads the issuer's discovery document. */
export async function discover(config: OidcConfig): Promise<Configuration> {
  const client = await import('openid-client');
  const issuer = new URL(config.issuer);
  const secret = config.clientSecret?.reveal();
  // Basic is the standard's default, but providers differ on how it is encoded, and not on a form.
  const authenticate: ClientAuth = (server, ...rest) => {
    if (secret === undefined) return client.None()(server, ...rest);
    const takesForm = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesForm ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...rest);
  };
  return client.discovery(issuer, config.clientId, undefined, authenticate, {
    timeout: TIMEOUT_SECONDS,
    [client.customFetch]: fetchFor(config),
    execute: [
      client.enableNonRepudiationChecks,
      ...(issuer.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ],
  });
}

/** With the gateway's proxy and certificates. Sign-ins are rare, so no connection is kept. */
function fetchFor({ ca, proxy }: OidcConfig): CustomFetch {
  const tls = tlsTrusting(ca);
  const shared = { maxResponseSize: MAX_SIZE, pipelining: 0 };
  const dispatcher =
    proxy === undefined
      ? new Agent({ connect: tls, ...shared })
      : new ProxyAgent({ uri: proxy.reveal(), requestTls: tls, proxyTls: tls, ...shared });
  return (url, options) => fetch(url, { ...options, dispatcher });
}
