import { createHmac, hash, randomBytes, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AccountStore, isStopped, type UserRow } from '@sluice/accounts';
import { Catalog, type McpServerConfig } from '@sluice/catalog';
import { GatewayError, forbidden, invalidRequest, notFound } from '@sluice/core';
import { Encryption } from '@sluice/encryption';
import {
  ConnectionRepository,
  type AuthorizationRow,
  type ConnectionFilter,
  type Owner,
} from './connection.repository';
import type { Authority } from './discovery';
import { bindingOf, contextOf, openGrant, sealGrant, type Grant } from './grant';
import { OauthClients } from './oauth-clients';
import { OauthError, knownCode } from './oauth-error';
import { webUrl } from './oauth-http';
import { TokenEndpoint } from './token-endpoint';
import { UserTokens } from './user-tokens';

const AUTHORIZATION_MS = 10 * 60_000;

/** A person who has signed in. Only their browser has `sessionToken`. */
export interface Person {
  readonly actor: string;
  readonly userId: string;
  readonly sessionToken: string;
}

/** The parameters with which an authorization server sends the browser back. */
export interface AuthorizationResponse {
  readonly state: string;
  readonly code?: string;
  readonly iss?: string;
  readonly error?: string;
}

export interface Connection extends Owner {
  readonly email: string | null;
  readonly status: 'connected' | 'expired';
  readonly connectedAt: number;
}

