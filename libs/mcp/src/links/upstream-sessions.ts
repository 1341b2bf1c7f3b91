import { Injectable } from '@nestjs/common';
import type { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { GATEWAY_INFO, NEWEST_SESSION_BASED } from '../protocol/revisions';
import { ownerOf } from '../state/client-sessions';
import { SharedState } from '../state/shared-state';
import { resultOf } from '../upstream/reply';
import { Scope } from '../upstream/scope';
import type { ServerClient } from '../upstream/server-client';
import type { Client } from './link';

const OPEN_TIMEOUT_MS = 30_000;
const END_TIMEOUT_MS = 5000;
const MAX_AGE_MS = 10 * 60_000;
const FEATURES = ['form', 'url', 'context', 'tools', 'listChanged'];

/** A session that the gateway has opened at a server. */
export interface UpstreamSession {
  /** Absent if the server keeps no sessions. */
  readonly sessionId?: string;
  readonly version: string;
  /** The JSON of the result of `initialize`. */
  readonly result: string;
}

/**
 * The gateway's sessions at session-based servers. There is one for each session of a client, and one for each
 * credential that has none. All replicas use the same one, since a server may keep state in it.
 */
@Injectable()
export class UpstreamSessions {
  private readonly opening = new Map<string, Promise<UpstreamSession>>();

  constructor(private readonly shared: SharedState) {}

  /** Returns the session if this replica knows it, which spares the usual call several promises. */
  known(client: Client, upstream: ServerClient): UpstreamSession | undefined {
    return this.shared.cached<UpstreamSession>(keyOf(client, upstream), MAX_AGE_MS);
  }

  /** `lost` is a session that the server no longer knows, and that must be replaced. */
  async get(client: Client, upstream: ServerClient, lost?: UpstreamSession): Promise<UpstreamSession> {
    const key = keyOf(client, upstream);
    const known = lost === undefined ? this.known(client, upstream) : undefined;
    if (known !== undefined) return known;
    const opening =
      this.opening.get(key) ?? this.replace(key, client, upstream, lost).finally(() => this.opening.delete(key));
    this.opening.set(key, opening);
    return opening;
  }

  async find(client: Client, upstream: ServerClient): Promise<UpstreamSession | undefined> {
    return this.shared.get<UpstreamSession>(keyOf(client, upstream), 0);
  }

  /** Opens a session that is not shared. */
  open(client: Client, upstream: ServerClient): Promise<UpstreamSession> {
    const { principal, capabilities, info: clientInfo = GATEWAY_INFO } = client;
    const protocolVersion = (!client.isStateless && client.version) || NEWEST_SESSION_BASED;
    return Scope.within(OPEN_TIMEOUT_MS, upstream.server.name, async (scope) => {
      const request = Message.request(0, 'initialize', { protocolVersion, capabilities, clientInfo });
      const reply = await upstream.send(request, { scope, principal });
      const result = resultOf(upstream.server.name, reply);
      const given = result.get('protocolVersion')?.string ?? '';
      const session = { sessionId: reply.sessionId, version: /^[\w.-]{1,32}$/.test(given) ? given : protocolVersion };
      await upstream.send(Message.notification('notifications/initialized'), { scope, principal, ...session });
      return { ...session, result: result.toString() };
    });
  }

  /** Tells the server that a session is over. A server that does not hear of it lets the session expire. */
  async end({ principal }: Client, upstream: ServerClient, session: UpstreamSession | undefined): Promise<void> {
    if (session?.sessionId === undefined) return;
    const ended = Scope.within(END_TIMEOUT_MS, upstream.server.name, (scope) =>
      upstream.endSession({ scope, principal, ...session }),
    );
    await ended.catch(() => undefined);
  }

  private async replace(
    key: string,
    client: Client,
    upstream: ServerClient,
    lost?: UpstreamSession,
  ): Promise<UpstreamSession> {
    const isUsable = (session: UpstreamSession | undefined): session is UpstreamSession =>
      session !== undefined && (lost === undefined || session.sessionId !== lost.sessionId);
    const stored = await this.shared.get<UpstreamSession>(key, 0);
    if (isUsable(stored)) return stored;
    const own = await this.open(client, upstream);
    const winner = (await this.shared.update<UpstreamSession>(key, (other) =>
      isUsable(other) ? other : own,
    )) as UpstreamSession;
    if (winner !== own && winner.sessionId !== own.sessionId) void this.end(client, upstream, own);
    return winner;
  }
}

/** Only the features that the protocol defines count, so that a credential cannot open sessions without limit. */
function kindOf(capabilities: Json): string {
  let kind = '';
  for (const [name, given] of capabilities.members)
    kind += `${name}(${FEATURES.filter((feature) => given.get(feature) !== undefined).join()})`;
  return kind;
}

/** A session is opened with the client's capabilities, so clients that differ in those cannot share one. */
function keyOf({ session, principal, capabilities }: Client, { server }: ServerClient): string {
  return `upstream ${server.name} ${server.url} ${session?.id ?? `${kindOf(capabilities)} ${ownerOf(principal)}`}`;
}
