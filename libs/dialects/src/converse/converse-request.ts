import { invalidRequest, type ByteList } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, ClientRequest, Plan } from '../client-request';
import type { Destination } from '../destination';
import { Fitting } from '../fitting/fitting';
import { JsonFields, seek } from '../json/json-fields';
import { JsonPaths } from '../json/json-paths';
import type { JsonReader } from '../json/json-reader';
import { isCount, textOf } from '../json/json-value';
import { PATH_FIELDS } from '../path-api';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { isTrue } from '../request-fields';
import { translate } from '../translation/translate';
import { converseClient } from './converse-client';
import { fitConverse } from './fit-converse';

const MEDIA_TYPES = {
  image: 'image/png',
  document: 'application/pdf',
  video: 'video/mp4',
  audio: 'audio/wav',
} as const;

const SCHEMA: RequestSchema = {
  guarded: new Set([...PATH_FIELDS, 'messages', 'system']),
  media: JsonPaths.of(
    ['messages.*.content.*', 'messages.*.content.*.toolResult.content.*'].flatMap((block) =>
      Object.entries(MEDIA_TYPES).map(([kind, type]) => [`${block}.${kind}.source.bytes`, type] as const),
    ),
  ),
  hidesMedia: true,
};

/** A longer value is no valid setting, and is not parsed. */
const MAX_SETTING_SIZE = 256;

export function scanConverseRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new ConverseRequest(body, reader));
}

/** A request to Converse or ConverseStream. */
class ConverseRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  readonly outputCap: number | undefined;
  readonly endUser = undefined;
  readonly serviceTier: string | undefined;
  readonly lastIssuer: string | undefined;

  constructor(
    readonly body: RequestBody,
    reader: JsonReader,
  ) {
    body.fields.required('messages', 'array');
    body.fields.optional('system', 'array');
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
    this.lastIssuer = body.lastIssuer;
    this.stream = isTrue(reader, body.fields.find('stream'));
    const setting = (holder: string, name: string): unknown =>
      body.once(holder, () => {
        const object = body.fields.optional(holder, 'object');
        const field = object && new JsonFields(seek(reader, object)).find(name);
        if (field === undefined) return undefined;
        return field.end - field.valueStart > MAX_SETTING_SIZE ? NaN : seek(reader, field).readValue();
      });
    const cap = setting('inferenceConfig', 'maxTokens') ?? undefined;
    if (cap !== undefined && (!isCount(cap) || cap === 0)) {
      const path = 'inferenceConfig.maxTokens';
      throw invalidRequest('invalid_type', `"${path}" must be a whole number of at least 1.`, path);
    }
    this.outputCap = cap;
    const latency = setting('performanceConfig', 'latency') === 'optimized' ? 'latency_optimized' : '';
    this.serviceTier = [textOf(setting('serviceTier', 'type')), latency].filter(Boolean).join('+') || undefined;
  }

  plan(destination: Destination, context: AttemptContext): Plan | Promise<Plan> {
    const { body, stream, estimatedInputTokens } = this;
    if (!destination.dialects.includes('converse')) {
      const request = { codec: converseClient, body: body.parseConversation(), stream, estimatedInputTokens };
      return translate(request, destination, context);
    }
    const fitting = new Fitting(body);
    for (const name of PATH_FIELDS) fitting.set(name, undefined);
    fitConverse(fitting, destination, this.outputCap);
    const hidesTrace = destination.safety?.guardrailConfig !== undefined;
    return {
      route: 'converse',
      body: fitting.finish() as ByteList,
      rewritten: true,
      dropped: fitting.dropped.header,
      framing: 'aws',
      ...readerFor({ type: 'converse', stream, inputTokens: estimatedInputTokens, hidesTrace }, context),
    };
  }
}
