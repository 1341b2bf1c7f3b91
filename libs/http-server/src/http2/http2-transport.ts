import { maxHeaderSize, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import type { FastifyInstance } from 'fastify';
import type { ConfigStore } from '@sluice/config';
import { GatewayError, header, newRequestId } from '@sluice/core';
import { CLIENT_DIALECTS } from '@sluice/dialects';
import { HEADERS_TOO_LARGE, RECEIVE_TIMEOUT } from '../connection-errors';
import type { RewritableRequest } from '../http-request';
import type { InboundRequest } from '../inbound-request';
import type { ResponseWriter } from '../response-writer';
import { chooseByAlpn, chooseByPreface } from './choose-protocol';
import { Http2Connections } from './http2-connections';
import { Http2Request } from './http2-request';
import { Http2ResponseWriter } from './http2-response-writer';

/** What this transport needs of the `HttpServer`. */
interface Routes {
  readonly rewriteRequest: ((request: RewritableRequest) => void) | undefined;
  directRouteAt(url: string): ((request: InboundRequest, writer: ResponseWriter) => void) | undefined;
}

/**
 * Serves HTTP/2 on the port of Fastify's HTTP/1.1 server, with the same routes. Node's own server for both protocols
 * works only with TLS, and lacks the HTTP/1.1 server's timeouts on Node 20.
 */
export class Http2Transport {
  readonly connections: Http2Connections;
  /** The deadlines for the bodies of requests that Fastify is handling. */
  private readonly bodyTimers = new WeakMap<object, NodeJS.Timeout>();

  constructor(
    private readonly fastify: FastifyInstance,
    private readonly routes: Routes,
    private readonly config: ConfigStore,
  ) {
    const { accept, server } = (this.connections = new Http2Connections(config));
    if (config.current.tls !== undefined) chooseByAlpn(fastify.server, accept);
    else chooseByPreface(fastify.server, accept, () => config.current.settings.receiveTimeout);
    server.on('request', (request, response) => this.handle(request, response));
    server.on('checkContinue', (request, response) => {
      if (routes.directRouteAt(request.url) === undefined) {
        response.writeContinue();
        delete request.headers.expect;
      }
      this.handle(request, response);
    });
    // Fastify sets this header after a bad body, and so does a shutdown. Node would drop it with a warning.
    fastify.addHook('onSend', (request, reply, payload, done) => {
      if (request.raw.httpVersionMajor === 2) reply.removeHeader('connection');
      done(null, payload);
    });
  }

  /** Wraps a request that came through Fastify, whose types know only HTTP/1.1. */
  request(request: IncomingMessage, response: ServerResponse, pathId: string): InboundRequest {
    return new Http2Request(request, response as unknown as Http2ServerResponse, pathId);
  }

  /** Wraps a response that is taken away from Fastify. The call then has its own deadline for the body. */
  writer(response: ServerResponse): ResponseWriter {
    clearTimeout(this.bodyTimers.get(response));
    return new Http2ResponseWriter(response as unknown as Http2ServerResponse);
  }

  private handle(request: Http2ServerRequest, response: Http2ServerResponse): void {
    const { headers, rawHeaders } = request;
    if (rawHeaders.reduce((size, text) => size + text.length, 0) > maxHeaderSize)
      return refuse(response, HEADERS_TOO_LARGE);
    headers.host = request.authority;
    this.routes.rewriteRequest?.(request);
    const handler = request.method === 'POST' ? this.routes.directRouteAt(request.url) : undefined;
    if (handler !== undefined && header(headers, 'origin') === undefined)
      return handler(new Http2Request(request, response, ''), new Http2ResponseWriter(response));
    if (!request.stream.endAfterHeaders) {
      // Fastify looks for a body only where HTTP/1.1's headers would announce one.
      if (headers['content-length'] === undefined) headers['transfer-encoding'] = 'chunked';
      this.limitBodyTime(response);
    }
    const remoteAddress = { value: this.connections.addressOf(request.stream.session) };
    Object.defineProperty(request, 'socket', { value: Object.create(request.socket, { remoteAddress }) });
    this.fastify.routing(request as unknown as IncomingMessage, response as unknown as ServerResponse);
  }

  /** Node's request timeout, which limits the time for a controller's body, applies only to HTTP/1.1. */
  private limitBodyTime(response: Http2ServerResponse): void {
    const { stream } = response;
    const timer = setTimeout(() => {
      if (stream.closed || stream.state.remoteClose) return;
      if (stream.headersSent) stream.destroy();
      else refuse(response, RECEIVE_TIMEOUT);
    }, this.config.current.settings.receiveTimeout);
    this.bodyTimers.set(response, timer);
    stream.once('close', () => clearTimeout(timer));
  }
}

/** Responds to a request that cannot be read, and then tells its client to send no more of it. */
function refuse(response: Http2ServerResponse, error: GatewayError): void {
  response.writeHead(error.status, { 'content-type': 'application/json', 'x-request-id': newRequestId(Date.now()) });
  response.end(CLIENT_DIALECTS.chat.errorBody(error), () => setImmediate(() => response.stream.close()));
}
