import {
  ByteList,
  estimateTokens,
  estimatedUsage,
  malformedResponse,
  unsupportedByTarget,
  type Usage,
} from '@sluice/core';
import { toResponseError } from '../response-fields';
import type { BatchPlan } from '../client-request';
import type { ApiRoute, Destination } from '../destination';
import { Input } from '../json/json-input';
import { JsonReader } from '../json/json-reader';
import { objectOf, type JsonObject } from '../json/json-value';
import { build } from '../json/raw-json';
import { Dropped } from '../neutral/dropped';
import { embeddingApi, readOptions, type EmbeddingApi } from './embedding-apis';
import { takeVector, vectorBytes, type Encoding } from './vector';

/** OpenAI's limit, which also bounds the number of provider requests that one client request can cause. */
const MAX_INPUTS = 2048;

/**
 * An embeddings request for a provider of another dialect, split into as many requests as that provider's limits
 * require.
 */
export class EmbeddingsBatch implements BatchPlan {
  readonly route: ApiRoute;
  readonly rewritten = true;
  readonly dropped: string | undefined;
  readonly bodies: readonly ByteList[];
  private readonly api: EmbeddingApi;
  private readonly groups: { readonly start: number; readonly count: number; readonly bytes: number }[] = [];
  private readonly vectors: Buffer[] = [];

  constructor(
    body: JsonObject,
    private readonly encoding: Encoding,
    private readonly destination: Destination,
  ) {
    const api = embeddingApi(destination);
    if (api === undefined) throw unsupportedByTarget('embeddings');
    const texts = readTexts(body.input);
    const request = new Input(body);
    const options = readOptions(request, api);
    const dropped = new Dropped();
    dropped.addAll(
      request.others(new Set(['model', 'input', 'encoding_format', 'dimensions', api.purposeField ?? ''])),
    );
    this.api = api;
    this.route = api.route;
    this.dropped = dropped.header;
    let start = 0;
    this.bodies = split(texts, api).map((group) => {
      this.groups.push({ start, count: group.length, bytes: Buffer.byteLength(group.join('')) });
      start += group.length;
      return ByteList.of(Buffer.from(JSON.stringify(api.write(group, options))));
    });
  }

  readPart(index: number, body: ByteList): Usage {
    const { start = 0, count = 0, bytes = 0 } = this.groups[index] ?? {};
    try {
      const tokens = body.read((response) => {
        const reader = new JsonReader(response);
        const { vectors, tokens: counted } = this.api.read(objectOf(build(reader, takeVector)));
        reader.close();
        if (vectors.length !== count) throw malformedResponse(`has ${vectors.length} embeddings for ${count} inputs`);
        for (const [i, vector] of vectors.entries())
          this.vectors[start + i] = vectorBytes(response, vector, this.encoding);
        return counted;
      });
      return { ...estimatedUsage(tokens || estimateTokens(bytes), 0), estimated: tokens === 0 };
    } catch (error) {
      throw toResponseError(error, body);
    }
  }

  join({ input }: Usage): ByteList {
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
