import { objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { StopMatcher, compileStops } from './stop-matcher';
import type { StopEditor } from './with-stops';

/** Applies stop sequences to the text blocks of a Messages response. */
export class MessagesStops implements StopEditor {
  private readonly matcher: StopMatcher;

  constructor(sequences: readonly string[]) {
    this.matcher = new StopMatcher(compileStops(sequences));
  }

  private get reason(): JsonObject | undefined {
    const { matched } = this.matcher;
    return matched === undefined ? undefined : { stop_reason: 'stop_sequence', stop_sequence: matched };
  }

  event(event: JsonObject): string {
    const { type, index } = event;
    const delta = objectOf(event.delta);
    if (this.reason !== undefined) {
      if (type === 'message_delta') return write({ ...event, delta: { ...delta, ...this.reason } });
      return textOf(type).startsWith('content_block') ? '' : write(event);
    }
    const block = objectOf(event.content_block);
    if (block.type === 'text')
      return write({ ...event, content_block: { ...block, text: '' } }) + this.text(index, textOf(block.text));
    if (delta.type === 'text_delta') return this.text(index, textOf(delta.text));
    return (type === 'content_block_stop' ? writeText(index, this.matcher.flush()) : '') + write(event);
  }

  body(message: JsonObject): JsonObject {
    const blocks = objectsOf(message.content);
    for (const [index, block] of blocks.entries()) {
      if (block.type !== 'text') continue;
      const text = this.matcher.push(textOf(block.text));
      this.matcher.flush();
      if (this.reason === undefined) continue;
      return { ...message, ...this.reason, content: blocks.slice(0, index).concat(text ? { ...block, text } : []) };
    }
    return message;
  }

  private text(index: unknown, piece: string): string {
    const sent = writeText(index, this.matcher.push(piece));
    return this.reason === undefined ? sent : sent + write({ type: 'content_block_stop', index });
  }
}

function writeText(index: unknown, text: string): string {
  return text === '' ? '' : write({ type: 'content_block_delta', index, delta: { type: 'text_delta', text } });
}

function write(event: JsonObject): string {
  return `event: ${textOf(event.type).replace(/\W/g, '')}\ndata: ${JSON.stringify(event)}\n\n`;
}
