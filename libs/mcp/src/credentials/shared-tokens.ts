import { Injectable, Logger } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError, Secret } from '@sluice/core';
import { OauthClients } from './oauth-clients';
import { OauthError } from './oauth-error';
import { TokenEndpoint, type TokenSource } from './token-endpoint';

const [FIRST_PAUSE_MS, MAX_PAUSE_MS] = [1000, 30_000];
const REFUSAL_WINDOW_MS = 5000;

const logger = new Logger('mcp');

/** One server's token, and the state of its renewal. */
interface ServerState {
  /** Everything in the server's configuration that the token depends on. */
  readonly terms: string;
  server: McpServerConfig;
  source?: TokenSource | undefined;
  token?: { readonly secret: Secret; readonly renewAt: number; readonly expiresAt: number } | undefined;
  fetching?: Promise<Secret> | undefined;
  failure?: { readonly error: GatewayError; readonly pauseMs: number; readonly until: number } | undefined;
  refusedAt?: number;
}

/** Keeps the token of each server that has `oauth: client-credentials`. Each replica has its own. */
@Injectable()
export class SharedTokens {
  private readonly held = new Map<string, ServerState>();

  constructor(
    private readonly clients: OauthClients,
    private readonly endpoint: TokenEndpoint,
  ) {}

  tokenFor(server: McpServerConfig): Secret | Promise<Secret> {
    const [held, now] = [this.of(server), Date.now()];
    const { token, failure } = held;
    const isPaused = failure !== undefined && now < failure.until;
    if (token !== undefined && now < token.expiresAt) {
      if (now >= token.renewAt && !isPaused) this.renew(held).catch(() => undefined);
      return token.secret;
    }
    if (isPaused) throw failure.error;
    return this.renew(held);
  }

  refused(server: McpServerConfig, secret: Secret): void {
    const [held, now] = [this.of(server), Date.now()];
    if (held.token?.secret !== secret) return;
    held.token = undefined;
    if (now - (held.refusedAt ?? 0) < REFUSAL_WINDOW_MS)
      this.pause(held, new OauthError(server, 'the server refuses the tokens that its issuer gives'));
    held.refusedAt = now;
  }

  private of(server: McpServerConfig): ServerState {
    let held = this.held.get(server.name);
    if (held?.server === server) return held;
    const terms = JSON.stringify([server.url, server.oauth, server.oauth?.clientSecret?.reveal()]);
    if (held?.terms !== terms) this.held.set(server.name, (held = { terms, server }));
    held.server = server;
    return held;
  }

  private renew(held: ServerState): Promise<Secret> {
    return (held.fetching ??= this.fetch(held).finally(() => (held.fetching = undefined)));
  }

  private async fetch(held: ServerState): Promise<Secret> {
    try {
      const source = (held.source ??= await this.clients.sourceFor(held.server));
      const { scope } = source.authority;
      const grant = { grant_type: 'client_credentials', ...(scope === '' ? {} : { scope }) };
      const { access, renewAt, expiresAt } = await this.endpoint.request(held.server, source, grant);
      held.token = { secret: new Secret(access), renewAt, expiresAt };
      held.failure = undefined;
      return held.token.secret;
    } catch (error) {
      this.pause(held, GatewayError.from(error));
      throw error;
    }
  }

  private pause(held: ServerState, error: GatewayError): void {
    const pauseMs = held.failure ? Math.min(held.failure.pauseMs * 2, MAX_PAUSE_MS) : FIRST_PAUSE_MS;
    held.failure = { error, pauseMs, until: Date.now() + pauseMs };
    held.source = undefined;
    logger.warn(error.message);
  }
}
