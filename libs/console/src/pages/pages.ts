import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { GatewayError } from '@sluice/core';
import { refuseRequest } from '@sluice/http-server';
import fastifyStatic from '@fastify/static';

const FOLDER = join(__dirname, '../../../../apps/console');
const NONCE_PLACEHOLDER = '%NONCE%';
/** Only plain file names are looked up, so that every other path gets a 404. */
const ASSET_NAME = /^\w[\w.-]{0,200}\.(?:js|css|svg|woff2)$/;

/** Serves the built console. Files are read from disk for each request, and none is kept in memory. */
@Injectable()
export class Pages implements OnApplicationBootstrap {
  constructor(private readonly adapterHost: HttpAdapterHost) {}

  /** Runs after Nest has set its error handler, so that the assets' plugin inherits that handler. */
  async onApplicationBootstrap(): Promise<void> {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    fastify.get('/console', sendPage);
    fastify.get('/console/*', sendPage);
    await fastify.register(serveAssets, { prefix: '/console/assets' });
  }
}

/** An asset's name holds a hash of its content, so browsers may cache it forever. The build writes the gzip copies. */
async function serveAssets(fastify: FastifyInstance): Promise<void> {
  await fastify.register(fastifyStatic, {
    root: join(FOLDER, 'assets'),
    serve: false,
    preCompressed: true,
    immutable: true,
    maxAge: '365d',
    etag: false,
    lastModified: false,
    acceptRanges: false,
    setHeaders: (reply) => void reply.header('x-content-type-options', 'nosniff'),
  });
  fastify.setNotFoundHandler((_request, reply) => notFound(reply, 'The console has no such file. Reload the page.'));
  // The plugin reports a failed `if-match` as an error, which the gateway's own handler would treat as a bug.
  fastify.setErrorHandler<FastifyError>((error, _request, reply) => {
    if (error.statusCode !== 412) throw error;
    return reply.code(412).send();
  });
  fastify.get<{ Params: { '*': string } }>('/*', ({ params: { '*': name } }, reply) =>
    ASSET_NAME.test(name) ? reply.sendFile(name) : reply.callNotFound(),
  );
}

/** Sends the console's single page, which picks its view from the URL. Each response gets a new CSP nonce. */
async function sendPage(_request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const page = await readFile(join(FOLDER, 'index.html'), 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (page === undefined) return notFound(reply, 'This copy of Sluice has no console. Build it with `npm run build`.');
  const nonce = randomBytes(16).toString('base64');
  await reply
    .headers({
      'content-type': 'text/html; charset=utf-8',
      'cache-control': 'no-store',
      'content-security-policy': contentSecurityPolicy(nonce),
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    })
    .send(page.replace(NONCE_PLACEHOLDER, nonce));
}

/** The nonce is for the style elements that the component library creates. No script can use it. */
function contentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

function notFound(reply: FastifyReply, message: string): void {
  reply.header('cache-control', 'no-store');
  refuseRequest(reply, new GatewayError({ kind: 'request', status: 404, code: 'file_not_found', message }));
}
