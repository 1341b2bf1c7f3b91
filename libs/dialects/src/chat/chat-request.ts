import { andThen, invalidRequest, type ByteList } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, CallPlan, ClientRequest, DialectPlan } from '../client-request';
import type { Destination } from '../destination';
import { Fitting } from '../fitting/fitting';
import { JsonFields, seek, type Field } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import type { JsonSplice } from '../json/json-splice';
import { isCount, type JsonObject } from '../json/json-value';
import { Dropped } from '../neutral/dropped';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { isTrue, openaiUser, otherModelsField, stringField, tokenCap } from '../request-fields';
import { mediaPositions } from '../text/inline-media';
import { translate } from '../translation/translate';
import { chatClient } from './chat-client';
import { fitChat } from './fit-chat';
import { REPAIR_HISTORY_HEADER, repairHistory } from './repair-history';
import { asResponsesBody } from './responses-body';

const SCHEMA: RequestSchema = {
  guarded: new Set(['model', 'messages', 'stream', 'stream_options', 'n', 'max_tokens', 'max_completion_tokens']),
  media: mediaPositions([
    'messages.*.content.*',
    'messages.*.content.*.content.*',
    'input.*.content.*',
    'input.*.output.*',
  ]),
};
const GUARDED_STREAM_OPTIONS = new Set(['include_usage']);

export function scanChatRequest(bytes: ByteList): ChatRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new ChatRequest(body, reader));
}

/** A Chat Completions request. */
class ChatRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  readonly outputCap: number | undefined;
  readonly choices: number;
  readonly endUser: string | undefined;
  readonly serviceTier: string | undefined;
  readonly conversationKey: string | undefined;
  readonly lastIssuer: string | undefined;
  private readonly streamOptions: JsonFields | undefined;
  private readonly wantsUsage: boolean;
  /** True if the body may be a Responses body, which Cursor sends on this route. */
  private readonly hasInput: boolean;

  constructor(
    readonly body: RequestBody,
    reader: JsonReader,
  ) {
    const { fields } = body;
    const inputType = fields.find('input')?.type;
    this.hasInput = inputType === 'array' || inputType === 'string';
    const messages = this.hasInput ? fields.optional('messages', 'array') : fields.required('messages', 'array');
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
    this.conversationKey = stringField(body, reader, 'prompt_cache_key');
    this.lastIssuer = body.lastIssuer;
    this.endUser = openaiUser(body, reader);
    this.serviceTier = stringField(body, reader, 'service_tier');
    const options = fields.optional('stream_options', 'object');
    this.streamOptions =
      options &&
      new JsonFields(
        body.once('stream_options', () => new JsonFields(seek(reader, options), GUARDED_STREAM_OPTIONS).list),
      );
    this.wantsUsage = isTrue(reader, this.streamOptions?.optional('include_usage', 'boolean'));
    this.choices = readChoices(reader, fields.optional('n', 'number'));
    this.stream = isTrue(reader, fields.optional('stream', 'boolean'));
    const cap =
      tokenCap(body, reader, 'max_tokens', 'max_completion_tokens') ??
      (messages ? undefined : tokenCap(body, reader, 'max_output_tokens'));
    this.outputCap = cap && cap * this.choices;
  }

  get mayReferToObjects(): boolean {
    return this.body.namesFiles;
  }

  get otherModels(): string | undefined {
    return otherModelsField(this.body);
  }

  plan(destination: Destination, context: AttemptContext): CallPlan | Promise<CallPlan> {
    const { body } = this;
    const responsesBody = this.hasInput ? asResponsesBody(body.parse()) : undefined;
    if (responsesBody !== undefined || !destination.dialects.includes('chat') || this.searchesByResponses(destination))
      return this.translate(responsesBody ?? body.parseConversation(), destination, context);
    const fitting = new Fitting(body);
    const stop = fitChat(fitting, destination);
    const fitted = fitting.finish();
    if (fitted === undefined) return this.passThrough(destination, context);
    const plan = scanChatRequest(fitted).passThrough(destination, context);
    if (plan.dropped !== undefined) fitting.dropped.add(plan.dropped);
    const named = { ...plan, rewritten: true, dropped: fitting.dropped.header };
    return stop === undefined
      ? named
      : { ...named, ...readerFor({ type: 'stops', inner: plan.format, sequences: stop }, context) };
  }

  /** OpenAI's Chat route accepts `web_search_options` only for the models that have "search" in their names. */
  private searchesByResponses({ rules, dialects, model }: Destination): boolean {
    return (
      rules.webSearch &&
      this.body.fields.find('web_search_options')?.type === 'object' &&
      dialects.includes('responses') &&
      !model.includes('-search')
    );
  }

  private translate(
    given: JsonObject,
    destination: Destination,
    context: AttemptContext,
  ): CallPlan | Promise<CallPlan> {
    const { stream, estimatedInputTokens } = this;
    const [dialect] = destination.dialects;
    const repairs =
      context.clientHeaders[REPAIR_HISTORY_HEADER] === 'true' && (dialect === 'messages' || dialect === 'converse');
    const dropped = new Dropped();
    const body = repairs ? repairHistory(given, dropped) : given;
    const planned = translate({ codec: chatClient, body, stream, estimatedInputTokens }, destination, context);
    if (dropped.header === undefined) return planned;
    const named = (plan: CallPlan): CallPlan => {
      dropped.addAll(plan.dropped?.split(', ') ?? []);
      return { ...plan, dropped: dropped.header };
    };
    return andThen(planned, named);
  }

  private passThrough({ model, quirks }: Destination, context: AttemptContext): DialectPlan {
    const { fields } = this.body;
    const { stream, choices, wantsUsage, estimatedInputTokens: inputTokens } = this;
    const splice = this.body.splice(model);
    const removed: Field[] = [];
    for (const from in quirks.renamedFields) {
      const to = quirks.renamedFields[from] as string;
      const [field, existing] = [fields.find(from), fields.find(to)];
      // A null counts as absent, so that it cannot stop a token cap from reaching the provider.
      if (field === undefined || (existing !== undefined && existing.type !== 'null')) continue;
      if (existing !== undefined) removed.push(existing);
      splice.rename(field, to);
    }
    const refused = quirks.streamOptions ? undefined : fields.find('stream_options');
    if (refused !== undefined) removed.push(refused);
    if (removed.length > 0) splice.remove(fields, removed);
    if (quirks.streamOptions && this.stream && !wantsUsage) this.askForUsage(splice);
    const { format, codec, readResponse } = readerFor(
      { type: 'chat', stream, choices, wantsUsage, inputTokens },
      context,
    );
    return { route: 'chat', body: splice.apply(), dropped: refused?.name, format, codec, readResponse };
  }

  private askForUsage(splice: JsonSplice): void {
    if (this.streamOptions?.list.length) splice.set(this.streamOptions, 'include_usage', 'true');
    else splice.set(this.body.fields, 'stream_options', '{"include_usage":true}');
  }
}

function readChoices(reader: JsonReader, field: Field | undefined): number {
  if (field === undefined) return 1;
  const choices = Number(reader.bytes.toString('latin1', field.valueStart, field.end));
  if (isCount(choices) && choices > 0) return choices;
  throw invalidRequest('invalid_value', '"n" must be a whole number of at least 1.', 'n');
}
