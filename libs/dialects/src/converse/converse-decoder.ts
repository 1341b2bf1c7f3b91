import { malformedResponse } from '@sluice/core';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import { finishFor } from '../messages/stop-reason';
import type { Decoder } from '../neutral/codecs';
import type { Reply } from '../neutral/reply';
import { readConverseUsage, withServerCall } from './converse-usage';

/** Reads a Converse response or its events. Only a tool call's block has a start event. */
export class ConverseDecoder implements Decoder {
  ended = false;
  private index: unknown = undefined;
  private signature = '';
  private redacted: Buffer[] = [];

  constructor(private readonly reply: Reply) {}

  readBody(response: JsonObject): void {
    const { reply } = this;
    const { message } = objectOf(response.output);
    for (const { toolUse } of objectsOf(objectOf(message).content))
      reply.extras.tools = withServerCall(reply.extras.tools, objectOf(toolUse));
    reply.usage = readConverseUsage(response, reply.extras.tools);
    if (!isObject(message)) throw malformedResponse('has no message');
    for (const { text, toolUse, reasoningContent } of objectsOf(message.content)) {
      const reasoning = objectOf(reasoningContent);
      this.readReasoning({ ...reasoning, ...objectOf(reasoning.reasoningText) });
      reply.text(textOf(text));
      if (isObject(toolUse)) {
        reply.call(textOf(toolUse.toolUseId), textOf(toolUse.name));
        reply.arguments(RawJson.of(toolUse.input ?? {}).text);
      }
      this.flush();
    }
    this.readStop(response);
  }

  event(event: JsonObject, name: string): void {
    const { reply } = this;
    if (name === 'error') return;
    if (name === 'contentBlockStop' || event.contentBlockIndex !== this.index) this.flush();
    this.index = event.contentBlockIndex;
    if (name === 'contentBlockDelta') {
      const delta = objectOf(event.delta);
      reply.text(textOf(delta.text));
      if (isObject(delta.reasoningContent)) this.readReasoning(delta.reasoningContent);
      if (isObject(delta.toolUse)) reply.arguments(textOf(delta.toolUse.input));
    } else if (name === 'contentBlockStart') {
      const { toolUse } = objectOf(event.start);
      reply.extras.tools = withServerCall(reply.extras.tools, objectOf(toolUse));
      if (isObject(toolUse)) reply.call(textOf(toolUse.toolUseId), textOf(toolUse.name));
    } else if (name === 'messageStop') {
      this.readStop(event);
    } else if (name === 'metadata') {
      reply.usage = readConverseUsage(event, reply.extras.tools);
      this.ended = reply.finish !== undefined;
    }
  }

  flush(): void {
    const { reply, signature, redacted } = this;
    if (signature !== '') reply.addSignature({ kind: 'thinking', data: signature }, true);
    if (redacted.length > 0) reply.addSignature({ kind: 'redacted', data: Buffer.concat(redacted).toString('base64') });
    this.signature = '';
    this.redacted = [];
    reply.endBlock();
  }

  private readReasoning({ text, signature, redactedContent }: JsonObject): void {
    this.reply.reasoning(textOf(text));
    if (signature) this.signature += this.reply.hold(textOf(signature));
    if (redactedContent) this.redacted.push(Buffer.from(this.reply.hold(textOf(redactedContent)), 'base64'));
  }

  private readStop({ stopReason, additionalModelResponseFields: more }: JsonObject): void {
    if (typeof stopReason !== 'string') return;
    this.reply.finish = finishFor(stopReason);
    if (stopReason === 'stop_sequence') this.reply.stopSequence = textOf(objectOf(more).stop_sequence) || null;
  }
}
