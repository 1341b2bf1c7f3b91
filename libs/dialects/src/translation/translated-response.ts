import { ByteList, GatewayError, malformedResponse, type Usage } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import { ChatDecoder } from '../chat/chat-decoder';
import type { AttemptContext, ParsedResponse } from '../client-request';
import { bodyNotAnObject, eventNotAnObject, filteredResponse, unfinishedStream } from '../errors/response-errors';
import { checkStrayText, readStreamError } from '../errors/error-report';
import { EventTemplates } from '../json/event-template';
import { parseObject, type JsonObject } from '../json/json-value';
import { parseKeepingRaw } from '../json/raw-json';
import { fromLatin1, toLatin1 } from '../latin1';
import type { Decoder, Encoder, Outcome, ProviderDialect } from '../neutral/codecs';
import { Reply, type Block, type BlockListener } from '../neutral/reply';
import { PROVIDER_DIALECTS } from '../provider-dialects';
import type { TranslationFacts } from '../response-format';
import { streamUsage } from '../stream-usage';
import { encoderFor } from './encoder-for';
import { rememberReasoning } from './signature-memory';

/** Passes one response, streamed or not, from a provider's decoder to a client's encoder. */
export class TranslatedResponse implements StreamCodec, BlockListener {
  private readonly provider: ProviderDialect;
  private readonly encoder: Encoder;
  private readonly reply: Reply;
  private readonly decoder: Decoder;
  private readonly templates = new EventTemplates();
  private unsent = '';
  private started = false;
  private sawDone = false;
  private sawStrayText = false;

  constructor(
    private readonly facts: TranslationFacts,
    private readonly context: AttemptContext,
  ) {
    const { issuer, outputTool, stop, showsSearch, stream, history } = facts;
    const provider = (this.provider = PROVIDER_DIALECTS[facts.route]);
    const encoder = (this.encoder = encoderFor(facts, context));
    const requestId = context.request.id.replaceAll('-', '');
    const keepsText = !stream || encoder.keepsText;
    const options = {
      issuer,
      requestId,
      usedIds: history.usedIds,
      outputTool,
      stop,
      showsSearch,
      keepsText,
      maxSize: context.maxResponseSize,
    };
    this.reply = new Reply(options, stream ? this : undefined);
    this.decoder = provider.decoder(this.reply, context);
  }

  get contentEvents(): number {
    return this.reply.pieces;
  }

  get finished(): boolean {
    return this.reply.finish !== undefined;
  }

  get ended(): boolean {
    return this.sawDone || this.decoder.ended;
  }

  get usage(): Usage | undefined {
    const { usage: reported, pieces, length, extras } = this.reply;
    const progress = { reported, finished: this.finished, contentEvents: pieces, contentLength: length, extras };
    return (
      streamUsage(progress, this.facts.estimatedInputTokens) ?? (this.reply.usageIsForecast ? undefined : reported)
    );
  }

  readNonStreaming(body: ByteList): ParsedResponse {
    try {
      const response = this.parse(body.join().toString());
      if (response === undefined) throw bodyNotAnObject(body);
      this.decoder.readBody(response);
      if (!this.finished) throw malformedResponse('does not say how it ended');
      const outcome = this.conclude();
      return { body: ByteList.of(Buffer.from(this.encoder.writeBody(this.reply, outcome))), usage: outcome.usage };
    } catch (thrown) {
      return { failure: GatewayError.from(thrown), usage: this.reply.usage };
    }
  }

  event({ name, data, unterminated }: SseEvent): string {
    if (data.startsWith('[DONE]')) this.sawDone = true;
    else if (name !== 'ping') {
      const event = this.templates.match(data)?.event ?? this.parseEvent(data);
      if (event !== undefined) this.decoder.event(event, name);
      if (name === 'error') throw this.context.classifyError(readStreamError(data));
      if (event === undefined && !unterminated) throw eventNotAnObject();
    }
    return this.take();
  }

  stray(text: string): void {
    this.sawStrayText = true;
    checkStrayText(text, this.context);
  }

  close(): string {
    if (!this.finished) this.inferFinish();
    if (!this.finished) throw unfinishedStream(this.sawStrayText, this.contentEvents);
    const outcome = this.conclude();
    this.start();
    this.unsent += this.encoder.end(this.reply, outcome);
    return this.take();
  }

  failure(error: GatewayError): string | undefined {
    const last = this.encoder.failure?.(error);
    return last && this.take() + toLatin1(last);
  }

  heartbeat(): string | undefined {
    return this.encoder.heartbeat?.();
  }

  opened(block: Block): void {
    this.start();
    this.unsent += this.encoder.open(block);
  }

  appended(block: Block, text: string): void {
    this.unsent += this.encoder.delta(block, text);
  }

  closed(block: Block): void {
    this.unsent += this.encoder.close(block);
  }

  /** Some servers send no finish reason. Their stream is complete if it has output, usage, `[DONE]` and whole calls. */
  private inferFinish(): void {
    const { reply } = this;
    if (!this.sawDone || reply.usage === undefined || !(this.decoder instanceof ChatDecoder)) return;
    this.decoder.flush();
    const isWhole = reply.blocks.every(({ type, text }) => type !== 'call' || parseObject(text) !== undefined);
    if (isWhole && reply.blocks.some(({ type }) => type !== 'reasoning')) reply.finish = 'stop';
  }

  private conclude(): Outcome {
    const { reply, context } = this;
    this.decoder.flush?.();
    const finish = reply.complete();
    if (finish === 'content_filter' && reply.pieces === 0 && context.filterFallsBack) throw filteredResponse();
    if (this.encoder.needsObjectArguments) reply.checkArguments(finish);
    rememberReasoning(reply, this.facts.history, context.memory);
    return { finish, usage: this.usage as Usage };
  }

  private parseEvent(data: string): JsonObject | undefined {
    const event = this.parse(fromLatin1(data));
    if (event !== undefined) this.templates.learn(data, event);
    return event;
  }

  private parse(text: string): JsonObject | undefined {
    return this.provider.objectArguments ? parseKeepingRaw(text) : parseObject(text);
  }

  /** Writes the first event. That event waits for the first output, by which time the provider has named its model. */
  start(): void {
    if (!this.started) this.unsent += this.encoder.start(this.reply);
    this.started = true;
  }

  private take(): string {
    const text = toLatin1(this.unsent);
    this.unsent = '';
    return text;
  }
}
