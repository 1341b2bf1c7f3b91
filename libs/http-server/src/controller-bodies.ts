import type { IncomingMessage } from 'node:http';
import type { ServerHttp2Stream } from 'node:http2';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { GatewayError, formatSize, invalidRequest } from '@sluice/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';

const MAX_BODY = 64 * 1024;
const TOO_LARGE = new GatewayError({
  kind: 'request',
  status: 413,
  code: 'request_too_large',
  message: `The request body is larger than the admin API's limit of ${formatSize(MAX_BODY)}.`,
});

/** Gives controllers their bodies as bytes, whatever the content type says, since `curl -d` names the wrong one. */
@Injectable()
export class ControllerBodies implements OnModuleInit {
  constructor(private readonly adapterHost: HttpAdapterHost) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', (_request: FastifyRequest, payload: IncomingMessage) => read(payload));
  }
}

/** Discards the bytes beyond the limit, so that the client sees the error and not a broken pipe. */
function read(payload: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let size = 0;
    payload.on('data', (piece: Buffer) => {
      if ((size += piece.length) <= MAX_BODY) pieces.push(piece);
      else if (size - piece.length <= MAX_BODY) reject(TOO_LARGE);
    });
    const cutShort = (): void => reject(invalidRequest('invalid_http', 'The request body was cut short.'));
    // When an HTTP/2 stream is closed, its body ends with no error, however little of it has come.
    const { stream } = payload as { stream?: ServerHttp2Stream };
    payload.on('end', () => (stream?.closed ? cutShort() : resolve(Buffer.concat(pieces))));
    payload.on('error', cutShort);
  });
}
