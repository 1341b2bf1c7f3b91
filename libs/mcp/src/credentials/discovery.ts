import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { OauthError } from './oauth-error';
import { OauthHttp, webUrl, type OauthResponse } from './oauth-http';

/** An MCP server's authorization server, and what to ask it for. */
export interface Authority {
  /** With configured endpoints there is no metadata, and this is the token endpoint. */
  readonly issuer: string;
  readonly resource: string;
  readonly scope: string;
  readonly tokenUrl: string;
  readonly authorizationUrl: string | undefined;
  readonly registrationUrl?: string | undefined;
  readonly revocationUrl?: string | undefined;
  readonly authMethods: readonly string[];
  /** True if the issuer says that it names itself in every authorization response. */
  readonly sendsIssuer?: boolean;
}

type Metadata = OauthResponse['json'];

const WELL_KNOWN = '/.well-known/oauth-protected-resource';
const DEFAULT_AUTH_METHODS = ['client_secret_basic'];

/** Finds a server's authorization server, by RFC 9728 and RFC 8414. */
@Injectable()
export class Discovery {
  constructor(private readonly http: OauthHttp) {}

  async find(server: McpServerConfig): Promise<Authority> {
    const { tokenUrl, authorizationUrl, scopes = [], grant } = server.oauth ?? {};
    const { origin, pathname } = new URL(server.url);
    const path = pathname === '/' ? '' : pathname;
    if (tokenUrl !== undefined) {
      const target = { resource: origin + path, scope: scopes.join(' ') };
      return { issuer: tokenUrl, tokenUrl, authorizationUrl, authMethods: DEFAULT_AUTH_METHODS, ...target };
    }
    const sdk = await import('@modelcontextprotocol/client');
    const challenge = sdk.extractWWWAuthenticateParams(await this.challenge(server));
    const named = challenge.resourceMetadataUrl?.href;
    const urls = named === undefined ? [origin + WELL_KNOWN + path, origin + WELL_KNOWN] : [named];
    const described = await this.first(server, 'the resource metadata', urls);
    const { resource } = described;
    // A server that named another's resource would be handed that one's tokens.
    const isOwn = (configuredResource: string): boolean =>
      URL.canParse(configuredResource) &&
      sdk.checkResourceAllowed({ requestedResource: server.url, configuredResource });
    if (typeof resource !== 'string' || !isOwn(resource))
      throw new OauthError(server, 'the resource metadata describes another resource');
    const [issuer = ''] = strings(described.authorization_servers) ?? [];
    const issuerUrls = sdk.buildDiscoveryUrls(webUrl(server, 'the issuer', issuer)).map(({ url }) => url.href);
    const metadata = await this.first(server, "the issuer's metadata", issuerUrls);
    if (metadata.issuer !== issuer) throw new OauthError(server, "the issuer's metadata names another issuer");
    if (grant === 'user' && !strings(metadata.code_challenge_methods_supported)?.includes('S256'))
      throw new OauthError(server, 'the issuer does not offer PKCE with S256');
    const endpoint = (kind: string): string =>
      webUrl(server, `the ${kind} endpoint`, metadata[`${kind}_endpoint`]).href;
    const optional = (kind: string): string | undefined => (metadata[`${kind}_endpoint`] ? endpoint(kind) : undefined);
    const offered = challenge.scope?.split(' ') ?? strings(described.scopes_supported) ?? [];
    const offline = grant === 'user' && strings(metadata.scopes_supported)?.includes('offline_access');
    return {
      issuer,
      resource,
      scope: [...new Set(scopes.length > 0 ? scopes : [...offered, ...(offline ? ['offline_access'] : [])])].join(' '),
      tokenUrl: endpoint('token'),
      authorizationUrl: grant === 'user' ? endpoint('authorization') : undefined,
      registrationUrl: optional('registration'),
      revocationUrl: optional('revocation'),
      authMethods: strings(metadata.token_endpoint_auth_methods_supported) ?? DEFAULT_AUTH_METHODS,
      sendsIssuer: metadata.authorization_response_iss_parameter_supported === true,
    };
  }

  /** Returns the `WWW-Authenticate` header with which the server responds to a message that has no token. */
  private async challenge(server: McpServerConfig): Promise<Response> {
    const { headers } = await this.http.send(server, {
      what: 'the server',
      url: server.url,
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
      ignoresBody: true,
    });
    const bearer = [headers['www-authenticate'] ?? []].flat().find((value) => /^bearer [ -~]*$/i.test(value));
    return new Response(null, { headers: bearer === undefined ? {} : { 'www-authenticate': bearer } });
  }

  private async first(server: McpServerConfig, what: string, urls: readonly string[]): Promise<Metadata> {
    for (const url of new Set(urls)) {
      const { status, json } = await this.http.send(server, { what, url });
      if (status === 200 && Object.keys(json).length > 0) return json;
      if (status >= 500) throw new OauthError(server, `${what} could not be read, with status ${status}`);
    }
    throw new OauthError(server, `${what} was not found. Set token_url if there is none`);
  }
}

function strings(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : undefined;
}
