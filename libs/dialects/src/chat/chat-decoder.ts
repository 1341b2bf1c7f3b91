import { malformedResponse } from '@sluice/core';
import type { ResponseContext } from '../client-request';
import { readErrorReport } from '../errors/error-report';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import type { Decoder } from '../neutral/codecs';
import type { Finish, Reply } from '../neutral/reply';
import { ChatCalls } from './chat-calls';
import { choiceFailure, finishReason, isFiltered } from './chat-choice';
import { readChatTier, readChatUsage } from './chat-usage';

/** Reads a chat completion or its chunks, from OpenAI or any compatible server. */
export class ChatDecoder implements Decoder {
  readonly ended = false;
  private readonly calls: ChatCalls;
  /** OpenRouter's `reasoning_details` so far, which must be sent back to it complete. */
  private details: Record<string, unknown>[] = [];

  constructor(
    private readonly reply: Reply,
    private readonly context: ResponseContext,
  ) {
    this.calls = new ChatCalls(reply);
  }

  readBody(response: JsonObject): void {
    const choice = this.read(response, 'message');
    if (choice === undefined) throw malformedResponse('has no choices');
    if (!isObject(choice.message) && !isFiltered(choice)) throw malformedResponse('has a choice with no message');
    this.reply.finish ??= 'stop';
  }

  event(chunk: JsonObject): void {
    this.read(chunk, 'delta');
  }

  flush(): void {
    this.calls.flush();
    this.flushDetails();
  }

  private read(response: JsonObject, field: 'message' | 'delta'): JsonObject | undefined {
    const { reply } = this;
    reply.extras.serviceTier = readChatTier(response, reply.extras.serviceTier);
    reply.usage = readChatUsage(response, reply.extras.serviceTier) ?? reply.usage;
    reply.model ??= textOf(response.model) || undefined;
    const report = readErrorReport(response);
    if (report !== undefined) throw this.context.classifyError(report);
    const [choice] = objectsOf(response.choices);
    if (choice === undefined) return undefined;
    const failure = choiceFailure(choice, this.context);
    if (failure !== undefined) throw failure;
    // Some servers stream a whole message as their only chunk, and some repeat it in their last.
    const whole = field === 'message' || (choice.delta == null && reply.pieces === 0 && this.calls.isEmpty);
    this.readMessage(objectOf(whole ? choice.message : choice.delta), whole);
    reply.finish = toFinish(choice) ?? reply.finish;
    // vLLM reports which stop sequence matched.
    if (typeof choice.stop_reason === 'string') reply.stopSequence = choice.stop_reason;
    return choice;
  }

  private readMessage(message: JsonObject, whole: boolean): void {
    this.output('reasoning', textOf(message.reasoning_content) || textOf(message.reasoning));
    for (const detail of objectsOf(message.reasoning_details)) this.addDetail(detail, whole);
    if (isObject(message.content)) throw malformedResponse('has content that is neither text nor a list');
    this.output('text', textOf(message.content));
    // Mistral's content can be a list, which includes its thinking.
    for (const part of objectsOf(message.content)) {
      for (const thought of objectsOf(part.thinking)) this.output('reasoning', textOf(thought.text));
      this.output('text', textOf(part.text));
    }
    this.output('refusal', textOf(message.refusal));
    const legacy = objectOf(message.function_call);
    const calls =
      Array.isArray(message.tool_calls) || !(legacy.name || legacy.arguments)
        ? objectsOf(message.tool_calls)
        : [{ index: 0, function: legacy }];
    for (const [position, call] of calls.entries()) {
      if (this.calls.isEmpty) this.flushDetails();
      this.calls.add(call, whole ? position : undefined);
    }
  }

  private output(type: 'reasoning' | 'text' | 'refusal', text: string): void {
    if (text === '') return;
    if (!this.calls.isEmpty) return this.calls.holdUntilFlush(type, text);
    if (type !== 'reasoning') this.flushDetails();
    this.reply[type](text);
  }

  private addDetail(detail: JsonObject, whole: boolean): void {
    this.reply.hold(JSON.stringify(detail));
    const last = this.details.at(-1);
    const continues = !whole && last?.type === detail.type && last?.index === detail.index && !detail.data;
    if (last === undefined || !continues) return void this.details.push({ ...detail });
    for (const name of ['text', 'summary']) if (detail[name]) last[name] = textOf(last[name]) + textOf(detail[name]);
    if (detail.signature) last.signature = detail.signature;
  }

  private flushDetails(): void {
    if (this.details.length > 0) this.reply.addSignature({ kind: 'details', data: JSON.stringify(this.details) });
    this.details = [];
  }
}

function toFinish(choice: JsonObject): Finish | undefined {
  const reason = finishReason(choice);
  if (reason === undefined) return undefined;
  if (isFiltered(choice)) return 'content_filter';
  if (reason === 'tool_calls' || reason === 'function_call') return 'tool_calls';
  return ['length', 'model_length', 'model_context_window_exceeded'].includes(reason) ? 'length' : 'stop';
}
