import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { GatewayError, header } from '@sluice/core';
import { refuseRequest } from '@sluice/http-server';

const FOLDER = join(__dirname, '../../../../apps/console');
const NONCE_PLACE = '%NONCE%';
/** One name, so that no path can lead out of the folder. */
const ASSET_NAME = /^\w[\w.-]{0,200}$/;

const TYPES = new Map([
  ['.js', 'text/javascript; charset=utf-8'],
  ['.css', 'text/css; charset=utf-8'],
  ['.svg', 'image/svg+xml'],
  ['.woff2', 'font/woff2'],
]);

/** Serves the built console. It reads a file when it is asked for, and keeps none. */
@Injectable()
export class Pages implements OnModuleInit {
  constructor(private readonly adapterHost: HttpAdapterHost) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    fastify.get('/console', sendPage);
    fastify.get('/console/*', sendPage);
    fastify.get<{ Params: { '*': string } }>('/console/assets/*', sendAsset);
  }
}

/** Every path gets the one page, which finds its view from the URL. */
async function sendPage(_request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const page = await read('index.html');
  if (page === undefined) return refuse(reply, 'This copy of Sluice has no console. `npm run build` makes it.');
  const nonce = randomBytes(16).toString('base64');
  await reply
    .headers({
      'content-type': 'text/html; charset=utf-8',
      'cache-control': 'no-store',
      'content-security-policy': policy(nonce),
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    })
    .send(page.toString().replace(NONCE_PLACE, nonce));
}

/** The name of each holds a hash of its content. The build leaves a compressed copy beside those that are text. */
async function sendAsset(request: FastifyRequest<{ Params: { '*': string } }>, reply: FastifyReply): Promise<void> {
  const name = request.params['*'];
  const type = ASSET_NAME.test(name) ? TYPES.get(extname(name)) : undefined;
  const takesGzip = /\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i.test(header(request.headers, 'accept-encoding') ?? '');
  const packed = type !== undefined && takesGzip ? await read(`assets/${name}.gz`) : undefined;
  const content = packed ?? (type === undefined ? undefined : await read(`assets/${name}`));
  if (content === undefined) return refuse(reply, 'The console has no such file. Reload the page.');
  await reply
    .headers({
      'content-type': type,
      'cache-control': 'public, max-age=31536000, immutable',
      'x-content-type-options': 'nosniff',
      vary: 'accept-encoding',
      ...(packed && { 'content-encoding': 'gzip' }),
    })
    .send(content);
}

/** The nonce is for the style elements that the component library makes. No script can use it. */
function policy(nonce: string): string {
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

function read(path: string): Promise<Buffer | undefined> {
  return readFile(join(FOLDER, path)).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error),
  );
}

function refuse(reply: FastifyReply, message: string): void {
  reply.header('cache-control', 'no-store');
  refuseRequest(reply, new GatewayError({ kind: 'request', status: 404, code: 'file_not_found', message }));
}
