import type { Server as HttpsServer } from 'node:https';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { ConfigStore, Snapshot } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { refuseConnection, refuseRequest } from '@sluice/inference';
import { RATE_LIMIT_HEADERS } from '@sluice/limits';
import type { FastifyError, FastifyReply } from 'fastify';
import { closeHandshakesToo, followRenewals } from './https-server';

const MAX_PART_LENGTH = 300;

/** Browsers hide every other header from a page's scripts. */
const EXPOSED_HEADERS = [
  ...RATE_LIMIT_HEADERS,
  'age',
  'request-id',
  'retry-after',
  'x-request-id',
  'x-should-retry',
  'x-sluice-attempts',
  'x-sluice-cache',
  'x-sluice-cache-similarity',
  'x-sluice-cost-usd',
  'x-sluice-dropped',
  'x-sluice-token-cap',
  'x-sluice-guardrails',
  'x-sluice-model',
  'x-sluice-provider',
  'x-sluice-provider-request-id',
  'x-sluice-token-count',
];

export function createAdapter({ tls, settings }: Snapshot): FastifyAdapter {
  const http = { connectionsCheckingInterval: 1000 };
  const https = tls && { ...http, cert: tls.cert, key: tls.key.reveal(), handshakeTimeout: settings.receiveTimeout };
  return new FastifyAdapter({
    skipMiddie: true,
    // No route has a schema, and Fastify would otherwise load its compilers at every start.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    ...(https ? { https } : { http }),
    // A base URL that ends in a slash is a common slip.
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: MAX_PART_LENGTH },
    // By the time that Fastify is closed, `Shutdown` has ended every request.
    forceCloseConnections: true,
    clientErrorHandler: refuseConnection,
    frameworkErrors: ({ code }: FastifyError, _request: unknown, reply: FastifyReply) => {
      const fault =
        code === 'FST_ERR_MAX_PARAM_LENGTH'
          ? `has a part that is over the limit of ${MAX_PART_LENGTH} characters`
          : 'is not correctly percent-encoded';
      refuseRequest(reply, invalidRequest('invalid_url', `The URL ${fault}.`));
    },
  });
}

export function configureServer(app: NestFastifyApplication, config: ConfigStore): void {
  const server = app.getHttpServer();
  config.snapshots.subscribe(({ settings }) => {
    server.keepAliveTimeout = settings.keepAliveTimeout;
    server.headersTimeout = settings.receiveTimeout;
    // Headers and body each have the receive timeout. The pipeline enforces the second itself, so this is for other routes.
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
      exposedHeaders: EXPOSED_HEADERS,
      maxAge: 7200,
    });
  }
}

function noSchemas(): never {
  throw new Error("Routes are checked by class-validator, and not by Fastify's schemas.");
}
