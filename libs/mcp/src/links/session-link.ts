import { randomUUID } from 'node:crypto';
import { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import type { Filter } from '../protocol/revisions';
import { isSessionLost, resultOf, type Reply } from '../upstream/reply';
import { Scope } from '../upstream/scope';
import type { Sending, ServerClient } from '../upstream/server-client';
import type { Client, Link, Turn } from './link';
import type { UpstreamSession, UpstreamSessions } from './upstream-sessions';

const NOTIFY_TIMEOUT_MS = 5000;

/** Sends session-based messages to a server, in a session that the gateway holds for the client. */
export class SessionLink implements Link {
  constructor(
    private readonly client: Client,
    private readonly upstream: ServerClient,
    private readonly sessions: UpstreamSessions,
  ) {}

  async request(message: Message, turn: Turn): Promise<Reply> {
    const { id } = message;
    // Several clients may share the session, and the gateway makes requests of its own in it.
    message.withId(randomUUID());
    const reply = await this.inSession(turn.scope, (session) => this.send(message, session, turn));
    reply.message?.withId(id);
    if (reply.status !== 404) return { ...reply, fields: undefined };
    // To a session-based client, a 404 would mean that its own session is lost.
    return isSessionLost(reply) ? { status: 502 } : { ...reply, status: 200 };
  }

  /** A server allows a session one standalone stream, so a client that shares its session gets another for listening. */
  async listen(filter: Filter, { scope, emit }: Turn): Promise<boolean> {
    const { client, upstream } = this;
    const stream = (session: UpstreamSession): Promise<Reply> =>
      upstream.listen(
        this.sending(scope, session),
        () => undefined,
        (message) => message && emit(message, ''),
      );
    if (client.session !== undefined) return (await this.inSession(scope, stream)).status !== 405;
    const own = await this.sessions.open({ ...client, capabilities: Json.of({}) }, upstream);
    try {
      for (const uri of filter.resourceSubscriptions ?? [])
        await upstream.send(Message.request(randomUUID(), 'resources/subscribe', { uri }), this.sending(scope, own));
      return (await stream(own)).status !== 405;
    } finally {
      void this.sessions.end(client, upstream, own);
    }
  }

  /** Returns the result of the session's `initialize`. */
  async describe(scope: Scope): Promise<Json> {
    return Json.ofText((await scope.race(this.sessions.get(this.client, this.upstream))).result);
  }

  /** Sends a notification, or a response to the server's request, if the session is open. */
  async post(message: Message, scope: Scope): Promise<void> {
    const session = await this.sessions.find(this.client, this.upstream);
    const reply = session && (await this.upstream.send(message, this.sending(scope, session)));
    if (reply !== undefined && reply.status >= 300) resultOf(this.upstream.server.name, reply);
  }

  async end(): Promise<void> {
    await this.sessions.end(this.client, this.upstream, await this.sessions.find(this.client, this.upstream));
  }

  /** A server that has lost the session has run nothing, so the work is done in a new one. */
  private async inSession(scope: Scope, work: (session: UpstreamSession) => Promise<Reply>): Promise<Reply> {
    const { client, upstream, sessions } = this;
    const session = sessions.known(client, upstream) ?? (await scope.race(sessions.get(client, upstream)));
    const reply = await work(session);
    if (session.sessionId === undefined || !isSessionLost(reply)) return reply;
    return work(await scope.race(sessions.get(client, upstream, session)));
  }

  private async send(
    message: Message,
    session: UpstreamSession,
    { scope, emit, headers, onSend }: Turn,
  ): Promise<Reply> {
    const sending = { ...this.sending(scope, session), headers, onSend };
    try {
      return await this.upstream.send(message, sending, (inner) => inner && emit(inner, ''));
    } catch (error) {
      cancel(this.upstream, message, sending);
      throw error;
    }
  }

  private sending(scope: Scope, { version, sessionId }: UpstreamSession): Sending {
    return { scope, principal: this.client.principal, version, sessionId };
  }
}

/** Tells a server to stop work on a request. In the session-based revisions, closing its stream does not. */
export function cancel(upstream: ServerClient, { id }: Message, { principal, version, sessionId }: Sending): void {
  const message = Message.notification('notifications/cancelled', { requestId: id });
  Scope.within(NOTIFY_TIMEOUT_MS, upstream.server.name, (scope) =>
    upstream.send(message, { scope, principal, version, sessionId }),
  ).catch(() => undefined);
}
