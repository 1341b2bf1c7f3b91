import type { IncomingMessage, ServerResponse } from 'node:http';
import { Server } from 'node:net';
import { Injectable, OnModuleInit, type BeforeApplicationShutdown } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { ConfigStore } from '@sluice/config';
import { header } from '@sluice/core';
import { trackResponse } from './connection-errors';
import type { ErrorAdapter } from './error-responses';
import { HttpRequest, type RewritableRequest } from './http-request';
import { HttpResponseWriter } from './http-response-writer';
import type { Http2Transport } from './http2/http2-transport';
import type { InboundRequest } from './inbound-request';
import { OpenRequests } from './open-requests';
import type { ResponseWriter } from './response-writer';
import type { UpgradeHandler } from './websocket/upgrade';
import { Upgrades } from './websocket/upgrades';

export type HttpMethod = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Handles a request whose body has not been read. The handler must not throw, and must end the response itself. */
export type RouteHandler = (request: InboundRequest, writer: ResponseWriter) => void;

/**
 * The table of routes that bypass Nest's controllers, and the one place where other libraries hook into the server.
 * Such a route gets its request before Fastify would read the body.
 */
@Injectable()
export class HttpServer implements OnModuleInit, BeforeApplicationShutdown {
  /** Set by a compatibility layer that changes how errors look. */
  errorAdapter: ErrorAdapter | undefined = undefined;
  /** Set by a compatibility layer, to change a request's URL and headers before anything else sees them. */
  rewriteRequest: ((request: RewritableRequest) => void) | undefined = undefined;
  /** Set by a library whose paths can hold a secret, to hide that secret in the log. */
  redactPath: ((path: string) => string) | undefined = undefined;
  private readonly fastify: FastifyInstance;
  private readonly methodsByUrl = new Map<string, HttpMethod[]>();
  /** The POST routes that have no parameter, by URL. */
  private readonly directRoutes = new Map<string, RouteHandler>();
  private http2: Http2Transport | undefined = undefined;
  private readonly upgrades: Upgrades;

  constructor(
    adapterHost: HttpAdapterHost,
    private readonly openRequests: OpenRequests,
    config: ConfigStore,
  ) {
    this.fastify = adapterHost.httpAdapter.getInstance<FastifyInstance>();
    this.upgrades = new Upgrades(this.fastify.server, openRequests, config, (request) =>
      this.rewriteRequest?.(request),
    );
  }

  onModuleInit(): void {
    const { server } = this.fastify;
    server.removeAllListeners('request').on('request', (request, response) => this.handle(request, response));
    // Node would send `100 Continue` at once. A direct route sends it only when it has accepted the headers.
    server.on('checkContinue', (request: IncomingMessage, response: ServerResponse) => {
      if (this.directRouteAt(request.url) === undefined) {
        response.writeContinue();
        delete request.headers.expect;
      }
      this.handle(request, response);
    });
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.upgrades.destroy();
  }

  /** Serves HTTP/2 beside HTTP/1.1. Call it before the application is initialised. */
  async addHttp2(config: ConfigStore): Promise<void> {
    this.http2 = new (await import('./http2/http2-transport.js')).Http2Transport(this.fastify, this, config);
  }

  /** Adds a route. `url` is in Fastify's syntax, and may have one parameter named `:id`. */
  route(method: HttpMethod, url: string, handler: RouteHandler): void {
    this.methodsByUrl.set(url, [...(this.methodsByUrl.get(url) ?? []), method]);
    if (method === 'POST' && !url.includes(':')) this.directRoutes.set(url, handler);
    this.fastify.route<{ Params: { id?: string } }>({
      method,
      url,
      exposeHeadRoute: false,
      onRequest: ({ raw, params: { id = '' } }, reply) =>
        handler(
          this.http2Of(raw)?.request(raw, reply.raw, id) ?? new HttpRequest(raw, reply.raw, id),
          this.takeOver(reply),
        ),
      handler: () => undefined,
    });
  }

  /** Adds a route for WebSockets, which open over HTTP/1.1 only. `url` has no parameter. */
  webSocketRoute(url: string, handler: UpgradeHandler): void {
    this.upgrades.routes.set(url, handler);
  }

  /** Returns the methods that `route` has added for a URL, spelt as it was there. */
  methodsAt(url: string): readonly HttpMethod[] | undefined {
    return this.methodsByUrl.get(url);
  }

  /** Takes a reply away from Fastify, so that a controller can hand it to the call runner. */
  takeOver(reply: FastifyReply): ResponseWriter {
    reply.hijack();
    return this.http2Of(reply.request.raw)?.writer(reply.raw) ?? new HttpResponseWriter(reply.raw, this.openRequests);
  }

  onConnection(listener: () => void): void {
    this.fastify.server.on('connection', listener);
  }

  /** Asks clients to reconnect: with `Connection: close` on each response from now on, or with HTTP/2's GOAWAY. */
  startClosing(): void {
    this.openRequests.startClosing();
    this.http2?.connections.goAway();
  }

  /** Stops accepting connections. The HTTP server's own `close` would also cut responses that are not fully sent. */
  stopAccepting(): void {
    Server.prototype.close.call(this.fastify.server);
    this.http2?.connections.stop();
    this.upgrades.stop();
  }

  /** Resolves when HTTP/2 clients have read their last frames and left. Closing first could make them lose those. */
  async http2Closed(): Promise<void> {
    await this.http2?.connections.closed();
  }

  /** Returns the handler of the POST route at this URL, if the route has no parameter. */
  directRouteAt(url = ''): RouteHandler | undefined {
    return this.directRoutes.get(url) ?? this.directRoutes.get(url.split('?', 1)[0] as string);
  }

  /**
   * Skips Fastify's router and Nest's hooks for a direct route, where they have nothing to do. A request with an
   * `origin` header (CORS) or an untidy path reaches the same handler through Fastify.
   */
  private handle(request: IncomingMessage, response: ServerResponse): void {
    this.rewriteRequest?.(request);
    const handler = request.method === 'POST' ? this.directRouteAt(request.url) : undefined;
    if (handler !== undefined && header(request.headers, 'origin') === undefined)
      return handler(new HttpRequest(request, response, ''), new HttpResponseWriter(response, this.openRequests));
    trackResponse(response);
    this.fastify.routing(request, response);
  }

  /** The version cannot tell the two apart, since the HTTP/1.1 parser accepts a request line that says `HTTP/2.0`. */
  private http2Of(request: IncomingMessage): Http2Transport | undefined {
    return 'stream' in request ? this.http2 : undefined;
  }
}
