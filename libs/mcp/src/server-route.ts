import { Injectable } from '@nestjs/common';
import { header } from '@sluice/core';
import type { LocalRequest } from '@sluice/inference';
import { fanIn, filterOf } from './calls/fan-in';
import { ListeningStreams } from './calls/listening-streams';
import type { McpRequest } from './calls/mcp-request';
import { MeteredCalls, type Relay } from './calls/metered-calls';
import { deliverToCall, requireSession } from './calls/own-session';
import { sessionFacts } from './calls/read-client';
import type { ServerAccess } from './calls/server-access';
import type { Turn } from './links/link';
import { Links } from './links/links';
import { cancel } from './links/session-link';
import { markComplete } from './links/stateless-to-session';
import { Json } from './protocol/json';
import { Message } from './protocol/message';
import { GATEWAY_INFO, LISTED_IN, META, NAMED_BY } from './protocol/revisions';
import { ClientSessions, sessionNotFound } from './state/client-sessions';
import { Mailbox } from './state/mailbox';
import { TaskOwners } from './state/task-owners';
import { isSessionLost, replyWith, type Reply } from './upstream/reply';
import type { OnMessage, Sending } from './upstream/server-client';
import { ServerClients } from './upstream/server-clients';

/**
 * Serves `/mcp/NAME`. If the client and the server share a revision, messages are relayed as they are, and a session
 * is the server's own. Otherwise a link bridges the two.
 */
@Injectable()
export class ServerRoute {
  constructor(
    private readonly clients: ServerClients,
    private readonly links: Links,
    private readonly sessions: ClientSessions,
    private readonly mailbox: Mailbox,
    private readonly metered: MeteredCalls,
    private readonly streams: ListeningStreams,
    private readonly tasks: TaskOwners,
  ) {}

  plan(request: McpRequest, access: ServerAccess, message: Message | undefined): LocalRequest | Promise<LocalRequest> {
    const { server } = access;
    if (message === undefined)
      return request.call.request.method === 'GET'
        ? this.streams.plan(request, server.name, undefined, () => this.listen(request, access))
        : request.control(server, () => this.end(request, access));
    const { method = '' } = message;
    if (access.hidesList(method)) return request.control(server, () => emptyList(request, message));
    access.authorise(message);
    if (!message.isRequest) return request.control(server, () => this.post(request, access, message));
    const relay: Relay = (turn) => this.relay(request, access, message, turn);
    if (NAMED_BY.has(method)) {
      const note = ({ result }: Message): Promise<unknown> | undefined =>
        hasServerSession(request) ? undefined : this.tasks.note(request.call.principal, server, result);
      return this.metered.plan(request, access, message, relay, note);
    }
    if (method === 'subscriptions/listen' && request.client.isStateless)
      return this.streams.plan(request, server.name, message, () => this.subscribe(request, access, message));
    return request.control(server, async () => {
      const isFirst = method === 'initialize' && !request.client.isStateless;
      await access.checkInput(message);
      if (!hasServerSession(request)) await this.tasks.confine(request.call.principal, server, message);
      if (!isFirst) request.keepAlive();
      const reply = await (isFirst ? this.initialize(request, access, message) : relay({ scope: request.scope }));
      if (reply.message !== undefined) await access.present(reply.message, method);
      return reply;
    });
  }

  private async initialize(request: McpRequest, { server }: ServerAccess, message: Message): Promise<Reply> {
    const { scope, call } = request;
    const { principal } = call;
    const open = (facts: Parameters<ClientSessions['open']>[2]): void =>
      call.response.addHeader('mcp-session-id', this.sessions.open(principal, server, facts));
    const reply = await this.clients.of(server).send(message, { scope, principal });
    if (reply.message?.result !== undefined) {
      if (reply.sessionId !== undefined) open({ relayed: reply.sessionId });
      return { ...reply, fields: undefined };
    }
    const discovered = await this.clients.discover(server, scope, principal);
    if (discovered === undefined) return reply.status === 404 ? { status: 404 } : reply;
    const facts = sessionFacts(message);
    open(facts);
    const result = {
      protocolVersion: facts.version,
      capabilities: discovered.object('capabilities').set('extensions', undefined),
      serverInfo: discovered.get('_meta')?.get(META.serverInfo) ?? GATEWAY_INFO,
      instructions: discovered.get('instructions'),
    };
    return replyWith(Message.result(message.id, result));
  }

