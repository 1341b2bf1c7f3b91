import { invalidRequest, type ByteList } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, ClientRequest, Plan } from '../client-request';
import type { Destination } from '../destination';
import { missingField, seek, wrongType, type Field } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { openaiUser } from '../request-fields';
import type { ExpectedEmbeddings } from '../response-format';
import { mediaPositions } from '../text/inline-media';
import { EmbeddingsBatch, splitEmbeddings } from './embeddings-batch';
import type { Encoding } from './vector';
import { planVoyageEmbeddings } from './voyage-embeddings';

const SCHEMA: RequestSchema = {
  guarded: new Set(['model', 'input', 'encoding_format']),
  media: mediaPositions(['input.*.content.*', 'messages.*.content.*']),
};

export function scanEmbeddingsRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new EmbeddingsRequest(body, reader));
}

class EmbeddingsRequest implements ClientRequest, ExpectedEmbeddings {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream = false;
  readonly outputCap = 0;
  readonly endUser: string | undefined;
  readonly count: number;
  readonly encoding: Encoding;

  constructor(
    readonly body: RequestBody,
    reader: JsonReader,
  ) {
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
    this.endUser = openaiUser(body, reader);
    this.count = body.once('inputs', () => countInputs(reader, body.fields.find('input')));
    this.encoding = readEncoding(reader, body.fields.optional('encoding_format', 'string'));
  }

  plan(destination: Destination, context: AttemptContext): Plan {
    const { body, count, encoding, estimatedInputTokens } = this;
    if (destination.platform !== 'openai')
      return new EmbeddingsBatch(splitEmbeddings(body.parse(), encoding, destination), destination);
    const inner = { type: 'embeddings', count, encoding, estimatedInputTokens } as const;
    if (destination.quirks.retrievalFormat === 'voyage')
      return planVoyageEmbeddings(
        body,
        destination.model,
        encoding,
        readerFor({ type: 'voyage-embeddings', inner }, context),
      );
    const splice = body.splice(destination.model);
    if (encoding === 'base64' && !destination.quirks.base64Embeddings)
      splice.set(body.fields, 'encoding_format', '"float"');
    return {
      route: 'embeddings',
      body: splice.apply(),
      ...readerFor(inner, context),
    };
  }
}

function countInputs(reader: JsonReader, input: Field | undefined): number {
  if (input === undefined) throw missingField('input');
  if (input.type === 'string') return 1;
  if (input.type !== 'array') throw wrongType(input, 'a string or an array');
  if (!seek(reader, input).openArray()) throw invalidRequest('invalid_value', '"input" is an empty array.', 'input');
  // An array of numbers is a single tokenized text.
  if (reader.peek() === 'number') return 1;
  let count = 0;
  do {
    reader.skipValue();
    count++;
  } while (reader.nextItem());
  return count;
}

function readEncoding(reader: JsonReader, field: Field | undefined): Encoding {
  const encoding = field === undefined ? 'float' : seek(reader, field).readString();
  if (encoding === 'float' || encoding === 'base64') return encoding;
  throw invalidRequest('invalid_value', '"encoding_format" must be "float" or "base64".', 'encoding_format');
}
