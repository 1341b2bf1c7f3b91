import { malformedAnswer } from '@sluice/core';
import type { AnswerContext } from '../client-request';
import { filteredAnswer, unusableFinish, unusableOutput } from '../errors/answer-failures';
import { readErrorReport } from '../errors/error-report';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import type { Decoder } from '../neutral/codecs';
import type { Finish, Reply } from '../neutral/reply';
import { readGeminiUsage, readGrounding } from './gemini-usage';

const FILTERED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|LANGUAGE|MODEL_ARMOR/;
const FAILED = /MALFORMED|TOOL_CALL|OTHER|MISSING|NO_IMAGE/;

/** Reads Gemini's answers. Each event of a stream has the shape of a whole one. */
export class GeminiDecoder implements Decoder {
  readonly ended = false;
  /** The running totals. A chunk leaves out those that are zero or unchanged. */
  private readonly counts: Record<string, unknown> = {};
  /** A signature on text is sealed when the text is over, wherever in it the signature came. */
  private textSignature = '';

  constructor(
    private readonly reply: Reply,
    private readonly context: AnswerContext,
  ) {}

  whole(answer: JsonObject): void {
    this.event(answer);
  }

  event(chunk: JsonObject): void {
    const { reply } = this;
    const report = readErrorReport(chunk);
    if (report !== undefined) throw this.context.blame(report);
    reply.model ??= textOf(chunk.modelVersion) || undefined;
    const [candidate] = objectsOf(chunk.candidates);
    if (isObject(candidate?.groundingMetadata))
      reply.extras.tools = readGrounding(candidate.groundingMetadata, reply.model) ?? reply.extras.tools;
    reply.usage = readGeminiUsage(Object.assign(this.counts, objectOf(chunk.usageMetadata)), reply.extras.tools);
    const blocked = textOf(objectOf(chunk.promptFeedback).blockReason);
    if (blocked !== '') throw filteredAnswer(`refused the prompt (${blocked.slice(0, 64)})`);
    for (const part of objectsOf(objectOf(candidate?.content).parts)) this.readPart(part);
    reply.finish = toFinish(textOf(candidate?.finishReason), reply.pieces > 0) ?? reply.finish;
  }

  flush(): void {
    if (this.textSignature !== '') this.reply.seal({ kind: 'text', data: this.textSignature });
    this.textSignature = '';
  }

  private readPart(part: JsonObject): void {
    const { reply } = this;
    const signature = textOf(part.thoughtSignature);
    const call = part.functionCall;
    if (isObject(call)) {
      if (call.willContinue || call.partialArgs)
        throw malformedAnswer('streams the arguments of a call, which was not asked for');
      this.flush();
      if (signature !== '') reply.seal({ kind: 'call', data: signature });
      reply.call(textOf(call.id), textOf(call.name));
      if (isObject(call.args)) reply.arguments(RawJson.of(call.args).text);
      reply.endBlock();
    } else if (part.inlineData !== undefined) {
      throw unusableOutput("holds an image or audio, which the client's dialect cannot carry");
    } else if (part.thought === true) {
      reply.reasoning(textOf(part.text));
      if (signature !== '') reply.seal({ kind: 'thought', data: signature }, true);
    } else {
      if (signature !== '') this.flush();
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
