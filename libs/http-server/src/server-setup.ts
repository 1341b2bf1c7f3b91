import { createRequire } from 'node:module';
import type { Server as HttpsServer } from 'node:https';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyReply } from 'fastify';
import type { ConfigStore, Snapshot } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { refuseConnection } from './connection-errors';
import { refuseRequest } from './error-responses';
import { closeHandshakesToo, followRenewals } from './tls';

const MAX_PART_LENGTH = 300;

/** Creates the Fastify server that Nest runs on. */
export function createAdapter({ tls, settings }: Snapshot): FastifyAdapter {
  const http = { connectionsCheckingInterval: 1000 };
  const https = tls && { ...http, cert: tls.cert, key: tls.key.reveal(), handshakeTimeout: settings.receiveTimeout };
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

/** Applies timeouts, TLS renewal and CORS. Browsers let a page's scripts read only the `exposedHeaders`. */
export function configureServer(app: NestFastifyApplication, config: ConfigStore, exposedHeaders: string[]): void {
  const server = app.getHttpServer();
  config.snapshots.subscribe(({ settings }) => {
    server.keepAliveTimeout = settings.keepAliveTimeout;
    server.headersTimeout = settings.receiveTimeout;
    // Headers and body each get the receive timeout. A call enforces the body's itself, so this is for controllers.
    server.requestTimeout = 2 * settings.receiveTimeout + 10_000;
  });
  if (config.current.tls !== undefined) {
    followRenewals(server as HttpsServer, config);
    closeHandshakesToo(server as HttpsServer);
  }

  const origins = config.current.settings.corsOrigins.map((origin) => origin.toLowerCase().replace(/\/$/, ''));
  if (origins.length > 0) {
    app.enableCors({
      origin: origins.includes('*') ? '*' : origins,
      methods: 'GET,HEAD,POST,PUT,PATCH,DELETE',
      exposedHeaders,
      maxAge: 7200,
    });
  }
}

/** Returns one of Fastify's default schema compilers, which is loaded when a route first has a schema. */
function loadedOnUse(name: string): (...options: unknown[]) => never {
  type Factory = () => (...options: unknown[]) => never;
  return (...options) => (createRequire(__filename)(name) as Factory)()(...options);
}
