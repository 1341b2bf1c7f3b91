import { ByteList, invalidRequest, malformedResponse, unsupportedByTarget, type StreamedBody } from '@sluice/core';
import type { StreamCodec } from '@sluice/streaming';
import type { RequestSchema } from '../body-survey';
import { ChatStreamObserver } from '../chat/chat-stream-observer';
import type { AttemptContext, CallPlan, ClientRequest, ExpectedUsage, Reading } from '../client-request';
import type { Destination } from '../destination';
import { seek } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { isCount, objectOf, type JsonObject } from '../json/json-value';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { openaiUser, otherModelsField, stringField, tokenCap } from '../request-fields';
import { mediaPositions } from '../text/inline-media';
import { PASSTHROUGH_ENDPOINTS, type CostFactors, type PassthroughEndpoint } from './passthrough-endpoints';
import { PassthroughObserver } from './passthrough-response';
import { planVoyageRerank } from './voyage-rerank';

const SCHEMA: RequestSchema = {
  guarded: new Set([
    'model',
    'input',
    'prompt',
    'stream',
    'stream_format',
    'stream_options',
    'n',
    'best_of',
    'max_tokens',
  ]),
  media: mediaPositions(['images.*', 'mask', 'input.*.content.*', 'messages.*.content.*']),
};

/** OpenAI's cap for a completion that sets none. */
const DEFAULT_MAX_TOKENS = 16;

/** No provider is known to generate more than this from one request, so an estimated bill never exceeds it. */
const MAX_GENERATED = { images: 10, characters: 50_000 };

/** A multipart request. The form's text fields are scanned as a JSON object of strings. */
export interface Form {
  /** The total size of the form's files, as far as it is known. */
  readonly size: number;
  /** Returns the form's body with these text fields, for one attempt. */
  encode(fields: ByteList): StreamedBody;
}

export function scanPassthrough(endpoint: PassthroughEndpoint, bytes: ByteList, form?: Form): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new PassthroughRequest(endpoint, body, reader, form));
}

class PassthroughRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  readonly outputCap: number | undefined;
  readonly defaultCap: number | undefined;
  readonly endUser: string | undefined;
  readonly expected: ExpectedUsage;
  readonly mayReferToObjects: boolean;
  private readonly factors: CostFactors;
  private readonly streamOptions: JsonObject;
  /** With `best_of`, more completions are billed than are returned. */
  readonly choices: number;
  private readonly returnedChoices: number;

  constructor(
    private readonly endpoint: PassthroughEndpoint,
    readonly body: RequestBody,
    reader: JsonReader,
    private readonly form: Form | undefined,
  ) {
    const small = (name: string): unknown => {
      const field = body.fields.find(name);
      if (field !== undefined && field.end - field.valueStart > 1024)
        throw invalidRequest('invalid_value', `"${name}" is too long.`, name);
      return field && seek(reader, field).readValue();
    };
    const isCompletion = endpoint === PASSTHROUGH_ENDPOINTS.completions;
    const prompts = isCompletion ? body.once('prompts', () => countPrompts(body, reader)) : 1;
    this.returnedChoices = readCount('n', small('n')) * prompts;
    const count = (this.choices = Math.max(this.returnedChoices, readCount('best_of', small('best_of')) * prompts));
    this.model = body.model;
    this.mayReferToObjects = body.namesFiles;
    this.endUser = openaiUser(body, reader);
    this.stream =
      /^true$/i.test(JSON.stringify(small('stream'))?.replaceAll('"', '')) || small('stream_format') === 'sse';
    this.streamOptions = objectOf(small('stream_options'));
    this.estimatedInputTokens = body.estimatedTokens;
    const cap = isCompletion ? tokenCap(body, reader, 'max_tokens') : 0;
    this.outputCap = cap && cap * count;
    this.defaultCap = isCompletion && body.fields.find('max_tokens') === undefined ? DEFAULT_MAX_TOKENS : undefined;
    const characters =
      endpoint === PASSTHROUGH_ENDPOINTS.speech ? (stringField(body, reader, 'input')?.length ?? 0) : 0;
    const requested = {
      inputTokens: body.estimatedTokens,
      count,
      outputCap: this.outputCap ?? count * DEFAULT_MAX_TOKENS,
      characters,
      uploadSize: form?.size ?? 0,
    };
    this.factors = { ...requested, count: Math.min(count, MAX_GENERATED.images) };
    const usageIfNoResponse = endpoint.estimateUsage({
      ...this.factors,
      inputTokens: Math.min(requested.inputTokens, MAX_GENERATED.characters),
      characters: Math.min(characters, MAX_GENERATED.characters),
    });
    this.expected = {
      usage: endpoint.estimateUsage(requested),
      times: 1,
      usageIfNoResponse: usageIfNoResponse.units && {
        ...usageIfNoResponse,
        units: { ...usageIfNoResponse.units, guessed: true },
      },
    };
  }

  get otherModels(): string | undefined {
    return otherModelsField(this.body);
  }

  plan({ platform, model, quirks }: Destination, context: AttemptContext): CallPlan {
    const { endpoint, form, body } = this;
    if (platform !== 'openai')
      throw unsupportedByTarget(`/v1${endpoint.path}, which only OpenAI and servers like it offer`);
    const inner = { type: 'passthrough', path: endpoint.path, factors: this.factors } as const;
    if (quirks.retrievalFormat === 'voyage') {
      if (endpoint !== PASSTHROUGH_ENDPOINTS.rerank)
        throw unsupportedByTarget(`/v1${endpoint.path}, because Voyage only embeds and reranks`);
      return planVoyageRerank(body.parse(), model, readerFor({ type: 'voyage-rerank', inner }, context));
    }
    const splice = body.splice(model);
    if (
      endpoint === PASSTHROUGH_ENDPOINTS.completions &&
      this.stream &&
      quirks.streamOptions &&
      this.streamOptions.include_usage !== true
    )
      splice.set(body.fields, 'stream_options', JSON.stringify({ ...this.streamOptions, include_usage: true }));
    const edited = splice.apply();
    return {
      route: 'other',
      http: { method: 'POST', path: endpoint.path, isPerModel: true, upload: form?.encode(edited) },
      body: edited,
      reading: (type) => this.reading(type, context),
      ...readerFor(inner, context),
    };
  }

  private reading(type: string, context: AttemptContext): Reading {
    const { endpoint } = this;
    if (type.startsWith('text/event-stream') || (this.stream && endpoint === PASSTHROUGH_ENDPOINTS.completions))
      return { as: 'events', codec: this.observer(context) };
    if (type.includes('json') || endpoint.nonJsonResponse === undefined) return { as: 'json' };
    if (type.startsWith('text/html') || (endpoint.nonJsonResponse === 'bytes' && type.startsWith('text/')))
      throw malformedResponse('is a web page or other text, where none was asked for');
    return { as: endpoint.nonJsonResponse, usage: this.expected.usage };
  }

  private observer(context: AttemptContext): StreamCodec {
    const { endpoint, factors, returnedChoices: choices } = this;
    if (endpoint !== PASSTHROUGH_ENDPOINTS.completions) return new PassthroughObserver(endpoint, factors, context);
    const wantsUsage = this.streamOptions.include_usage === true;
    return new ChatStreamObserver({ choices, wantsUsage, inputTokens: factors.inputTokens }, context);
  }
}

/** Reads a positive count, which a multipart form sends as a string. */
function readCount(name: string, given: unknown): number {
  const count = typeof given === 'string' && /^\d+$/.test(given) ? Number(given) : (given ?? 1);
  if (isCount(count) && count > 0) return count;
  throw invalidRequest('invalid_value', `"${name}" must be a whole number of at least 1.`, name);
}

/** Counts the prompts of a completion. An array of numbers is a single tokenized prompt. */
function countPrompts({ fields }: RequestBody, reader: JsonReader): number {
  const prompt = fields.find('prompt');
  let count = 0;
  if (prompt?.type !== 'array') return 1;
  for (let more = seek(reader, prompt).openArray(); more; more = reader.nextItem()) {
    if (reader.peek() !== 'number') count++;
    reader.skipValue();
  }
  return Math.max(count, 1);
}
