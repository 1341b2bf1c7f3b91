import { estimateTokens, estimatedUsage, type Usage } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { ResponseContext } from '../client-request';
import { eventNotAnObject, filteredResponse, unfinishedStream } from '../errors/response-errors';
import { checkStrayText, readErrorReport, readStreamError } from '../errors/error-report';
import { isCount, isObject, objectOf, parseObject, type JsonObject } from '../json/json-value';
import type { ChatStreamRequest } from '../response-format';
import { choiceFailure, contentLength, finishReason, isFiltered } from './chat-choice';
import { readChatTier, readChatUsage } from './chat-usage';
import { StreamedCalls } from './streamed-calls';

const DONE = 'data: [DONE]\n\n';

/**
 * Matches the keys for which an event must be parsed: `error`, `finish_reason`, `usage` and `status_code`. Their last five
 * letters are enough, and are found twice as fast as text that starts with a quote. A quote inside a JSON string is
 * escaped, so only the last word of the model's text can match, and that costs no more than parsing the event.
 */
const NEEDS_PARSING = /error"|(?:eason|usage)"\s*:\s*[^n\s]|_code"\s*:\s*[1-9]/;

/** An upper bound on the number of choices, set above what any provider offers. */
const MAX_CHOICES = 1024;

/**
 * Observes a Chat stream and relays it unchanged. Only events that can hold usage, an error or the finish are parsed.
 */
export class ChatStreamObserver implements StreamCodec {
  contentEvents = 0;
  finished = false;
  ended = false;
  private sawStrayText = false;
  private reported: Usage | undefined = undefined;
  private serviceTier: string | undefined = undefined;
  private readonly unfinishedChoices = new Set<number>();
  private readonly finishedChoices = new Set<number>();
  /** The size of an event without its content, and the size of the content so far. Both serve to estimate usage. */
  private envelope = 0;
  private contentBytes = 0;
  private calls: StreamedCalls | undefined = undefined;
  /** The event that reported the usage, unless output followed that event. */
  private closingUsage: string | undefined = undefined;

  constructor(
    private readonly request: ChatStreamRequest,
    private readonly context: ResponseContext,
  ) {}

  get usage(): Usage | undefined {
    if (this.reported !== undefined || (this.contentEvents === 0 && !this.finished)) return this.reported;
    const output = Math.max(this.contentEvents, estimateTokens(this.contentBytes));
    return { ...estimatedUsage(this.request.inputTokens, output), serviceTier: this.serviceTier };
  }

  event({ name, data, text, unterminated }: SseEvent): string {
    // A search is slow if its first character is as common as a quote is.
    if (data.includes('_calls"') && data.includes('"tool_calls"')) (this.calls ??= new StreamedCalls()).add(data);
    if (name === '' && !unterminated && this.isPlainContent(data)) {
      this.contentEvents++;
      this.closingUsage = undefined;
      this.contentBytes += Math.max(data.length - this.envelope, 0);
      return text;
    }
    if (data.startsWith('[DONE]')) {
      this.ended = true;
      return '';
    }
    // Clients treat every event as a chunk, and would fail on a named keep-alive event.
    if (name === 'ping') return '';
    const chunk = parseObject(data);
    if (chunk !== undefined) this.serviceTier = readChatTier(chunk, this.serviceTier);
    const usage = chunk && readChatUsage(chunk, this.serviceTier);
    this.reported = usage ?? this.reported;
    if (usage !== undefined) this.closingUsage = data;
    if (name === 'error' || (chunk !== undefined && readErrorReport(chunk) !== undefined)) {
      throw this.context.classifyError(readStreamError(data));
    }
    // A truncated last event is dropped. `close` decides whether the response was complete without it.
    if (chunk === undefined && unterminated) return '';
    if (chunk === undefined) throw eventNotAnObject();
    const choices: unknown[] = Array.isArray(chunk.choices) ? chunk.choices : [];
    this.observeChoices(choices.filter(isObject), data.length);
    return choices.length === 0 && isObject(chunk.usage) && !this.request.wantsUsage ? '' : text;
  }

  stray(text: string): void {
    this.sawStrayText = true;
    checkStrayText(text, this.context);
  }

  close(): string {
    // A provider that ignores `n` finishes fewer choices than were requested, and then ends the stream itself.
    if (this.finished || (this.ended && this.finishedChoices.size > 0 && this.unfinishedChoices.size === 0))
      return DONE;
    const finish = this.inferFinish();
    if (finish !== undefined) return finish + DONE;
    throw unfinishedStream(this.sawStrayText, this.contentEvents);
  }

  /**
   * Some servers send no finish reason. Their stream is complete if it has output, usage, `[DONE]` and whole calls.
   * Returns the missing finish chunk of such a stream, which clients wait for.
   */
  private inferFinish(): string | undefined {
    if (!this.ended || this.closingUsage === undefined || this.contentEvents === 0) return undefined;
    // A server that finished one choice does send finish reasons, so its other choices were cut.
    if (this.finishedChoices.size > 0) return undefined;
    const calling = (this.calls ?? new StreamedCalls()).completeChoices(this.request.choices > 1);
    if (calling === undefined) return undefined;
    const { id, object, created, model } = objectOf(parseObject(this.closingUsage));
    const choices = [...this.unfinishedChoices].map((index) => ({
      index,
      ...(object === 'text_completion' ? { text: '' } : { delta: {} }),
      finish_reason: calling.has(index) ? 'tool_calls' : 'stop',
    }));
    this.finished = true;
    return `data: ${JSON.stringify({ id, object, created, model, choices })}\n\n`;
  }

  private isPlainContent(data: string): boolean {
    return (
      this.contentEvents > 0 &&
      !this.finished &&
      this.request.choices === 1 &&
      data.charCodeAt(0) === 0x7b &&
      data.charCodeAt(data.length - 1) === 0x7d &&
      !NEEDS_PARSING.test(data)
    );
  }

  private observeChoices(choices: readonly JsonObject[], eventLength: number): void {
    let length = 0;
    for (const choice of choices) {
      const failure = choiceFailure(choice, this.context);
      if (failure !== undefined) throw failure;
      length += contentLength(choice.delta ?? { text: choice.text });
      if (this.context.filterFallsBack && this.contentEvents + length === 0 && isFiltered(choice))
        throw filteredResponse();
      // The index is ignored if one choice was requested, because some servers use it to count chunks.
      const index = this.request.choices > 1 && isCount(choice.index) ? Math.min(choice.index, MAX_CHOICES) : 0;
      if (finishReason(choice) !== undefined) {
        this.finishedChoices.add(index);
        this.unfinishedChoices.delete(index);
      } else if (!this.finishedChoices.has(index)) {
        this.unfinishedChoices.add(index);
      }
    }
    this.finished = this.finishedChoices.size >= this.request.choices && this.unfinishedChoices.size === 0;
    if (length === 0) return;
    if (this.contentEvents++ === 0) this.envelope = eventLength - length;
    this.contentBytes += length;
  }
}
