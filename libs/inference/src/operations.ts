import { Injectable } from '@nestjs/common';
import type { Endpoint } from '@sluice/core';
import {
  PASSAGES,
  scanChatRequest,
  scanCountRequest,
  scanEmbeddingsRequest,
  scanMessagesRequest,
  scanResponsesRequest,
  type ClientDialect,
  type Passage,
} from '@sluice/dialects';
import { Intake } from './intake';
import { Batches } from './objects/batches';
import { Files } from './objects/files';
import { StoredResponses } from './objects/stored-responses';
import { RawCalls } from './raw-calls';
import type { Operation, Scan } from './work';

type Open = NonNullable<Operation['open']>;

export interface Served {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly url: string;
  readonly operation: Operation;
}

/** Every route that the pipeline serves. */
@Injectable()
export class Operations {
  readonly all: readonly Served[];
  private readonly methods = new Map<string, string[]>();

  constructor(intake: Intake, files: Files, batches: Batches, responses: StoredResponses, raw: RawCalls) {
    const json = (endpoint: Endpoint, passage: Passage): Served[] =>
      opened('POST', passage.path, endpoint, (exchange) => intake.json(exchange, passage));
    const form = (endpoint: Endpoint, passage: Passage): Served[] =>
      opened('POST', passage.path, endpoint, (exchange) => intake.form(exchange, passage));
    const anyRaw: Operation = {
      endpoint: 'raw',
      dialect: 'chat',
      path: '/raw/:id/*',
      open: (exchange, id) => raw.open(exchange, id),
    };
    this.all = [
      scanned('/chat/completions', 'chat', 'chat', scanChatRequest),
      scanned('/embeddings', 'embeddings', 'chat', scanEmbeddingsRequest),
      scanned('/responses', 'responses', 'responses', scanResponsesRequest),
      scanned('/messages', 'messages', 'messages', scanMessagesRequest),
      scanned('/messages/count_tokens', 'count_tokens', 'messages', scanCountRequest),
      json('completions', PASSAGES.completions),
      json('moderations', PASSAGES.moderations),
      json('rerank', PASSAGES.rerank),
      json('images', PASSAGES.generations),
      form('images', PASSAGES.edits),
      form('images', PASSAGES.variations),
      json('speech', PASSAGES.speech),
      form('transcriptions', PASSAGES.transcriptions),
      form('transcriptions', PASSAGES.translations),
      opened('POST', '/files', 'files', (exchange) => files.create(exchange)),
      opened('GET', '/files', 'files', (exchange) => files.list(exchange)),
      opened('GET', '/files/:id', 'files', (exchange, id) => files.retrieve(exchange, id)),
      opened('GET', '/files/:id/content', 'files', (exchange, id) => files.content(exchange, id)),
      opened('DELETE', '/files/:id', 'files', (exchange, id) => files.delete(exchange, id)),
      opened('POST', '/batches', 'batches', (exchange) => batches.create(exchange)),
      opened('GET', '/batches', 'batches', (exchange) => batches.list(exchange)),
      opened('GET', '/batches/:id', 'batches', (exchange, id) => batches.call(exchange, id, 'GET', '')),
      opened('POST', '/batches/:id/cancel', 'batches', (exchange, id) => batches.call(exchange, id, 'POST', '/cancel')),
      opened('GET', '/responses/:id', 'stored_responses', (exchange, id) => responses.call(exchange, id, 'GET', '')),
      opened('GET', '/responses/:id/input_items', 'stored_responses', (exchange, id) =>
        responses.call(exchange, id, 'GET', '/input_items'),
      ),
      opened('POST', '/responses/:id/cancel', 'stored_responses', (exchange, id) =>
        responses.call(exchange, id, 'POST', '/cancel'),
      ),
      opened('DELETE', '/responses/:id', 'stored_responses', (exchange, id) =>
        responses.call(exchange, id, 'DELETE', ''),
      ),
      (['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const).map((method) => ({
        method,
        url: anyRaw.path,
        operation: anyRaw,
      })),
    ].flat();
    for (const { url, method } of this.all) this.methods.set(url, [...(this.methods.get(url) ?? []), method]);
  }

  /** Those that are served at a path as the router spells it. */
  methodsAt(url: string): readonly string[] | undefined {
    return this.methods.get(url);
  }
}

function scanned(path: string, endpoint: Endpoint, dialect: ClientDialect, scan: Scan): Served[] {
  return withAndWithoutVersion('POST', path, { endpoint, dialect, path: `/v1${path}`, scan });
}

function opened(method: Served['method'], path: string, endpoint: Endpoint, open: Open): Served[] {
  return withAndWithoutVersion(method, path, { endpoint, dialect: 'chat', path: `/v1${path}`, open });
}

function withAndWithoutVersion(method: Served['method'], path: string, operation: Operation): Served[] {
  return [operation.path, path].map((url) => ({ method, url, operation }));
}