  private async relay(
    request: McpRequest,
    access: ServerAccess,
    message: Message,
    turn: Omit<Turn, 'emit'>,
  ): Promise<Reply> {
    const { client, scope } = request;
    const emit = emitter(request, access);
    if (!isRelayed(request))
      return (await this.links.between(client, access.server, scope)).request(message, { ...turn, emit });
    const [upstream, sending] = [
      this.clients.of(access.server),
      { ...sendingOf(request), headers: turn.headers, onSend: turn.onSend, onEmptyStream: () => request.open() },
    ];
    try {
      return checkSession(request, await upstream.send(message, sending, emit));
    } catch (error) {
      // A client that has left may resume the stream, and one that has cancelled has told the server itself.
      if (scope.reason !== undefined && scope.reason.kind !== 'cancelled') cancel(upstream, message, sending);
      throw error;
    }
  }

  private async post(request: McpRequest, access: ServerAccess, message: Message): Promise<Reply> {
    const delivered = deliverToCall(this.mailbox, request, message);
    if (!isRelayed(request)) return delivered.then(() => ({ status: 202 }));
    // The server must hear of a cancellation even while the database is down.
    void delivered.catch(() => undefined);
    await access.checkInput(message);
    if (!hasServerSession(request)) await this.tasks.confine(request.call.principal, access.server, message);
    return checkSession(request, await this.clients.of(access.server).send(message, sendingOf(request)));
  }

  private async subscribe(request: McpRequest, access: ServerAccess, message: Message): Promise<Reply> {
    const { scope, client } = request;
    await this.tasks.confine(client.principal, access.server, message);
    if (await this.clients.isStateless(access.server, scope, client.principal))
      return this.relay(request, access, message, { scope });
    const filter = filterOf(message);
    return fanIn(request, this.links, message, filter, [{ access, filter }]);
  }

  private async listen(request: McpRequest, access: ServerAccess): Promise<Reply> {
    const filter = filterOf(undefined);
    if (!isRelayed(request)) return fanIn(request, this.links, undefined, filter, [{ access, filter }]);
    const lastEventId = header(request.call.request.headers, 'last-event-id');
    const sending = { ...sendingOf(request), headers: lastEventId === undefined ? [] : ['last-event-id', lastEventId] };
    const reply = await this.clients.of(access.server).listen(sending, () => request.open(), emitter(request, access));
    return checkSession(request, reply);
  }

  private async end(request: McpRequest, { server }: ServerAccess): Promise<Reply> {
    const session = requireSession(request);
    if (isRelayed(request)) return checkSession(request, await this.clients.of(server).endSession(sendingOf(request)));
    await this.sessions.change(session, () => ({ hasEnded: true }));
    return { status: 200 };
  }
}

/** True if the client and the server both speak a session-based revision. That is assumed for a client with no session. */
function isRelayed({ client: { isStateless, session } }: McpRequest): boolean {
  return !isStateless && (session === undefined || session.relayed !== undefined);
}

/** In a session of its own, a server can keep a caller's tasks apart by itself. */
function hasServerSession({ client: { session } }: McpRequest): boolean {
  return session?.relayed !== undefined;
}

function sendingOf({ scope, client: { principal, version, session } }: McpRequest): Sending {
  return { scope, principal, version, sessionId: session?.relayed };
}

/** Turns any sign of a lost session into the 404 on which a client starts a new one. */
function checkSession({ client: { session } }: McpRequest, reply: Reply): Reply {
  if (session !== undefined && isSessionLost(reply)) throw sessionNotFound();
  return reply;
}

function emitter(request: McpRequest, access: ServerAccess): OnMessage {
  return async (message, fields) => {
    if (message === undefined || (await access.present(message))) await request.send(message, fields);
  };
}

function emptyList({ client }: McpRequest, { id, method = '' }: Message): Reply {
  const result = Json.of({ [LISTED_IN.get(method) as string]: [] });
  return replyWith(Message.result(id, client.isStateless ? markComplete(result, method) : result));
}
