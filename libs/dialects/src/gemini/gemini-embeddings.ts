import { ByteList, invalidRequest, unsupportedByTarget } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, ClientRequest, Plan } from '../client-request';
import type { Destination } from '../destination';
import { embeddingApi } from '../embeddings/embedding-apis';
import { EmbeddingsBatch, MAX_INPUTS, splitEmbeddings, type EmbeddingsParts } from '../embeddings/embeddings-batch';
import { planVoyageEmbeddings } from '../embeddings/voyage-embeddings';
import type { VectorShape } from '../embeddings/vector';
import { Input } from '../json/json-input';
import { itemsIn, type TreeObject } from '../json/json-tree';
import type { JsonObject } from '../json/json-value';
import { RawJson, writeJson } from '../json/raw-json';
import { googleModelName } from '../model-name';
import { Dropped } from '../neutral/dropped';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { mediaPositions } from '../text/inline-media';
import { normalizeRequest } from './normalize-request';

const SCHEMA: RequestSchema = {
  guarded: new Set(['model', 'requests']),
  media: mediaPositions(['requests.*.content.parts.*']),
};
const KNOWN = new Set(['model', 'content', 'taskType', 'outputDimensionality', 'embedContentConfig']);

/** Marks a single request, whose response has another shape than a batch's and so must not share its cache entry. */
const SINGLE = 'isSingleRequest';

/** A single request is read as a batch of one. */
export function normalizeEmbed(body: TreeObject): TreeObject {
  return normalizeBatchEmbed(new Map([['requests', [body]]])).set(SINGLE, RawJson.of(true));
}

/** Removes each request's own model, since only the URL's model is authorized. */
export function normalizeBatchEmbed(body: TreeObject): TreeObject {
  const batch = normalizeRequest(body);
  batch.delete(SINGLE);
  const requests = itemsIn(batch, 'requests');
  if (requests.length === 0 || requests.length > MAX_INPUTS)
    throw invalidRequest('invalid_value', `"requests" must have from 1 to ${MAX_INPUTS} items.`, 'requests');
  for (const request of requests) {
    if (!(request instanceof Map && request.has('content')))
      throw invalidRequest('missing_field', 'The field "content" is required.', 'content');
    request.delete('model');
  }
  return batch;
}

export function scanEmbedRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body) => new EmbedRequest(body, 'embedding'));
}

export function scanBatchEmbedRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body) => new EmbedRequest(body, 'embeddings'));
}

class EmbedRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream = false;
  readonly outputCap = 0;
  readonly endUser = undefined;

  constructor(
    readonly body: RequestBody,
    private readonly shape: VectorShape,
  ) {
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
  }

  plan(destination: Destination, context: AttemptContext): Plan {
    const { shape, estimatedInputTokens } = this;
    if (destination.platform === 'gemini') return new EmbeddingsBatch(this.passThrough(destination), destination);
    const dropped = new Dropped();
    const request = toOpenai(new Input(this.body.parse()), destination, dropped);
    if (destination.platform !== 'openai')
      return new EmbeddingsBatch(
        { ...splitEmbeddings(request, 'float', destination), shape, dropped: dropped.header },
        destination,
      );
    const inner = { type: 'embeddings', count: request.input.length, encoding: 'float', estimatedInputTokens } as const;
    const reader = readerFor({ type: 'reshaped-embeddings', inner, shape }, context);
    const body = ByteList.of(Buffer.from(JSON.stringify(request)));
    const plan =
      destination.quirks.retrievalFormat === 'voyage'
        ? RequestBody.scan(body, SCHEMA, (scanned) => planVoyageEmbeddings(scanned, destination.model, 'float', reader))
        : { route: 'embeddings' as const, body, ...reader };
    return { ...plan, rewritten: true, dropped: dropped.header };
  }

  private passThrough({ model }: Destination): EmbeddingsParts {
    const tree = this.body.tree();
    tree.delete('model');
    tree.delete(SINGLE);
    const requests = itemsIn(tree, 'requests') as TreeObject[];
    for (const request of requests) request.set('model', RawJson.of(googleModelName(model)));
    // The size serves only to estimate the tokens, at four bytes each, if Google reports none.
    const groups = [{ start: 0, count: requests.length, bytes: 4 * this.estimatedInputTokens }];
    const bodies = [ByteList.of(Buffer.from(writeJson(tree)))];
    return { bodies, groups, encoding: 'float', dropped: undefined, shape: this.shape };
  }
}

/** Returns the batch as one OpenAI request. Its texts must share their settings. */
function toOpenai(batch: Input, destination: Destination, dropped: Dropped): JsonObject & { input: string[] } {
  dropped.addAll(batch.others(new Set(['model', 'requests', SINGLE])));
  const settings = new Map<string, { dimensions: number | undefined; task: string | undefined }>();
  const input = batch.list('requests').map((request) => {
    const config = request.object('embedContentConfig');
    dropped.addAll([...request.others(KNOWN), ...(config?.others(KNOWN) ?? [])]);
    const dimensions = config?.count('outputDimensionality') ?? request.count('outputDimensionality');
    const task = config?.string('taskType') ?? request.string('taskType');
    settings.set(`${dimensions} ${task}`, { dimensions, task });
    const parts = request.requiredObject('content').list('parts');
    if (parts.some((part) => !part.has('text'))) throw unsupportedByTarget('an input that is not text', 'content');
    return parts.map((part) => part.requiredString('text')).join('\n');
  });
  if (settings.size > 1) throw unsupportedByTarget('a batch whose requests have different settings', 'requests');
  const [{ dimensions, task } = { dimensions: undefined, task: undefined }] = settings.values();
  const takesTask = embeddingApi(destination)?.purposeField === 'task_type';
  if (task !== undefined && !takesTask) dropped.add('taskType');
  return { model: destination.model, input, dimensions, task_type: takesTask ? task : undefined };
}
