import { createRequire } from 'node:module';
import type { Server } from 'node:http';
import type { Server as HttpsServer } from 'node:https';
import type { Socket } from 'node:net';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyReply } from 'fastify';
import type { ConfigStore, Snapshot } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { refuseConnection } from './connection-errors';
import { refuseRequest } from './error-responses';
import { HttpServer } from './http-server';
import { followRenewals, secureContextOf } from './tls';

const MAX_PART_LENGTH = 300;

/** Creates the Fastify server that Nest runs on. */
export function createAdapter({ tls, settings }: Snapshot): FastifyAdapter {
  const http = { connectionsCheckingInterval: 1000 };
  const https = tls && {
    ...http,
    ...secureContextOf(tls),
    ALPNProtocols: settings.http2 ? ['h2', 'http/1.1'] : ['http/1.1'],
    handshakeTimeout: settings.receiveTimeout,
  };
  return new FastifyAdapter({
    skipMiddie: true,
    // No route has a schema today, and Fastify would otherwise load both compilers at every start.
    schemaController: {
      compilersFactory: {
        buildValidator: loadedOnUse('@fastify/ajv-compiler'),
        buildSerializer: loadedOnUse('@fastify/fast-json-stringify-compiler'),
      },
    },
    ...(https ? { https } : { http }),
    // A base URL that ends in a slash is a common mistake.
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: MAX_PART_LENGTH },
    // By the time that Fastify is closed, `Shutdown` has ended every request.
    forceCloseConnections: true,
    clientErrorHandler: refuseConnection,
    frameworkErrors: ({ code }: FastifyError, _request: unknown, reply: FastifyReply) => {
      const problem =
        code === 'FST_ERR_MAX_PARAM_LENGTH'
          ? `has a part that is over the limit of ${MAX_PART_LENGTH} characters`
          : 'is not correctly percent-encoded';
      refuseRequest(reply, invalidRequest('invalid_url', `The URL ${problem}.`));
    },
  });
}

/** Applies timeouts, TLS renewal, HTTP/2 and CORS. Browsers let a page's scripts read only the `exposedHeaders`. */
export async function configureServer(
  app: NestFastifyApplication,
  config: ConfigStore,
  exposedHeaders: string[],
): Promise<void> {
  const server = app.getHttpServer();
  config.snapshots.subscribe(({ settings }) => {
    server.keepAliveTimeout = settings.keepAliveTimeout;
    server.headersTimeout = settings.receiveTimeout;
    // Headers and body each get the receive timeout. A call enforces the body's itself, so this is for controllers.
    server.requestTimeout = 2 * settings.receiveTimeout + 10_000;
  });
  const { tls, settings } = config.current;
  if (tls !== undefined) followRenewals(server as HttpsServer, config);
  if (tls === undefined ? settings.h2c : settings.http2) await app.get(HttpServer).addHttp2(config);
  if (tls !== undefined || settings.h2c) closeEverySocket(server);

  const origins = settings.corsOrigins.map((origin) => origin.toLowerCase().replace(/\/$/, ''));
  if (origins.length > 0) {
    app.enableCors({
      origin: origins.includes('*') ? '*' : origins,
      methods: 'GET,HEAD,POST,PUT,PATCH,DELETE',
      exposedHeaders,
      maxAge: 7200,
    });
  }
}

/**
 * Node's `closeAllConnections` knows only HTTP/1.1 connections. Those that use HTTP/2, or have not finished their
 * handshake, would delay the exit.
 */
function closeEverySocket(server: Server): void {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const closeEstablished = server.closeAllConnections.bind(server);
  server.closeAllConnections = (): void => {
    closeEstablished();
    for (const socket of sockets) socket.destroy();
  };
}

/** Returns one of Fastify's default schema compilers, which is loaded when a route first has a schema. */
function loadedOnUse(name: string): (...options: unknown[]) => never {
  type Factory = () => (...options: unknown[]) => never;
  return (...options) => (createRequire(__filename)(name) as Factory)()(...options);
}
