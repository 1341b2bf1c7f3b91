import { GatewayError, malformedResponse, type ByteList, type Counts, type Usage } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';
import type { ParsedResponse, ResponseContext } from '../client-request';
import { checkStrayText, readErrorReport, readStreamError } from '../errors/error-report';
import { bodyNotAnObject, eventNotAnObject, filteredResponse, unfinishedStream } from '../errors/response-errors';
import { countOf, isObject, objectOf, objectsOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { streamUsage } from '../stream-usage';
import { FILTERED } from './gemini-decoder';
import { readGeminiUsage, readGrounding } from './gemini-usage';

/** Watches Gemini's response or stream for usage, errors and the end. The client gets the same bytes. */
export class GeminiObserver implements StreamCodec {
  readonly ended = false;
  contentEvents = 0;
  finished = false;
  private contentLength = 0;
  /** The running usage totals. A chunk omits the counts that are zero or unchanged. */
  private readonly counts: Record<string, unknown> = {};
  private tools: Counts | undefined = undefined;
  private model: string | undefined = undefined;
  private readonly finishedCandidates = new Set<number>();
  /** The event that finished the response, which is held back until the request has been settled. */
  private lastEvent = '';
  private sawStrayText = false;

  constructor(
    private readonly request: { readonly inputTokens: number; readonly choices: number },
    private readonly context: ResponseContext,
  ) {}

  get usage(): Usage | undefined {
    const { finished, contentEvents, contentLength, tools } = this;
    const reported = readGeminiUsage(this.counts, tools);
    const progress = { reported, finished, contentEvents, contentLength, extras: { tools } };
    return streamUsage(progress, this.request.inputTokens) ?? reported;
  }

  readNonStreaming(body: ByteList): ParsedResponse {
    try {
      const response = parseObject(body.read((bytes) => bytes.toString()));
      if (response === undefined) throw bodyNotAnObject(body);
      const report = readErrorReport(response);
      if (report !== undefined) throw this.context.classifyError(report);
      this.observe(response);
      this.finished ||= this.finishedCandidates.size > 0;
      if (!this.finished) throw malformedResponse('does not say how it ended');
      return { body, usage: this.usage };
    } catch (thrown) {
      return { failure: GatewayError.from(thrown), usage: readGeminiUsage(this.counts, this.tools) };
    }
  }

  event({ data, text, unterminated }: SseEvent): string {
    const chunk = parseObject(data);
    if (chunk === undefined && unterminated) return '';
    if (chunk === undefined) throw eventNotAnObject();
    if (readErrorReport(chunk) !== undefined) throw this.context.classifyError(readStreamError(data));
    this.observe(chunk);
    if (!this.finished) return text;
    const earlier = this.lastEvent;
    this.lastEvent = text;
    return earlier;
  }

  stray(text: string): void {
    this.sawStrayText = true;
    checkStrayText(text, this.context);
  }

  close(): string {
    if (this.finished) return this.lastEvent;
    throw unfinishedStream(this.sawStrayText, this.contentEvents);
  }

  private observe(chunk: JsonObject): void {
    const { filterFallsBack } = this.context;
    Object.assign(this.counts, objectOf(chunk.usageMetadata));
    this.model ??= textOf(chunk.modelVersion) || undefined;
    if (objectOf(chunk.promptFeedback).blockReason) {
      if (filterFallsBack) throw filteredResponse('refused the prompt');
      this.finished = true;
    }
    for (const { content, groundingMetadata, finishReason, index } of objectsOf(chunk.candidates)) {
      if (isObject(groundingMetadata)) this.tools = readGrounding(groundingMetadata, this.model) ?? this.tools;
      for (const part of objectsOf(objectOf(content).parts)) {
        if (part.text === '') continue;
        this.contentEvents++;
        this.contentLength += (textOf(part.text) || JSON.stringify(part.functionCall ?? '')).length;
      }
      const reason = textOf(finishReason);
      if (reason === '' || reason === 'FINISH_REASON_UNSPECIFIED') continue;
      if (filterFallsBack && this.contentEvents === 0 && FILTERED.test(reason)) throw filteredResponse();
      if (!this.finished) this.finished = this.finishedCandidates.add(countOf(index)).size >= this.request.choices;
    }
  }
}
