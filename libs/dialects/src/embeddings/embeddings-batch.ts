import {
  ByteList,
  andThen,
  estimateTokens,
  estimatedUsage,
  malformedResponse,
  unsupportedByTarget,
  type Usage,
} from '@sluice/core';
import { toResponseError } from '../response-fields';
import type { SplitPlan } from '../client-request';
import type { ApiRoute, Destination } from '../destination';
import { Input } from '../json/json-input';
import { JsonReader } from '../json/json-reader';
import { objectOf, type JsonObject } from '../json/json-value';
import { build } from '../json/raw-json';
import { Dropped } from '../neutral/dropped';
import { embeddingApi, readOptions, type EmbeddingApi } from './embedding-apis';
import { takeVector, vectorBytes, type Encoding, type VectorShape, type Vectors, type VectorsJob } from './vector';
import { writeVectors } from './vector-shapes';

/** OpenAI's limit, which also bounds the number of provider requests that one client request can cause. */
export const MAX_INPUTS = 2048;

/** An embeddings request, split into as many requests as its provider's limits require. */
export interface EmbeddingsParts {
  readonly bodies: readonly ByteList[];
  /** For each body, the index of its first input, the number of its inputs and their size in bytes. */
  readonly groups: readonly { readonly start: number; readonly count: number; readonly bytes: number }[];
  readonly encoding: Encoding;
  /** Present if the client reads Google's format. */
  readonly shape?: VectorShape;
  readonly dropped: string | undefined;
}

export function splitEmbeddings(body: JsonObject, encoding: Encoding, destination: Destination): EmbeddingsParts {
  const api = apiOf(destination);
  const texts = readTexts(body.input);
  const request = new Input(body);
  const options = readOptions(request, api);
  const dropped = new Dropped();
  dropped.addAll(request.others(new Set(['model', 'input', 'encoding_format', 'dimensions', api.purposeField ?? ''])));
  const groups: EmbeddingsParts['groups'][number][] = [];
  let start = 0;
  const bodies = split(texts, api).map((group) => {
    groups.push({ start, count: group.length, bytes: Buffer.byteLength(group.join('')) });
    start += group.length;
    return ByteList.of(Buffer.from(JSON.stringify(api.write(group, options))));
  });
  return { bodies, groups, encoding, dropped: dropped.header };
}

/** Reads the response to one part, which must have `count` vectors. */
export function readVectors(body: ByteList, destination: Destination, count: number, encoding: Encoding): Vectors {
  try {
    return body.read((response) => {
      const reader = new JsonReader(response);
      const { vectors, tokens } = apiOf(destination).read(objectOf(build(reader, takeVector)));
      reader.close();
      if (vectors.length !== count) throw malformedResponse(`has ${vectors.length} embeddings for ${count} inputs`);
      return { vectors: vectors.map((vector) => ByteList.of(vectorBytes(response, vector, encoding))), tokens };
    });
  } catch (error) {
    throw toResponseError(error, body);
  }
}

/** An embeddings request for a provider of another dialect. The responses to its parts are joined into one. */
export class EmbeddingsBatch implements SplitPlan {
  readonly route: ApiRoute;
  readonly rewritten = true;
  readonly dropped: string | undefined;
  readonly bodies: readonly ByteList[];
  private readonly vectors: Buffer[] = [];

  constructor(
    readonly parts: EmbeddingsParts,
    private readonly destination: Destination,
  ) {
    this.route = apiOf(destination).route;
    this.dropped = parts.dropped;
    this.bodies = parts.bodies;
  }

  readPart(index: number, body: ByteList, runJob: VectorsJob): Usage | Promise<Usage> {
    const { start = 0, count = 0, bytes = 0 } = this.parts.groups[index] ?? {};
    const keep = ({ vectors, tokens }: Vectors): Usage => {
      for (const [i, vector] of vectors.entries()) this.vectors[start + i] = vector.join();
      return { ...estimatedUsage(tokens || estimateTokens(bytes), 0), estimated: tokens === 0 };
    };
    return andThen(runJob('readVectors', body, this.destination, count, this.parts.encoding), keep);
  }

  join({ input }: Usage): ByteList {
    if (this.parts.shape !== undefined) return writeVectors(this.vectors, this.parts.shape, input);
    const response = new ByteList();
    for (const [i, vector] of this.vectors.entries()) {
      response.push(
        Buffer.from(`${i === 0 ? '{"object":"list","data":[' : '},'}{"object":"embedding","index":${i},"embedding":`),
      );
      response.push(vector);
    }
    const model = JSON.stringify(this.destination.model);
    response.push(Buffer.from(`}],"model":${model},"usage":{"prompt_tokens":${input},"total_tokens":${input}}}`));
    return response;
  }
}

function apiOf(destination: Destination): EmbeddingApi {
  const api = embeddingApi(destination);
  if (api === undefined) throw unsupportedByTarget('embeddings');
  return api;
}

function readTexts(input: unknown): string[] {
  const texts: unknown[] = Array.isArray(input) ? input : [input];
  if (!texts.every((text) => typeof text === 'string')) {
    throw unsupportedByTarget(
      "an input that is not text. Input as tokens means something only to OpenAI's models",
      'input',
    );
  }
  if (texts.length > MAX_INPUTS) throw unsupportedByTarget(`more than ${MAX_INPUTS} inputs`, 'input');
  return texts;
}

function split(texts: readonly string[], { maxInputs, maxLength }: EmbeddingApi): string[][] {
  const groups: string[][] = [];
  let length = 0;
  for (const text of texts) {
    const last = groups.at(-1);
    const fits = last !== undefined && last.length < maxInputs && length + text.length <= maxLength;
    if (fits) last.push(text);
    else groups.push([text]);
    length = fits ? length + text.length : text.length;
  }
  return groups;
}
