import { malformedResponse } from '@sluice/core';
import type { ResponseContext } from '../client-request';
import { readErrorReport } from '../errors/error-report';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import type { Decoder } from '../neutral/codecs';
import type { Reply } from '../neutral/reply';
import { ClaudeSearches } from '../search/claude-searches';
import { MessagesUsage } from './messages-usage';
import { finishFor } from './stop-reason';

/** Reads an Anthropic message or its events. */
export class MessagesDecoder implements Decoder {
  ended = false;
  private block: JsonObject | undefined = undefined;
  private index: unknown = undefined;
  private signature = '';
  private hasArguments = false;
  private readonly usage = new MessagesUsage();
  private readonly searches: ClaudeSearches | undefined;

  constructor(
    private readonly reply: Reply,
    private readonly context: ResponseContext,
  ) {
    this.searches = reply.showsSearch ? new ClaudeSearches(reply) : undefined;
  }

  readBody(message: JsonObject): void {
    this.checkError(message);
    this.readHead(message);
    if (!Array.isArray(message.content)) throw malformedResponse('has no content');
    for (const block of objectsOf(message.content)) this.startBlock(block);
    this.flush();
    this.readStop(message);
  }

  event(event: JsonObject, name: string): void {
    switch (event.type ?? name) {
      case 'content_block_delta':
        if (event.index !== (this.index ??= event.index)) throw malformedResponse('has blocks that overlap');
        return this.readDelta(objectOf(event.delta));
      case 'message_start':
        if (this.reply.pieces > 0) throw malformedResponse('starts again after it had begun');
        this.reply.usageIsForecast = true;
        return this.readHead(objectOf(event.message));
      case 'content_block_start':
        this.index = event.index;
        this.usage.block(objectOf(event.content_block));
        this.reply.usage = this.usage.value;
        return this.startBlock(objectOf(event.content_block));
      case 'content_block_stop':
        this.index = undefined;
        return this.flush();
      case 'message_delta':
        this.usage.delta(event.usage, objectOf(event.delta));
        this.reply.usage = this.usage.value;
        this.reply.usageIsForecast = false;
        return this.readStop(objectOf(event.delta));
      case 'message_stop':
        this.ended = true;
        return;
      default:
        return this.checkError(event);
    }
  }

  flush(): void {
    const { block, reply } = this;
    this.block = undefined;
    if (block?.type === 'thinking' && this.signature !== '')
      reply.addSignature({ kind: 'thinking', data: this.signature }, true);
    if (block?.type === 'redacted_thinking') reply.addSignature({ kind: 'redacted', data: textOf(block.data) });
    if (block?.type === 'tool_use' && !this.hasArguments && isObject(block.input))
      reply.arguments(RawJson.of(block.input).text);
    if (block !== undefined) this.searches?.stop(block);
    // Claude starts a new text block for each citation, and the other dialects keep such text in one piece.
    if (this.searches === undefined || (block !== undefined && block.type !== 'text')) reply.endBlock();
  }

  private checkError(response: JsonObject): void {
    const report = readErrorReport(response);
    if (report !== undefined) throw this.context.classifyError(report);
  }

  private readHead(message: JsonObject): void {
    this.reply.model = textOf(message.model) || undefined;
    this.usage.message(message);
    this.reply.usage = this.usage.value;
  }

  private readStop({ stop_reason: reason, stop_sequence: sequence }: JsonObject): void {
    if (typeof reason !== 'string') return;
    this.reply.finish = finishFor(reason);
    this.reply.stopSequence = textOf(sequence) || undefined;
  }

  private startBlock(block: JsonObject): void {
    this.flush();
    this.block = block;
    this.signature = textOf(block.signature);
    this.hasArguments = false;
    this.searches?.start(block);
    if (block.type === 'thinking' || block.type === 'redacted_thinking') this.reply.beginReasoning();
    if (block.type === 'text') this.reply.text(textOf(block.text));
    else if (block.type === 'thinking') this.reply.reasoning(textOf(block.thinking));
    else if (block.type === 'tool_use') this.reply.call(textOf(block.id), textOf(block.name));
  }

  private readDelta(delta: JsonObject): void {
    this.searches?.delta(this.block, delta);
    if (delta.type === 'text_delta') this.reply.text(textOf(delta.text));
    else if (delta.type === 'thinking_delta') this.reply.reasoning(textOf(delta.thinking));
    else if (delta.type === 'signature_delta') this.signature += this.reply.hold(textOf(delta.signature));
    else if (delta.type === 'input_json_delta' && this.block?.type === 'tool_use' && delta.partial_json) {
      this.hasArguments = true;
      this.reply.arguments(textOf(delta.partial_json));
    }
  }
}
