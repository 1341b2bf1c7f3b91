import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { DAY_MS, invalidRequest, type GatewayError } from '@sluice/core';
import { requestError } from '../protocol/json-rpc-errors';
import { Seal } from './seal';
import { SharedState } from './shared-state';

const TTL_MS = 7 * DAY_MS;
/** A session that has ended, or a change of its settings, is known to every replica within this time. */
const MAX_AGE_MS = 1000;
/** Proxies commonly refuse a header of more than 8 KiB. */
const MAX_TOKEN_LENGTH = 6000;

/** A client's session. It travels encrypted as the `Mcp-Session-Id`, so that any replica can take any request. */
export interface ClientSession {
  readonly id: string;
  readonly expiresAt: number;
  /** The server's own id, if the session is the server's and is only relayed. */
  readonly relayed?: string;
  /** For a session of the gateway's own: its revision, and the JSON of the client's capabilities and description. */
  readonly version?: string;
  readonly capabilities?: string;
  readonly info?: string;
}

/** What can change in a session of the gateway's own. */
export interface SessionState {
  readonly hasEnded?: boolean;
  readonly logLevel?: string;
  /** The resources to which the client has subscribed at stateless servers, as `SERVER URI`. */
  readonly subscriptions?: readonly string[];
}

@Injectable()
export class ClientSessions {
  /** Decrypting a session's id would be a tenth of a call's cost. The seal's key is part of what must match. */
  private readonly opened = new LRUCache<string, { session: ClientSession; context: string; key: Buffer }>({
    max: 2000,
  });

  constructor(
    private readonly seal: Seal,
    private readonly shared: SharedState,
  ) {}

  /** Returns the new session's `Mcp-Session-Id`. `server` is absent for `/mcp`. */
  open(
    principal: Principal,
    server: McpServerConfig | undefined,
    facts: Omit<ClientSession, 'id' | 'expiresAt'>,
  ): string {
    const session = { ...facts, id: randomBytes(16).toString('base64url'), expiresAt: Date.now() + TTL_MS };
    const token = this.seal.close(session, contextOf(principal, server));
    if (token.length <= MAX_TOKEN_LENGTH) return token;
    throw invalidRequest(
      'invalid_params',
      "The client's capabilities or the server's session id are over the limit of 4KiB.",
    );
  }

  /** Throws a 404 unless this principal opened the session at this route, and it is still open. */
  async find(token: string, principal: Principal, server: McpServerConfig | undefined): Promise<ClientSession> {
    const [context, { key }, known] = [contextOf(principal, server), this.seal, this.opened.get(token)];
    const isKnown = known?.context === context && known.key === key;
    const session = isKnown ? known.session : this.seal.open<ClientSession>(token, context);
    if (session === undefined || session.expiresAt < Date.now()) throw sessionNotFound();
    if (!isKnown) this.opened.set(token, { session, context, key });
    if (session.relayed === undefined && (await this.stateOf(session)).hasEnded) throw sessionNotFound();
    return session;
  }

  async stateOf(session: ClientSession | undefined): Promise<SessionState> {
    return (session && (await this.shared.get<SessionState>(`state ${session.id}`, MAX_AGE_MS))) ?? {};
  }

  async change({ id }: ClientSession, change: (state: SessionState) => SessionState): Promise<void> {
    await this.shared.update<SessionState>(`state ${id}`, (state = {}) => ({ ...state, ...change(state) }));
  }
}

/** Identifies whoever owns sessions and pending calls. It outlasts a key's rotation and a token's renewal. */
export function ownerOf({ keyId, userId, teamId }: Principal): string {
  return `${userId ?? ''}\n${teamId ?? ''}\n${keyId}`;
}

export function sessionNotFound(): GatewayError {
  return requestError(404, 'session_not_found', 'There is no such session. Start a new one with initialize.');
}

/** The URL is part of the context, so that one server is never sent the session ids of the server that it replaced. */
function contextOf(principal: Principal, server: McpServerConfig | undefined): string {
  return `session ${ownerOf(principal)} ${server?.name} ${server?.url}`;
}
