import { ByteList, invalidRequest, type Endpoint, type Usage } from '@sluice/core';
import { readChatUsage } from '../chat/chat-usage';
import type { ClientDialect } from '../client-dialect';
import { CLIENT_DIALECTS } from '../client-dialects';
import type { ClientRequest } from '../client-request';
import { scanEmbeddingsRequest } from '../embeddings/embeddings-request';
import { JsonFields, seek } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { objectOf, parseJson, parseObject, type JsonObject } from '../json/json-value';
import type { RequestBody } from '../request-body';
import { readResponsesExtras, readResponsesUsage } from '../responses/responses-usage';
import { findReferences } from '../text/find-references';
import { withExtras } from '../usage-fields';
import { PASSTHROUGH_ENDPOINTS } from './passthrough-endpoints';
import { scanPassthrough } from './passthrough-request';

const GUARDED = new Set(['custom_id', 'method', 'url', 'body']);

type Batchable = [Endpoint, ClientDialect['scanRequest']];

const BATCHABLE = new Map<string, Batchable>([
  ...Object.values(CLIENT_DIALECTS).flatMap(({ batchPath, endpoints, scanRequest }): [string, Batchable][] =>
    batchPath === undefined ? [] : [[batchPath, [endpoints[0], scanRequest]]],
  ),
  ['/embeddings', ['embeddings', scanEmbeddingsRequest]],
  ['/completions', ['completions', (body) => scanPassthrough(PASSTHROUGH_ENDPOINTS.completions, body)]],
  ['/moderations', ['moderations', (body) => scanPassthrough(PASSTHROUGH_ENDPOINTS.moderations, body)]],
]);

/** A request in a batch input file. The offsets count from the start of its line. */
export interface BatchLine {
  readonly endpoint: Endpoint;
  readonly body: { readonly start: number; readonly end: number };
  /** The location of the model's name, including its quotes. */
  readonly model: { readonly start: number; readonly end: number };
  readonly request: Pick<
    ClientRequest,
    'model' | 'stream' | 'isJob' | 'otherModels' | 'estimatedInputTokens' | 'outputCap' | 'choices'
  >;
  /** The ids of the files and responses that the request refers to. */
  readonly references: readonly string[];
}

/** Throws if the line is not a valid request. */
export function readBatchLine(line: Buffer): BatchLine {
  const reader = new JsonReader(line);
  const fields = JsonFields.ofRequest(reader, GUARDED);
  const found = BATCHABLE.get(seek(reader, fields.required('url', 'string')).readString().replace(/^\/v1/, ''));
  if (found === undefined)
    throw invalidRequest(
      'invalid_value',
      `"url" must be one of ${[...BATCHABLE.keys()].map((path) => `/v1${path}`).join(', ')}.`,
    );
  const [endpoint, scan] = found;
  const { valueStart: start, end } = fields.required('body', 'object');
  const body = line.subarray(start, end);
  const request = scan(ByteList.of(body));
  const { model, stream, isJob, otherModels, estimatedInputTokens, outputCap, choices } = request;
  const name = (request.body as RequestBody).fields.required('model', 'string');
  return {
    endpoint,
    body: { start, end },
    model: { start: start + name.valueStart, end: start + name.end },
    request: { model, stream, isJob, otherModels, estimatedInputTokens, outputCap, choices },
    references: request.mayReferToObjects ? findReferences(body) : [],
  };
}

/** Returns the ids in one line of a batch's results, or `undefined` if the line is not JSON. */
export function readResultIds(line: Buffer): { id: unknown; custom_id: unknown } | undefined {
  const result = parseJson(line.toString());
  return result ? { id: objectOf(result).id, custom_id: objectOf(result).custom_id } : undefined;
}

/**
 * Returns the usage in a batch object, or in a response from any endpoint that can be batched. If none is reported,
 * returns `estimate` with the service tier and the hosted tool calls that the response shows.
 */
export function readAnyUsage(response: JsonObject, estimate?: Usage): Usage | undefined {
  const reported = readChatUsage(response) ?? readResponsesUsage(response);
  return reported ?? (estimate && withExtras(estimate, readResponsesExtras(response)));
}

/** Returns the billed usage of one line in a batch's results, or `undefined` if that request failed. */
export function readResultUsage(line: Buffer, estimate: Usage): Usage | undefined {
  const { status_code: status = 200, body } = objectOf(parseObject(line.toString())?.response);
  return body === undefined || status !== 200 ? undefined : readAnyUsage(objectOf(body), estimate);
}
