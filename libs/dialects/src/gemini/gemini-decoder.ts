import { malformedResponse } from '@sluice/core';
import type { ResponseContext } from '../client-request';
import { filteredResponse, unusableFinish, unusableOutput } from '../errors/response-errors';
import { readErrorReport } from '../errors/error-report';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import type { Decoder } from '../neutral/codecs';
import type { Finish, Reply } from '../neutral/reply';
import { GeminiSearches } from '../search/gemini-searches';
import { readGeminiUsage, readGrounding } from './gemini-usage';

export const FILTERED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|LANGUAGE|MODEL_ARMOR/;
const FAILED = /MALFORMED|TOOL_CALL|OTHER|MISSING|NO_IMAGE/;

/** Reads Gemini's responses. Each event of a stream has the same shape as a non-streaming response. */
export class GeminiDecoder implements Decoder {
  readonly ended = false;
  /** The running usage totals. A chunk omits the counts that are zero or unchanged. */
  private readonly counts: Record<string, unknown> = {};
  /** The signature of the current text. Wherever it arrived, it is added to the reply when the text ends. */
  private textSignature = '';
  private readonly searches: GeminiSearches | undefined;

  constructor(
    private readonly reply: Reply,
    private readonly context: ResponseContext,
  ) {
    this.searches = reply.showsSearch ? new GeminiSearches(reply) : undefined;
  }

  readBody(response: JsonObject): void {
    this.searches?.expectWholeResponse();
    this.event(response);
  }

  event(chunk: JsonObject): void {
    const { reply } = this;
    const report = readErrorReport(chunk);
    if (report !== undefined) throw this.context.classifyError(report);
    reply.model ??= textOf(chunk.modelVersion) || undefined;
    const [candidate] = objectsOf(chunk.candidates);
    if (isObject(candidate?.groundingMetadata))
      reply.extras.tools = readGrounding(candidate.groundingMetadata, reply.model) ?? reply.extras.tools;
    reply.usage = readGeminiUsage(Object.assign(this.counts, objectOf(chunk.usageMetadata)), reply.extras.tools);
    const blocked = textOf(objectOf(chunk.promptFeedback).blockReason);
    if (blocked !== '') throw filteredResponse(`refused the prompt (${blocked.slice(0, 64)})`);
    this.searches?.ground(candidate?.groundingMetadata);
    for (const part of objectsOf(objectOf(candidate?.content).parts))
      if (!this.searches?.part(part)) this.readPart(part);
    reply.finish = toFinish(textOf(candidate?.finishReason), reply.pieces > 0) ?? reply.finish;
  }

  flush(): void {
    this.searches?.cite();
    this.signText();
    this.searches?.report();
  }

  private signText(): void {
    if (this.textSignature !== '') this.reply.addSignature({ kind: 'text', data: this.textSignature });
    this.textSignature = '';
  }

  private readPart(part: JsonObject): void {
    const { reply } = this;
    const signature = textOf(part.thoughtSignature);
    const call = part.functionCall;
    if (isObject(call)) {
      if (call.willContinue || call.partialArgs)
        throw malformedResponse('streams the arguments of a call, which was not asked for');
      this.signText();
      if (signature !== '') reply.addSignature({ kind: 'call', data: signature });
      reply.call(textOf(call.id), textOf(call.name));
      if (isObject(call.args)) reply.arguments(RawJson.of(call.args).text);
      reply.endBlock();
    } else if (part.inlineData !== undefined) {
      throw unusableOutput("holds an image or audio, which the client's dialect cannot carry");
    } else if (part.thought === true) {
      reply.reasoning(textOf(part.text));
      if (signature !== '') reply.addSignature({ kind: 'thought', data: signature }, true);
    } else {
      if (signature !== '') this.signText();
      reply.text(textOf(part.text));
      this.textSignature ||= signature;
    }
  }
}

function toFinish(reason: string, hasOutput: boolean): Finish | undefined {
  if (reason === '' || reason === 'FINISH_REASON_UNSPECIFIED') return undefined;
  if (reason === 'STOP') return 'stop';
  if (FILTERED.test(reason)) return 'content_filter';
  if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return 'length';
  if (FAILED.test(reason) || !hasOutput) throw unusableFinish(reason);
  return 'stop';
}