/** Connects users to servers with the authorization code flow, and disconnects them. */
@Injectable()
export class Connections {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: AccountStore,
    private readonly repository: ConnectionRepository,
    private readonly clients: OauthClients,
    private readonly endpoint: TokenEndpoint,
    private readonly tokens: UserTokens,
    private readonly encryption: Encryption,
  ) {}

  async list(filter: ConnectionFilter): Promise<Connection[]> {
    return (await this.repository.list(filter)).map((row) => {
      const { server, user_id, email, connected_at: connectedAt } = row;
      const config = this.catalog.current.mcpServers.get(server);
      const isValid = config !== undefined && row.secret !== null && row.binding === bindingOf(config, row);
      return { server, user_id, email, connectedAt, status: isValid ? 'connected' : 'expired' };
    });
  }

  /** Returns the URL to send the browser to. */
  async start(server: McpServerConfig, person: Person): Promise<string> {
    // A missing encryption key should fail before the person gives their consent.
    this.encryption.encrypt('', '');
    const binding = bindingOf(server, active(await this.store.users.findById(person.userId)));
    const { authority, registration } = await this.clients.sourceFor(server);
    const { issuer, resource, scope } = authority;
    const state = randomBytes(32).toString('base64url');
    const url = webUrl(server, 'the authorization endpoint', authority.authorizationUrl);
    const query = {
      response_type: 'code',
      client_id: registration?.id ?? server.oauth?.clientId ?? '',
      redirect_uri: this.clients.redirectUri(server),
      code_challenge: hash('sha256', derive(person, 'verifier', state), 'base64url'),
      code_challenge_method: 'S256',
      state,
      resource,
      scope,
      // OpenID Connect gives a refresh token only with this.
      prompt: scope.split(' ').includes('offline_access') ? 'consent' : '',
    };
    for (const [name, value] of Object.entries(query)) if (value !== '') url.searchParams.set(name, value);
    const [proof, expires_at] = [derive(person, 'proof', state), Date.now() + AUTHORIZATION_MS];
    await this.repository.begin({ server: server.name, user_id: person.userId, proof, binding, issuer, expires_at });
    return url.href;
  }

  async finish(
    server: McpServerConfig,
    person: Person,
    { state, code, iss, error }: AuthorizationResponse,
  ): Promise<void> {
    const owner = { server: server.name, user_id: person.userId };
    const begun = await this.repository.claim(owner, derive(person, 'proof', state));
    const user = active(await this.store.users.findById(person.userId));
    if (begun?.binding !== bindingOf(server, user)) throw notUnderWay();
    const source = await this.clients.sourceFor(server);
    if (source.authority.issuer !== begun.issuer || !isFrom(source.authority, server, iss))
      throw invalidRequest('wrong_issuer', 'The response did not come from the issuer that was asked.', 'iss');
    if (error !== undefined || !code)
      throw invalidRequest(
        'not_authorized',
        `The authorization server gave no access (${knownCode(error) ?? 'no code'}).`,
      );
    const exchange = {
      grant_type: 'authorization_code',
      code,
      code_verifier: derive(person, 'verifier', state),
      redirect_uri: this.clients.redirectUri(server),
    };
    const tokens = await this.endpoint.request(server, source, exchange).catch(async (thrown: unknown) => {
      if (thrown instanceof OauthError && thrown.refusal === 'invalid_client')
        await this.clients.forget(server, source);
      throw thrown;
    });
    await this.save(person.actor, begun, { ...source, tokens }).catch(async (thrown: unknown) => {
      await this.endpoint.revoke(server, source, tokens);
      throw thrown;
    });
    this.tokens.forget(server.name, person.userId);
  }

  /** Returns true if the authorization server also revoked the tokens. */
  async disconnect(actor: string, owner: Owner): Promise<boolean> {
    const [row, user] = await this.store.transaction(actor, async (change) => {
      const deleted = await ConnectionRepository.delete(change.session, owner);
      const changes = { server: { from: owner.server, to: null } };
      if (deleted) await change.audit(owner.user_id, null, { action: 'mcp_connection.delete', changes });
      return [deleted, await change.users.findById(owner.user_id)] as const;
    });
    if (row === undefined) throw notFound('connection', owner.server);
    this.tokens.forget(owner.server, owner.user_id);
    const server = this.catalog.current.mcpServers.get(owner.server);
    // A server whose client has changed would send its new secret to the old issuer.
    if (!server || !user || row.secret === null || row.binding !== bindingOf(server, user)) return false;
    try {
      const grant = openGrant(this.encryption, row, row.secret);
      return await this.endpoint.revoke(server, grant, grant.tokens);
    } catch (error) {
      if (error instanceof GatewayError) return false;
      throw error;
    }
  }

  private save(actor: string, begun: AuthorizationRow, grant: Grant): Promise<void> {
    const sealed = { context: contextOf(begun), secret: sealGrant(this.encryption, begun, grant) };
    return this.store.transaction(actor, async (change) => {
      active(await change.users.findById(begun.user_id));
      const row = { ...begun, ...sealed, version: randomUUID(), leased_until: 0, connected_at: change.time };
      if (!(await ConnectionRepository.complete(change.session, begun.proof, row))) throw notUnderWay();
      const changes = { server: { from: null, to: begun.server }, issuer: { from: null, to: begun.issuer } };
      await change.audit(begun.user_id, null, { action: 'mcp_connection.create', changes });
    });
  }
}

/** The PKCE verifier and the proof of `state` both need the browser's session, so the database holds neither secret. */
function derive({ sessionToken }: Person, purpose: string, state: string): string {
  return createHmac('sha256', sessionToken).update(`mcp ${purpose} ${state}`).digest('base64url');
}

/** Checks `iss` by RFC 9207. Configured endpoints have no known issuer, so only its origin can be compared. */
function isFrom(authority: Authority, { oauth }: McpServerConfig, iss: string | undefined): boolean {
  if (iss === undefined) return authority.sendsIssuer !== true;
  if (oauth?.tokenUrl === undefined) return iss === authority.issuer;
  const origins = [oauth.tokenUrl, oauth.authorizationUrl].map((url) => url && new URL(url).origin);
  return URL.canParse(iss) && origins.includes(new URL(iss).origin);
}

function active(user: UserRow | undefined): UserRow {
  if (user !== undefined && !isStopped(user)) return user;
  throw forbidden('user_blocked', 'The user is blocked, deactivated or deleted.');
}

function notUnderWay(): GatewayError {
  const message = 'This connection was not begun in this browser, or has expired or been used. Connect again.';
  return invalidRequest('invalid_state', message, 'state');
}
