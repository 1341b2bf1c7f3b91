import { estimateTokens, estimatedUsage, malformedResponse, type ByteList, type Usage } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { ResponseContext, ParsedResponse } from '../client-request';
import { bodyNotAnObject, eventNotAnObject, filteredResponse, unfinishedStream } from '../errors/response-errors';
import { checkStrayText, readErrorReport, readErrorText, readStreamError } from '../errors/error-report';
import { objectOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { streamUsage } from '../stream-usage';
import { MESSAGE_STOP } from './messages-encoder';
import { MessagesUsage } from './messages-usage';

/** The size of a delta event without its text, for estimates. */
const ENVELOPE = 80;

/** Checks that a 200 response holds a message, and reads its usage. The client gets the same bytes. */
export function readMessagesResponse(body: ByteList, inputTokens: number, context: ResponseContext): ParsedResponse {
  const text = body.read((bytes) => bytes.toString());
  const message = parseObject(text);
  if (message === undefined) return { failure: bodyNotAnObject(body) };
  const reported = new MessagesUsage();
  reported.message(message);
  const usage = reported.value;
  const report = readErrorReport(message) && readErrorText(text);
  if (report !== undefined) return { failure: context.classifyError(report), usage };
  if (!Array.isArray(message.content)) return { failure: malformedResponse('has no content'), usage };
  if (context.filterFallsBack && message.stop_reason === 'refusal' && message.content.length === 0) {
    return { failure: filteredResponse(), usage };
  }
  return { body, usage: usage ?? estimatedUsage(inputTokens, estimateTokens(JSON.stringify(message.content).length)) };
}

/** Observes a Messages stream and relays it unchanged. Deltas after the first are not parsed. */
export class MessagesObserver implements StreamCodec {
  contentEvents = 0;
  finished = false;
  ended = false;
  private readonly reported = new MessagesUsage();
  private contentLength = 0;
  private sawStrayText = false;
  /** The final event, which is held back until the request has been settled. */
  private lastEvent = MESSAGE_STOP;

  constructor(
    private readonly inputTokens: number,
    private readonly context: ResponseContext,
  ) {}

  get usage(): Usage | undefined {
    const { finished, contentEvents, contentLength } = this;
    const reported = this.reported.value;
    return (
      streamUsage({ reported, finished, contentEvents, contentLength }, this.inputTokens) ??
      (this.ended ? reported : undefined)
    );
  }

  event({ name, data, text, unterminated }: SseEvent): string {
    if (name === 'content_block_delta' && !unterminated && this.contentEvents > 0 && data.trimEnd().endsWith('}')) {
      this.countContent(data);
      return text;
    }
    if (data.startsWith('[DONE]')) return '';
    const event = parseObject(data);
    if (name === 'error' || readErrorReport(event) !== undefined)
      throw this.context.classifyError(readStreamError(data));
    if (event === undefined && (unterminated || name === 'ping')) return '';
    if (event === undefined) throw eventNotAnObject();
    const type = name || textOf(event.type);
    this.observe(type, event, data);
    if (name === 'message_stop') this.lastEvent = text;
    if (type === 'message_stop') return '';
    // The SDKs ignore an event that has no name.
    return name === '' && /^\w+$/.test(type) ? `event: ${type}\n${text}` : text;
  }

  stray(text: string): void {
    this.sawStrayText = true;
    checkStrayText(text, this.context);
  }

  close(): string {
    if (this.finished) return this.lastEvent;
    throw unfinishedStream(this.sawStrayText, this.contentEvents);
  }

  private observe(type: string, event: JsonObject, data: string): void {
    if (type === 'message_start' && this.contentEvents > 0) throw malformedResponse('starts again after it had begun');
    if (type === 'content_block_start') this.reported.block(objectOf(event.content_block));
    if (type === 'message_start') this.reported.message(objectOf(event.message));
    else if (type === 'content_block_delta') this.countContent(data);
    else if (type === 'content_block_start' && hasContent(objectOf(event.content_block))) this.countContent('');
    else if (type === 'message_stop') this.ended = true;
    else if (type === 'message_delta') {
      const reason = objectOf(event.delta).stop_reason;
      this.reported.delta(event.usage, objectOf(event.delta));
      this.finished ||= typeof reason === 'string';
      if (reason === 'refusal' && this.contentEvents === 0 && this.context.filterFallsBack) throw filteredResponse();
    }
  }

  private countContent(data: string): void {
    this.contentEvents++;
    this.contentLength += Math.max(data.length - ENVELOPE, 0);
  }
}

/**
 * Returns true if the start of a block counts as content. Thinking counts, since it may be hidden and take minutes. An
 * empty text block does not.
 */
function hasContent(block: JsonObject): boolean {
  return block.type !== 'text' || Boolean(block.text);
}
