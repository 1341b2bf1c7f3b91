import type { ResponseContext } from '../client-request';
import { readErrorReport } from '../errors/error-report';
import { objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import type { Decoder } from '../neutral/codecs';
import type { Reply } from '../neutral/reply';
import { readSearchItem } from '../search/openai-searches';
import { tierOf } from '../usage-fields';
import { finalResponse, finishOf } from './response-status';
import { readResponsesExtras, readResponsesUsage, withHostedCall } from './responses-usage';

/** The separator between the parts of a reasoning summary. */
const BREAK = '\n\n';

/** Reads a response or its events. An item that had no deltas is read in full when it is done. */
export class ResponsesDecoder implements Decoder {
  ended = false;
  /** The item that has been added but is not done, and the length of its content that has arrived. */
  private open: JsonObject | undefined = undefined;
  private streamed = 0;
  private itemsDone = 0;
  private overtaken = false;
  /** Finished reasoning that waits for the next item, because the two must be sent back to the provider together. */
  private reasoning: JsonObject | undefined = undefined;

  constructor(
    private readonly reply: Reply,
    private readonly context: ResponseContext,
  ) {}

  readBody(response: JsonObject): void {
    const { reply } = this;
    reply.model ??= textOf(response.model) || undefined;
    reply.usage = readResponsesUsage(response, reply.extras.tools);
    if (reply.usage === undefined) Object.assign(reply.extras, readResponsesExtras(response, reply.extras.tools));
    this.ended = true;
    const finish = finishOf(response, this.context);
    for (const item of objectsOf(response.output).slice(this.itemsDone)) this.finishItem(item);
    reply.finish = finish;
  }

  event(event: JsonObject, name: string): void {
    const { reply } = this;
    const type = textOf(event.type) || name;
    const delta = textOf(event.delta);
    switch (type) {
      case 'response.output_text.delta':
        return this.grow('text', delta);
      case 'response.refusal.delta':
        return this.grow('refusal', delta);
      case 'response.function_call_arguments.delta':
        // Fragments of any call but the open one are ignored. Their arguments are read later, from the complete item.
        if (this.open !== undefined && (event.item_id ?? this.open.id) === this.open.id) this.grow('arguments', delta);
        return;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        return this.grow('reasoning', delta);
      case 'response.reasoning_summary_part.added':
        return this.streamed ? reply.reasoning(BREAK) : undefined;
      case 'response.created':
        reply.model = textOf(objectOf(event.response).model) || undefined;
        reply.extras.serviceTier = tierOf(objectOf(event.response).service_tier);
        return;
      case 'response.output_item.added':
        return this.open?.type === 'function_call' ? undefined : this.startItem(objectOf(event.item));
      case 'response.output_item.done':
        reply.extras.tools = withHostedCall(reply.extras.tools, objectOf(event.item));
        return this.takeDone(objectOf(event.item));
    }
    const report = readErrorReport(event);
    if (report !== undefined) throw this.context.classifyError(report);
    const final = finalResponse(type, event);
    if (final !== undefined) this.readBody(final);
  }

  flush(next?: JsonObject): void {
    const { reasoning } = this;
    this.reasoning = undefined;
    // A search is not sent back, and OpenAI refuses reasoning without the item that followed it.
    const data = next?.type === 'web_search_call' ? '' : textOf(reasoning?.encrypted_content);
    if (data !== '') this.reply.addSignature({ kind: 'item', data, id: textOf(reasoning?.id), next: textOf(next?.id) });
    else if (reasoning !== undefined) this.reply.endBlock();
  }

  private grow(method: 'text' | 'refusal' | 'reasoning' | 'arguments', text: string): void {
    this.streamed += text.length;
    this.reply[method](text);
  }

  private startItem(item: JsonObject): void {
    this.flush(item);
    this.open = item;
    this.streamed = 0;
    if (item.type === 'reasoning' || item.type === 'web_search_call') this.reply.beginReasoning();
    if (item.type === 'function_call') this.reply.call(textOf(item.call_id), textOf(item.name));
  }

  /**
   * Reads a finished item. Items are read in order, so one that finishes while a call is still open waits for the final
   * response.
   */
  private takeDone(item: JsonObject): void {
    this.overtaken ||= this.open?.type === 'function_call' && this.open.call_id !== item.call_id;
    if (!this.overtaken) this.finishItem(item);
  }

  private finishItem(item: JsonObject): void {
    const { reply } = this;
    if (this.open === undefined && !this.streamed) this.startItem(item);
    if (item.type === 'function_call') reply.arguments(textOf(item.arguments).slice(this.streamed));
    else if (!this.streamed) this.readContent(item);
    if (reply.showsSearch) readSearchItem(item, reply);
    if (item.type === 'reasoning') this.reasoning = item;
    else reply.endBlock();
    this.open = undefined;
    this.streamed = 0;
    this.itemsDone++;
  }

  private readContent(item: JsonObject): void {
    const { reply } = this;
    if (item.type === 'reasoning') {
      return reply.reasoning(
        [...objectsOf(item.summary), ...objectsOf(item.content)].map(({ text }) => textOf(text)).join(BREAK),
      );
    }
    for (const part of item.type === 'message' ? objectsOf(item.content) : []) {
      reply.text(textOf(part.text));
      reply.refusal(textOf(part.refusal));
    }
  }
}
