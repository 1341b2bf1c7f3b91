import type { ByteList } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, ClientRequest, Plan, DialectPlan } from '../client-request';
import type { Destination } from '../destination';
import { takeStopSequences } from '../fitting/fit-settings';
import { Fitting } from '../fitting/fitting';
import { betasRefusedByBedrock, fitForInvoke, needsInvoke } from '../invoke/fit-invoke';
import { asInvokePlan, canInvoke } from '../invoke/invoke-plan';
import { seek } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { objectsOf, textOf } from '../json/json-value';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { anthropicUser, isTrue, otherModelsField, stringField, tokenCap } from '../request-fields';
import type { ResponseFormat } from '../response-format';
import { checkSearchIsOptional } from '../search/check-search';
import { mediaPositions } from '../text/inline-media';
import { planCount } from '../translation/count-tokens';
import { translate } from '../translation/translate';
import { betasOfTool, withBetas } from './built-in-tools';
import { messagesClient } from './messages-client';
import { fitMessages } from './fit-messages';
import { BETA_FIELDS, COUNT_REFUSED_BETAS, VERTEX_VERSION, filterBetas } from './cloud-claude';

const SCHEMA: RequestSchema = {
  guarded: new Set(['model', 'messages', 'stream', 'max_tokens']),
  media: mediaPositions(['messages.*.content.*', 'messages.*.content.*.content.*']),
};

/** All of Anthropic's headers, except those that would choose which account is billed. */
const FORWARDED = /^anthropic-(?!.*(?:workspace|organization|profile|key|auth|browser))/;
const RELAYED = /^(?:anthropic-ratelimit-unified-.*|x-should-retry)$/;

export function scanMessagesRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new MessagesRequest(body, reader, 'messages'));
}

export function scanCountRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new MessagesRequest(body, reader, 'count-messages'));
}

/** An Anthropic Messages request, either to generate a response or to count tokens. */
class MessagesRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  readonly outputCap: number | undefined;
  readonly endUser: string | undefined;
  readonly serviceTier: string | undefined;
  readonly lastIssuer: string | undefined;

  constructor(
    readonly body: RequestBody,
    reader: JsonReader,
    private readonly route: 'messages' | 'count-messages',
  ) {
    body.fields.required('messages', 'array');
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
    this.lastIssuer = body.lastIssuer;
    this.endUser = anthropicUser(body, reader);
    const tiers = [stringField(body, reader, 'speed'), stringField(body, reader, 'inference_geo')];
    this.serviceTier = tiers.filter(Boolean).join('+') || undefined;
    this.stream = isTrue(reader, body.fields.optional('stream', 'boolean')) && route === 'messages';
    // Anthropic treats a cap of zero as a request that only fills the prompt cache.
    const cap = body.fields.find('max_tokens');
    const isZero = cap?.type === 'number' && seek(reader, cap).readValue() === 0;
    this.outputCap = isZero ? 0 : tokenCap(body, reader, 'max_tokens');
  }

  get mayReferToObjects(): boolean {
    return this.body.namesFiles;
  }

  get takesMetadata(): boolean {
    return this.route === 'messages';
  }

  get otherModels(): string | undefined {
    return otherModelsField(this.body);
  }

  plan(destination: Destination, context: AttemptContext): Plan | Promise<Plan> {
    const { body, stream, estimatedInputTokens } = this;
    if (destination.dialects.includes('messages')) return this.passThrough(destination, context);
    const parsed = canInvoke(destination) ? body.parseConversation() : undefined;
    if (parsed !== undefined && needsInvoke(parsed))
      return asInvokePlan(this.passThrough(destination, context), context);
    if (this.route === 'count-messages') return planCount(body, messagesClient, destination, context);
    return translate(
      { codec: messagesClient, body: parsed ?? body.parseConversation(), stream, estimatedInputTokens },
      destination,
      context,
    );
  }

  private passThrough(destination: Destination, context: AttemptContext): DialectPlan {
    const { route } = this;
    const fitting = new Fitting(this.body);
    if (route === 'messages') checkSearchIsOptional(fitting, destination.rules);
    const { dropped } = fitting;
    const headers = forwardedHeaders(context.clientHeaders, destination);
    const onBedrock = destination.platform === 'bedrock';
    const given = headers.get('anthropic-beta');
    const betas = onBedrock ? withBetas(given, fitForInvoke(fitting)) : this.withToolBetas(given, fitting, destination);
    const onVertex = destination.platform === 'vertex';
    const { rules } = destination;
    const droppedBetas = onBedrock
      ? [...rules.droppedBetas, ...betasRefusedByBedrock(given ?? '', rules)]
      : rules.droppedBetas;
    const refused = onVertex && route === 'count-messages' ? [...droppedBetas, ...COUNT_REFUSED_BETAS] : droppedBetas;
    const { kept, hit } = betas && refused.length > 0 ? filterBetas(betas, refused, dropped) : { kept: betas, hit: [] };
    if (kept) headers.set('anthropic-beta', kept);
    else headers.delete('anthropic-beta');

    const stop = takeStopSequences(fitting, rules, 'stop_sequences');
    fitMessages(fitting, destination, this.outputCap, hit, kept?.includes('output-') ?? false);
    const fitted = fitting.finish();
    const body = fitted === undefined ? this.body : RequestBody.scan(fitted, SCHEMA, (scanned) => scanned);
    const removed = hit.flatMap((beta) => (Object.hasOwn(BETA_FIELDS, beta) ? (BETA_FIELDS[beta] as string) : []));
    dropped.addAll(removed.filter((name) => body.fields.find(name)));
    // Vertex takes the model in the URL and the version in the body. Only its token counter takes the model in the
    // body.
    const movesModel = onVertex && route === 'messages';
    const splice = body.splice(movesModel ? body.model : destination.model);
    if (movesModel) removed.push('model');
    if (removed.length > 0)
      splice.remove(
        body.fields,
        body.fields.list.filter(({ name }) => removed.includes(name)),
      );
    if (onVertex) splice.set(body.fields, 'anthropic_version', `"${VERTEX_VERSION}"`);
    return {
      route,
      body: splice.apply(),
      rewritten: body !== this.body,
      headers,
      relayedHeaders: RELAYED,
      dropped: dropped.header,
      ...readerFor(this.responseFormat(stop), context),
    };
  }

  private responseFormat(stop: readonly string[] | undefined): ResponseFormat {
    if (this.route !== 'messages') return { type: 'count', field: 'input_tokens', passesThrough: true };
    const inner = { type: 'messages', stream: this.stream, inputTokens: this.estimatedInputTokens } as const;
    return stop === undefined ? inner : { type: 'stops', inner, sequences: stop };
  }

  /** Adds the betas without which Claude would refuse the request's built-in tools. */
  private withToolBetas(header: string | undefined, fitting: Fitting, { rules }: Destination): string | undefined {
    if (!this.body.hints.hasDatedTool || rules.family !== 'claude') return header;
    const needed = objectsOf(fitting.get('tools')).flatMap(({ type }) => betasOfTool(textOf(type)));
    return withBetas(
      header,
      needed.filter((beta) => beta.startsWith('computer-use-')),
    );
  }
}

function forwardedHeaders(client: AttemptContext['clientHeaders'], { platform }: Destination): Map<string, string> {
  const headers = new Map<string, string>();
  for (const name in client) {
    if (FORWARDED.test(name) && !(platform === 'vertex' && name === 'anthropic-version'))
      headers.set(name, String(client[name]));
  }
  return headers;
}
