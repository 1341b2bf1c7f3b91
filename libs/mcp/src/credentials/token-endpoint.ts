import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import type { Authority } from './discovery';
import { OauthError, knownCode } from './oauth-error';
import { OauthHttp, type OauthResponse } from './oauth-http';

/** A client that the gateway registered. */
export interface Registration {
  readonly id: string;
  readonly secret: string | undefined;
  readonly authMethod: string;
  readonly expiresAt: number | undefined;
}

/** Where tokens come from. Without a registration, the client is the configured one. */
export interface TokenSource {
  readonly authority: Authority;
  readonly registration?: Registration | undefined;
}

export interface Tokens {
  readonly access: string;
  readonly refresh: string | undefined;
  readonly renewAt: number;
  readonly expiresAt: number;
}

const RENEW_AHEAD_MS = 60_000;
const MAX_LIFETIME_S = 10 * 365 * 86_400;

/** Gets and revokes tokens. */
@Injectable()
export class TokenEndpoint {
  constructor(private readonly http: OauthHttp) {}

  async request(server: McpServerConfig, source: TokenSource, grant: Record<string, string>): Promise<Tokens> {
    const { tokenUrl, resource } = source.authority;
    const sentAt = Date.now();
    const { status, json } = await this.post(server, source, 'the token endpoint', tokenUrl, { ...grant, resource });
    const { access_token: access, refresh_token: refresh, token_type: type = 'bearer', error } = json;
    if (status !== 200 || error) {
      // A failing server's error code says nothing about the grant.
      const refusal = status < 500 && status !== 429 ? knownCode(error) : undefined;
      throw new OauthError(server, `the token endpoint refused with status ${status}`, refusal);
    }
    if (typeof access !== 'string' || !/^[!-~]{1,16384}$/.test(access) || String(type).toLowerCase() !== 'bearer')
      throw new OauthError(server, 'the token endpoint sent no usable bearer token');
    const seconds = Number(json.expires_in);
    const lifetime = (seconds > 0 ? Math.min(seconds, MAX_LIFETIME_S) : MAX_LIFETIME_S) * 1000;
    return {
      access,
      refresh: typeof refresh === 'string' && refresh !== '' ? refresh : grant.refresh_token,
      renewAt: sentAt + lifetime - Math.min(RENEW_AHEAD_MS, lifetime / 2),
      expiresAt: sentAt + lifetime,
    };
  }

  /** Returns true if the authorization server confirmed that it revoked every token. Never rejects. */
  async revoke(server: McpServerConfig, source: TokenSource, { access, refresh }: Tokens): Promise<boolean> {
    const url = source.authority.revocationUrl;
    if (url === undefined) return false;
    const revoke = (token: string, token_type_hint: string): Promise<boolean> =>
      this.post(server, source, 'the revocation endpoint', url, { token, token_type_hint }).then(
        ({ status }) => status === 200,
        () => false,
      );
    // Some issuers end the user's consent only for a refresh token, which revoking the access token first would drop.
    const isRefreshRevoked = refresh === undefined || (await revoke(refresh, 'refresh_token'));
    return (await revoke(access, 'access_token')) && isRefreshRevoked;
  }

  private post(
    server: McpServerConfig,
    { authority, registration }: TokenSource,
    what: string,
    url: string,
    fields: Record<string, string>,
  ): Promise<OauthResponse> {
    const id = registration?.id ?? server.oauth?.clientId ?? '';
    const secret = registration ? registration.secret : server.oauth?.clientSecret?.reveal();
    const method = registration?.authMethod ?? authMethodOf(authority);
    const headers: Record<string, string> = { 'content-type': 'application/x-www-form-urlencoded' };
    const form = new URLSearchParams(fields);
    if (secret !== undefined && method === 'client_secret_basic') {
      headers.authorization = `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}`;
    } else {
      form.set('client_id', id);
      if (secret !== undefined && method !== 'none') form.set('client_secret', secret);
    }
    return this.http.send(server, { what, url, headers, body: form.toString() });
  }
}

export function authMethodOf({ authMethods }: Authority): string {
  const isPostOnly = authMethods.includes('client_secret_post') && !authMethods.includes('client_secret_basic');
  return isPostOnly ? 'client_secret_post' : 'client_secret_basic';
}
