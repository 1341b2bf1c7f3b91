import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { header } from '@sluice/core';
import { Capacity } from '@sluice/limits';
import type { FastifyInstance } from 'fastify';
import { Operations } from './operations';
import { Pipeline } from './pipeline';
import type { Operation } from './work';

/** Hands inference requests to the pipeline as raw Node objects, before Fastify would read their bodies. */
@Injectable()
export class InferenceRoutes implements OnModuleInit {
  /** The POST routes that have no parameter. */
  private readonly plain: ReadonlyMap<string, Operation>;

  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly pipeline: Pipeline,
    private readonly operations: Operations,
    private readonly capacity: Capacity,
  ) {
    const plain = operations.all.filter(({ method, url }) => method === 'POST' && !url.includes(':'));
    this.plain = new Map(plain.map(({ url, operation }) => [url, operation]));
  }

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    for (const { method, url, operation } of this.operations.all) {
      fastify.route<{ Params: { id?: string } }>({
        method,
        url,
        exposeHeadRoute: false,
        onRequest: (request, reply) => {
          reply.hijack();
          void this.pipeline.serve(operation, request.raw, reply.raw, request.params.id ?? '');
        },
        handler: () => undefined,
      });
    }
    this.takeShortcut(fastify);
    fastify.server.on('connection', () => this.capacity.backlog.connected());
    // Node would invite the body at once. The pipeline does so only when it has accepted the headers.
    fastify.server.on('checkContinue', (request: IncomingMessage, response: ServerResponse) => {
      if (this.plainAt(request.url) === undefined) {
        response.writeContinue();
        delete request.headers.expect;
      }
      fastify.server.emit('request', request, response);
    });
  }

  /**
   * Fastify's router and the hooks that Nest adds to every route have nothing to do for a plain
   * inference request, and are skipped. One with an `origin` (CORS) or an untidy path takes the long way.
   */
  private takeShortcut(fastify: FastifyInstance): void {
    fastify.server.removeAllListeners('request').on('request', (request: IncomingMessage, response: ServerResponse) => {
      const operation = request.method === 'POST' ? this.plainAt(request.url) : undefined;
      if (operation === undefined || header(request.headers, 'origin') !== undefined)
        fastify.routing(request, response);
      else void this.pipeline.serve(operation, request, response, '');
    });
  }

  private plainAt(url = ''): Operation | undefined {
    return this.plain.get(url) ?? this.plain.get(url.split('?', 1)[0] as string);
  }
}
