import { Injectable } from '@nestjs/common';
import { ENDPOINTS, type Endpoint } from '@sluice/core';
import {
  CLIENT_DIALECTS,
  PASSTHROUGH_ENDPOINTS,
  scanCompactRequest,
  scanCountRequest,
  scanEmbeddingsRequest,
  type PassthroughEndpoint,
} from '@sluice/dialects';
import type { HttpMethod } from '@sluice/http-server';
import type { EndpointRoute, RequestReading } from '../call/routed-request';
import { Conversations } from '../history/conversations';
import { CodecThread } from '../thread/codec-thread';
import { ModelPathRoutes } from './model-path-routes';
import { Batches } from './objects/batches';
import { Files } from './objects/files';
import { StoredResponses } from './objects/stored-responses';
import { RawCalls } from './raw-calls';
import { RequestResolver } from './request-resolver';

/** A method, a path without `/v1`, and how the route reads its request. */
type RouteRow = readonly [HttpMethod, string, RequestReading];

export const CHAT_ROUTE: EndpointRoute = {
  endpoint: 'chat',
  path: '/v1/chat/completions',
  scan: CLIENT_DIALECTS.chat.scanRequest,
};

/** The routes of every endpoint. The compiler requires an entry here for each key of `ENDPOINTS`. */
@Injectable()
export class EndpointRoutes {
  /** The routes of the dialects whose URLs name the model. */
  readonly byModelPath: readonly ModelPathRoutes[];
  private readonly byEndpoint: Readonly<Record<Endpoint, readonly RouteRow[]>>;

  constructor(
    resolver: RequestResolver,
    files: Files,
    batches: Batches,
    responses: StoredResponses,
    raw: RawCalls,
    conversations: Conversations,
    thread: CodecThread,
  ) {
    this.byModelPath = Object.values(CLIENT_DIALECTS).flatMap(({ name, pathApi }) =>
      pathApi === undefined ? [] : new ModelPathRoutes(name, pathApi, resolver, thread),
    );
    const json = (spec: PassthroughEndpoint): RouteRow => [
      'POST',
      spec.path,
      { resolve: (call) => resolver.json(call, spec) },
    ];
    const form = (spec: PassthroughEndpoint): RouteRow => [
      'POST',
      spec.path,
      { resolve: (call) => resolver.form(call, spec) },
    ];
    this.byEndpoint = {
      chat: [['POST', '/chat/completions', { scan: CLIENT_DIALECTS.chat.scanRequest }]],
      responses: [['POST', '/responses', { scan: CLIENT_DIALECTS.responses.scanRequest }]],
      messages: [['POST', '/messages', { scan: CLIENT_DIALECTS.messages.scanRequest }]],
      count_tokens: [['POST', '/messages/count_tokens', { scan: scanCountRequest }]],
      embeddings: [['POST', '/embeddings', { scan: scanEmbeddingsRequest }]],
      completions: [json(PASSTHROUGH_ENDPOINTS.completions)],
      moderations: [json(PASSTHROUGH_ENDPOINTS.moderations)],
      rerank: [json(PASSTHROUGH_ENDPOINTS.rerank)],
      images: [
        json(PASSTHROUGH_ENDPOINTS.generations),
        form(PASSTHROUGH_ENDPOINTS.edits),
        form(PASSTHROUGH_ENDPOINTS.variations),
      ],
      speech: [json(PASSTHROUGH_ENDPOINTS.speech)],
      transcriptions: [form(PASSTHROUGH_ENDPOINTS.transcriptions), form(PASSTHROUGH_ENDPOINTS.translations)],
      files: [
        ['POST', '/files', { resolve: (call) => files.create(call) }],
        ['GET', '/files', { resolve: (call) => files.list(call) }],
        ['GET', '/files/:id', { resolve: (call) => files.retrieve(call) }],
        ['GET', '/files/:id/content', { resolve: (call) => files.content(call) }],
        ['DELETE', '/files/:id', { resolve: (call) => files.delete(call) }],
      ],
      batches: [
        ['POST', '/batches', { resolve: (call) => batches.create(call) }],
        ['GET', '/batches', { resolve: (call) => batches.list(call) }],
        ['GET', '/batches/:id', { resolve: (call) => batches.forward(call, 'GET', '') }],
        ['POST', '/batches/:id/cancel', { resolve: (call) => batches.forward(call, 'POST', '/cancel') }],
      ],
      compact: [['POST', '/responses/compact', { scan: scanCompactRequest }]],
      stored_responses: [
        ['GET', '/responses/:id', { resolve: (call) => responses.forward(call, 'GET', '') }],
        ['GET', '/responses/:id/input_items', { resolve: (call) => responses.forward(call, 'GET', '/input_items') }],
        ['POST', '/responses/:id/cancel', { resolve: (call) => responses.forward(call, 'POST', '/cancel') }],
        ['DELETE', '/responses/:id', { resolve: (call) => responses.forward(call, 'DELETE', '') }],
      ],
      conversations: conversations.routes(),
      mcp: [],
      raw: (['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const).map((method) => [
        method,
        '/raw/:id/*',
        { resolve: (call) => raw.resolve(call) },
      ]),
      // `RealtimeRoutes` serves this endpoint over WebSockets.
      realtime: [],
      // The routes of these endpoints are in `byModelPath`.
      generate_content: [],
      count_content_tokens: [],
      embed_content: [],
      converse: [],
      // Records have these three endpoints, but the call runner serves none of them.
      job: [],
      models: [],
      other: [],
    };
  }

  /** Returns each method and URL that is served, with its route. */
  all(): { method: HttpMethod; url: string; route: EndpointRoute }[] {
    return (Object.keys(ENDPOINTS) as Endpoint[]).flatMap((endpoint) =>
      this.byEndpoint[endpoint].flatMap(([method, path, reading]) => {
        // Clients differ on whether their base URL ends in /v1. The raw route has no version.
        const urls = endpoint === 'raw' ? [path] : [`/v1${path}`, path];
        const route = { endpoint, path: urls[0] as string, ...reading };
        return urls.map((url) => ({ method, url, route }));
      }),
    );
  }
}
