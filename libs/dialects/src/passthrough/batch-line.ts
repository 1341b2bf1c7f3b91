import { ByteList, invalidRequest, type Endpoint, type Usage } from '@sluice/core';
import { readChatUsage } from '../chat/chat-usage';
import type { ClientDialect } from '../client-dialect';
import { CLIENT_DIALECTS } from '../client-dialects';
import type { ClientRequest } from '../client-request';
import { scanEmbeddingsRequest } from '../embeddings/embeddings-request';
import { JsonFields, type Field } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { objectOf, parseObject, type JsonObject } from '../json/json-value';
import { seek } from '../request-body';
import { readResponsesExtras, readResponsesUsage } from '../responses/responses-usage';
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

/** A request in a batch input file. The constructor throws if the line is not a valid request. */
export class BatchLine {
  readonly endpoint: Endpoint;
  readonly body: Buffer;
  private readonly bodyField: Field;
  private readonly scanBody: (body: ByteList) => ClientRequest;

  constructor(private readonly bytes: Buffer) {
    const reader = new JsonReader(bytes);
    const fields = JsonFields.ofRequest(reader, GUARDED);
    const found = BATCHABLE.get(seek(reader, fields.required('url', 'string')).readString().replace(/^\/v1/, ''));
    if (found === undefined)
      throw invalidRequest(
        'invalid_value',
        `"url" must be one of ${[...BATCHABLE.keys()].map((path) => `/v1${path}`).join(', ')}.`,
      );
    [this.endpoint, this.scanBody] = found;
    this.bodyField = fields.required('body', 'object');
    this.body = bytes.subarray(this.bodyField.valueStart, this.bodyField.end);
  }

  scan(): ClientRequest {
    return this.scanBody(ByteList.of(this.body));
  }

  withBody(body: readonly Buffer[]): Buffer {
    return Buffer.concat([
      this.bytes.subarray(0, this.bodyField.valueStart),
      ...body,
      this.bytes.subarray(this.bodyField.end),
    ]);
  }

  /** Returns the line with another model. `scan` must have validated the line first. */
  withModel(model: string): Buffer {
    const { body } = this;
    const { valueStart, end } = new JsonFields(new JsonReader(body)).required('model', 'string');
    return this.withBody([body.subarray(0, valueStart), Buffer.from(JSON.stringify(model)), body.subarray(end)]);
  }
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
