import { ByteList, andThen, invalidRequest, unsupportedByTarget } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, CallPlan, ClientRequest, ProviderState } from '../client-request';
import type { Destination } from '../destination';
import { Fitting } from '../fitting/fitting';
import { missingField, wrongType } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { writeJson } from '../json/raw-json';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { isTrue, openaiUser, otherModelsField, stringField, tokenCap } from '../request-fields';
import { mediaPositions } from '../text/inline-media';
import { translate } from '../translation/translate';
import { COMPACT_CALL, canCompact } from './compact-plan';
import { summaryRequest } from './compaction';
import { fitResponses } from './fit-responses';
import { withoutExpansion } from './history-body';
import { scanHistory, type HistoryFacts } from './history-facts';
import { scanReferences, type References } from './references';
import { expandReferences } from './remembered-items';
import { responsesClient } from './responses-client';

const SCHEMA: RequestSchema = {
  guarded: new Set([
    'model',
    'input',
    'stream',
    'background',
    'previous_response_id',
    'conversation',
    'max_output_tokens',
  ]),
  media: mediaPositions(
    ['input.*.content.*', 'input.*.output', 'input.*.output.*', 'prompt.variables.*'],
    ['input.*.result'],
  ),
};

const FORWARDED = /^(?:x-codex-(?:turn-state|turn-metadata|window-id|beta-features)|x-openai-subagent|openai-beta)$/;
const RELAYED = /^(?:x-codex-turn-state|openai-model|x-reasoning-included)$/;

export function scanResponsesRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new ResponsesRequest(body, reader));
}

export function scanCompactRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new CompactRequest(body, reader));
}

/** An OpenAI Responses request. */
class ResponsesRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  readonly outputCap: number | undefined;
  readonly endUser: string | undefined;
  readonly serviceTier: string | undefined;
  readonly conversationKey: string | undefined;
  readonly lastIssuer: string | undefined;
  readonly state: ProviderState | undefined;
  readonly isJob: boolean;
  readonly history: HistoryFacts;
  private readonly references: References;

  constructor(
    readonly body: RequestBody,
    reader: JsonReader,
  ) {
    const { fields } = body;
    const input = fields.find('input');
    if (input !== undefined && !['string', 'array', 'null'].includes(input.type))
      throw wrongType(input, 'a string or an array');
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
    this.lastIssuer = body.lastIssuer;
    this.endUser = openaiUser(body, reader);
    this.serviceTier = stringField(body, reader, 'service_tier');
    this.conversationKey = stringField(body, reader, 'prompt_cache_key');
    this.stream = isTrue(reader, fields.optional('stream', 'boolean'));
    this.isJob = isTrue(reader, fields.optional('background', 'boolean'));
    if (this.isJob && this.stream) {
      const message =
        'A background response cannot be streamed, since it would outlive its stream unaccounted for. Poll it.';
      throw invalidRequest('unsupported_request', message, 'background');
    }
    this.references = body.once('references', () => scanReferences(body, reader));
    this.state = this.references.state;
    this.history = scanHistory(body, reader, this.references.hasOwnCompaction);
    this.outputCap = tokenCap(body, reader, 'max_output_tokens');
  }

  get mayReferToObjects(): boolean {
    return this.body.namesFiles || this.state?.param === 'previous_response_id';
  }

  get takesMetadata(): boolean {
    return true;
  }

  get otherModels(): string | undefined {
    return otherModelsField(this.body);
  }

  plan(destination: Destination, context: AttemptContext): CallPlan | Promise<CallPlan> {
    const { ownItems } = this.references;
    if (this.isJob && !destination.dialects.includes('responses'))
      throw unsupportedByTarget('a background response', 'background');
    if (ownItems.length === 0) return this.planWith(this.body, destination, context);
    const tree = this.body.tree();
    return expandReferences(tree, ownItems, context.memory).then(() =>
      this.planWith(rescan(tree), destination, context),
    );
  }

  protected planWith(
    given: RequestBody,
    destination: Destination,
    context: AttemptContext,
  ): CallPlan | Promise<CallPlan> {
    return destination.dialects.includes('responses')
      ? this.passThrough(given, destination, context)
      : this.translated(given, destination, context);
  }

  protected translated(
    given: RequestBody,
    destination: Destination,
    context: AttemptContext,
  ): CallPlan | Promise<CallPlan> {
    const { stream, estimatedInputTokens } = this;
    const request = { codec: responsesClient, body: given.parseConversation(), stream, estimatedInputTokens };
    const planned = translate(request, destination, context);
    // A response repeats all of its request except the input, so that part is kept as a string until the response ends.
    const input = given.fields.find('input');
    const retainedBytes = 2 * (given.bytes.length - (input === undefined ? 0 : input.end - input.valueStart));
    return andThen(planned, (plan): CallPlan => Object.assign(plan, { retainedBytes }));
  }

  protected passThrough(expanded: RequestBody, destination: Destination, context: AttemptContext): CallPlan {
    const { stream, estimatedInputTokens } = this;
    const { expansion } = this.history;
    const given = expansion
      ? edited(expanded, (bytes) => withoutExpansion(bytes, expansion, destination.id))
      : expanded;
    const fitting = new Fitting(given);
    fitResponses(fitting, destination, this.references.hasOwnIds);
    const fitted = fitting.finish();
    const body = fitted === undefined ? given : RequestBody.scan(fitted, SCHEMA, (scanned) => scanned);
    const headers = new Map<string, string>();
    for (const name in context.clientHeaders)
      if (FORWARDED.test(name)) headers.set(name, String(context.clientHeaders[name]));
    return {
      route: 'responses',
      body: body.splice(destination.model).apply(),
      rewritten: body !== this.body,
      headers,
      relayedHeaders: RELAYED,
      dropped: fitting.dropped.header,
      ...readerFor({ type: 'responses', stream, isJob: this.isJob, inputTokens: estimatedInputTokens }, context),
    };
  }
}

/** A request to `/responses/compact`. A target that lacks the route is asked for a summary, as an ordinary response. */
class CompactRequest extends ResponsesRequest {
  constructor(body: RequestBody, reader: JsonReader) {
    super(body, reader);
    if (!this.stream && !this.isJob) return;
    const param = this.stream ? 'stream' : 'background';
    throw invalidRequest('unsupported_request', `A compaction cannot have "${param}".`, param);
  }

  protected override planWith(
    given: RequestBody,
    destination: Destination,
    context: AttemptContext,
  ): CallPlan | Promise<CallPlan> {
    const { previousId } = this.history;
    if (previousId === undefined && (given.fields.find('input')?.type ?? 'null') === 'null')
      throw missingField('input');
    if (!canCompact(destination)) return this.translated(edited(given, summaryRequest), destination, context);
    return {
      ...this.passThrough(given, destination, context),
      route: 'other',
      http: COMPACT_CALL,
      ...readerFor({ type: 'compaction', inputTokens: this.estimatedInputTokens }, context),
    };
  }
}

/** Returns the scan of a changed body, which reserves memory for parsing as the original does. */
function edited(given: RequestBody, edit: (bytes: ByteList) => ByteList): RequestBody {
  given.beforeRescanning?.();
  const body = RequestBody.scan(edit(given.bytes), SCHEMA, (scanned) => scanned);
  body.beforeParsing = given.beforeParsing;
  return body;
}

function rescan(tree: object): RequestBody {
  return RequestBody.scan(ByteList.of(Buffer.from(writeJson(tree))), SCHEMA, (scanned) => scanned);
}
