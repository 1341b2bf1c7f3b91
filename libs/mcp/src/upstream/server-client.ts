import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import type { ConfigStore } from '@sluice/config';
import { ByteList, GatewayError, malformedResponse, type Secret } from '@sluice/core';
import type { Transport } from '@sluice/http-client';
import type { ServerCredentials } from '../credentials/server-credentials';
import { Message } from '../protocol/message';
import { STATELESS } from '../protocol/revisions';
import { routingHeaders } from '../protocol/routing-headers';
import { Exchange } from './exchange';
import type { Reply } from './reply';
import type { Scope } from './scope';

/** On whose behalf, and in which revision and session, a server is addressed. */
export interface Sending {
  readonly scope: Scope;
  readonly principal: Principal;
  /** Absent for `initialize`, and for a client that names none. */
  readonly version?: string;
  readonly sessionId?: string;
  /** Further headers, as alternating names and values. */
  readonly headers?: readonly string[];
  /** Receives the request that carries the message, so that the caller can tell whether the server may have it. */
  readonly onSend?: (request: { readonly sent: boolean }) => void;
  /** Called if the server accepted the request with a stream, and ended that for good without a response. */
  readonly onEmptyStream?: () => void;
}

/** Takes a message that a server sends before its response. There is none in an event that only has `fields`. */
export type OnMessage = (message: Message | undefined, fields: string) => Promise<void> | void;

const [DEFAULT_RESUME_MS, MIN_RESUME_MS, MAX_RESUME_MS] = [1000, 50, 60_000];

/** Speaks Streamable HTTP to one server. */
export class ServerClient {
  private readonly subject: string;
  private readonly path: string;
  private readonly headers: readonly string[];
  private lastHeaders: string[] = [];

  constructor(
    readonly server: McpServerConfig,
    private readonly transport: Transport,
    private readonly credentials: ServerCredentials,
    private readonly config: ConfigStore,
  ) {
    const { pathname, search } = new URL(server.url);
    this.subject = `MCP server "${server.name}"`;
    this.path = pathname + search;
    const own = new Map([
      ['user-agent', 'sluice'],
      ...[...server.headers].map(([name, value]) => [name, value.reveal()] as const),
    ]);
    this.headers = [...own].flat();
  }

  /** Sends a message, and returns the server's response to it. Rejects if the server sends none, or cannot be reached. */
  async send(message: Message, sending: Sending, onMessage?: OnMessage): Promise<Reply> {
    let [exchange, token] = await this.open('POST', sending, message);
    const { status, sessionId, retryAfterMs } = exchange;
    if (status >= 300 || !message.isRequest) return this.refusalOrReceipt(exchange, token);
    for (let lastEventId: string | undefined, waitMs = DEFAULT_RESUME_MS, isFirst = true; ; isFirst = false) {
      let response: Pick<Reply, 'message' | 'fields'> | undefined;
      try {
        response = await this.read(exchange, token, onMessage, message);
      } finally {
        exchange.close(response !== undefined);
      }
      if (response !== undefined) return { status: 200, sessionId, retryAfterMs, ...response };
      // A session-based server may end the stream, and expect to be asked for the rest. That runs nothing again.
      lastEventId = exchange.lastEventId ?? lastEventId;
      if (lastEventId === undefined || sending.version === STATELESS) {
        if (exchange.isStream) sending.onEmptyStream?.();
        throw this.malformed('ended without a response');
      }
      waitMs = Math.min(Math.max(exchange.resumeAfterMs ?? waitMs, MIN_RESUME_MS), MAX_RESUME_MS);
      // Version 1.29 of the TypeScript SDK drops a response that is ready while no stream is open.
      if (!isFirst) await sending.scope.sleep(waitMs);
      const resumption = {
        ...sending,
        sessionId: sending.sessionId ?? sessionId,
        headers: ['last-event-id', lastEventId],
      };
      [exchange, token] = await this.open('GET', resumption);
      if (exchange.status === 200) continue;
      exchange.close(false);
      throw this.malformed('ended without a response, and could not be resumed');
    }
  }

  /** Relays a session's standalone stream until the server ends it. `onOpen` is called if the server offers one. */
  async listen(sending: Sending, onOpen: () => void, onMessage: OnMessage): Promise<Reply> {
    const [exchange, token] = await this.open('GET', sending);
    if (exchange.status !== 200) return this.refusalOrReceipt(exchange, token);
    try {
      if (!exchange.isStream) return { status: 405 };
      onOpen();
      await this.read(exchange, token, onMessage);
      return { status: 200 };
    } finally {
      exchange.close(false);
    }
  }

