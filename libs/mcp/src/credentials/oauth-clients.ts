import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { conflict } from '@sluice/core';
import { Encryption, UnreadableError } from '@sluice/encryption';
import { ClientRepository, type ClientRow } from './client.repository';
import { Discovery, type Authority } from './discovery';
import { OauthError, knownCode } from './oauth-error';
import { OauthHttp } from './oauth-http';
import { authMethodOf, type Registration, type TokenSource } from './token-endpoint';

/** Decides which client the gateway is, and at which issuer. All replicas share the decision. */
@Injectable()
export class OauthClients {
  constructor(
    private readonly discovery: Discovery,
    private readonly http: OauthHttp,
    private readonly repository: ClientRepository,
    private readonly encryption: Encryption,
    private readonly config: ConfigStore,
  ) {}

  /** Each server has its own, so that one's authorization server cannot obtain a code that another's issued. */
  redirectUri({ name }: McpServerConfig): string {
    const { consoleOrigin } = this.config.current.settings;
    if (consoleOrigin === undefined)
      throw conflict('console_origin_required', 'Connecting needs SLUICE_CONSOLE_ORIGIN.');
    return `${consoleOrigin}/console/connections/${name}`;
  }

  async sourceFor(server: McpServerConfig): Promise<TokenSource> {
    const authority = await this.discovery.find(server);
    const { clientId, tokenUrl } = server.oauth ?? {};
    if (clientId === undefined) return { authority, registration: await this.registration(server, authority) };
    if (tokenUrl === undefined) await this.checkIssuer(server, clientId, authority);
    return { authority };
  }

  /** Drops a registration that the issuer no longer knows, so that the next connection registers again. */
  async forget(server: McpServerConfig, { authority, registration }: TokenSource): Promise<void> {
    const row = registration && (await this.repository.find(this.registrationId(server, authority)));
    if (row !== undefined && this.open(row)?.id === registration?.id) await this.repository.delete(row);
  }

  /** A configured client stays with the first issuer that the server named, whatever its metadata says later. */
  private async checkIssuer(server: McpServerConfig, clientId: string, { issuer }: Authority): Promise<void> {
    const id = hash('sha256', JSON.stringify(['configured', server.name, server.url, clientId]));
    const first =
      (await this.repository.find(id)) ??
      (await this.repository.insert({ id, server: server.name, issuer, context: '', secret: null }));
    if (first.issuer === issuer) return;
    const advice = 'If that is intended, set token_url or another client_id';
    throw new OauthError(server, `it names another issuer than the one that its client was first used at. ${advice}`);
  }

  private async registration(server: McpServerConfig, authority: Authority): Promise<Registration> {
    const id = this.registrationId(server, authority);
    let row = await this.repository.find(id);
    const stored = row && this.open(row);
    if (stored !== undefined && Date.now() < (stored.expiresAt ?? Infinity)) return stored;
    if (row !== undefined) await this.repository.delete(row);
    const [own, context] = [await this.register(server, authority), contextOf(id)];
    const secret = this.encryption.encrypt(JSON.stringify(own), context);
    row = await this.repository.insert({ id, server: server.name, issuer: authority.issuer, context, secret });
    return this.open(row) ?? own;
  }

  private async register(server: McpServerConfig, authority: Authority): Promise<Registration> {
    const url = authority.registrationUrl;
    if (url === undefined) throw new OauthError(server, 'the issuer does not register clients. Set client_id');
    const isPublicOnly = !authority.authMethods.some((method) => /^client_secret_(?:basic|post)$/.test(method));
    const asked = isPublicOnly ? 'none' : authMethodOf(authority);
    const { status, json } = await this.http.send(server, {
      what: 'the registration endpoint',
      url,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        client_name: `Sluice (${server.name})`,
        application_type: 'web',
        redirect_uris: [this.redirectUri(server)],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: asked,
      }),
    });
    const { client_id: id, client_secret: secret, token_endpoint_auth_method: method } = json;
    if (status >= 300 || typeof id !== 'string')
      throw new OauthError(server, `the registration endpoint refused with status ${status}`, knownCode(json.error));
    return {
      id,
      secret: typeof secret === 'string' ? secret : undefined,
      authMethod: typeof method === 'string' ? method : asked,
      expiresAt: Number(json.client_secret_expires_at) * 1000 || undefined,
    };
  }

  private registrationId(server: McpServerConfig, { issuer }: Authority): string {
    return hash('sha256', JSON.stringify(['registered', server.name, server.url, issuer, this.redirectUri(server)]));
  }

  private open({ id, secret }: ClientRow): Registration | undefined {
    try {
      return JSON.parse(this.encryption.decrypt(secret ?? '', contextOf(id))) as Registration;
    } catch (error) {
      if (error instanceof UnreadableError) return undefined;
      throw error;
    }
  }
}

function contextOf(id: string): string {
  return `mcp client ${id}`;
}