  async endSession(sending: Sending): Promise<Reply> {
    return this.refusalOrReceipt(...(await this.open('DELETE', sending)));
  }

  private async open(
    method: string,
    sending: Sending,
    message?: Message,
    mayRenew = true,
  ): Promise<[Exchange, Secret | undefined]> {
    const { server } = this;
    const { scope, principal, version, sessionId } = sending;
    const pending = server.oauth && this.credentials.tokenFor(server, principal);
    const token = pending instanceof Promise ? await scope.race(pending) : pending;
    if (scope.reason !== undefined) throw scope.reason;
    const headers = [
      ...this.headers,
      'accept',
      method === 'GET' ? 'text/event-stream' : 'application/json, text/event-stream',
    ];
    if (token !== undefined) headers.push('authorization', `Bearer ${token.reveal()}`);
    if (version !== undefined) headers.push('mcp-protocol-version', version);
    if (sessionId !== undefined) headers.push('mcp-session-id', sessionId);
    if (message !== undefined) headers.push('content-type', 'application/json');
    if (message !== undefined && version === STATELESS) headers.push(...routingHeaders(message));
    if (sending.headers !== undefined) headers.push(...sending.headers);
    const body = message && ByteList.of(message.json.toBuffer());
    const exchange = new Exchange(this.subject, body?.length ?? 0, scope, this.config.current.settings.maxEventSize);
    if (message !== undefined) sending.onSend?.(exchange.call);
    // The connection pool checks and joins the headers again unless it is given the same array.
    const { lastHeaders } = this;
    if (headers.length !== lastHeaders.length || headers.some((text, i) => text !== lastHeaders[i]))
      this.lastHeaders = headers;
    this.transport.send(method, this.path, this.lastHeaders, body, exchange.call);
    await exchange.started();
    if (exchange.status >= 300) exchange.call.sent = false;
    if (exchange.status !== 401 && exchange.status !== 403) return [exchange, token];
    exchange.close(true);
    if (token !== undefined && exchange.status === 401) {
      this.credentials.refused(server, principal, token);
      // A message that was refused for its token has not run.
      if (mayRenew) return this.open(method, sending, message, false);
    }
    const refusal = `The MCP server "${server.name}" refused the gateway's credentials with status ${exchange.status}.`;
    throw new GatewayError({ kind: 'misconfigured', status: 502, code: 'mcp_auth_failed', message: refusal });
  }

  /** Passes on each message, until the response to `request` or the end. */
  private async read(
    exchange: Exchange,
    token: Secret | undefined,
    onMessage: OnMessage | undefined,
    request?: Message,
  ): Promise<Pick<Reply, 'message' | 'fields'> | undefined> {
    for (let frame = await exchange.next(); frame !== undefined; frame = await exchange.next()) {
      const { data, fields } = frame;
      const message = data && this.parse(data, token);
      if (data !== undefined && message === undefined)
        throw this.malformed('sent something that is not a JSON-RPC message');
      if (request === undefined || message === undefined || message.method !== undefined)
        await onMessage?.(message, fields);
      else if (respondsTo(message, request))
        return { message: message.id?.latin1 === request.id?.latin1 ? message : message.withId(request.id), fields };
    }
    return undefined;
  }

  private async refusalOrReceipt(exchange: Exchange, token: Secret | undefined): Promise<Reply> {
    const { status, retryAfterMs } = exchange;
    try {
      const data = status >= 400 ? (await exchange.next())?.data : undefined;
      const message = data && this.parse(data, token);
      return { status, retryAfterMs, message: message?.error && message };
    } finally {
      exchange.close(true);
    }
  }

  /** A failure may quote the gateway's credentials, so they are removed from it. */
  private parse(data: Buffer, token: Secret | undefined): Message | undefined {
    const message = Message.read(data);
    if (message?.error === undefined && message?.result?.get('isError')?.latin1 !== 'true') return message;
    const secrets = [...this.server.headers.values(), ...(token === undefined ? [] : [token])];
    const text = secrets.reduce((scrubbed, secret) => secret.scrub(scrubbed), data.toString('latin1'));
    return Message.read(Buffer.from(text, 'latin1'));
  }

  private malformed(problem: string): GatewayError {
    const { kind, status, code } = malformedResponse(problem);
    return new GatewayError({ kind, status, code, message: `The MCP server "${this.server.name}" ${problem}.` });
  }
}

/** A server that could not read a request has no id to put in its error. */
function respondsTo({ id, error }: Message, request: Message): boolean {
  if (id === undefined || id.type === 'null') return error !== undefined;
  return id.latin1 === request.id?.latin1 || id.value === request.id?.value;
}
