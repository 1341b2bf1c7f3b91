import type { ByteList, Endpoint } from '@sluice/core';
import { bodyDialectOf } from '../client-dialects';
import type { ClientDialectName } from '../destination';
import { objectOf, parseObject, type JsonObject } from '../json/json-value';
import { converseFormat, geminiFormat, messagesFormat } from './block-formats';
import { stringOf, type MessageFormat, type OutputSink, type Part } from './message-format';
import { chatFormat, responsesFormat } from './openai-formats';
import { GAP, writeMessages } from './write-messages';

const FORMATS: Readonly<Record<ClientDialectName, MessageFormat>> = {
  chat: chatFormat,
  responses: responsesFormat,
  messages: messagesFormat,
  gemini: geminiFormat,
  converse: converseFormat,
};

const MAX_CHOICES = 128;
/** What a streamed part costs in addition to its texts, which bounds the number of parts. */
const PART_OVERHEAD = 24;

export interface TracedInput {
  readonly system: string | undefined;
  readonly input: string | undefined;
  /** The id of the conversation that the body names. */
  readonly conversation: string | undefined;
  readonly isTruncated: boolean;
}

export interface TracedOutput {
  readonly output: string | undefined;
  readonly isTruncated: boolean;
}

/** Returns a request's `gen_ai.system_instructions` and `gen_ai.input.messages`, each of at most `maxSize` bytes. */
export function traceInput(bytes: ByteList, endpoint: Endpoint, maxSize: number): TracedInput {
  const body = parseObject(bytes.read(String)) ?? {};
  const prompt = formatOf(endpoint).prompt(body);
  const system = writeMessages([{ role: 'system', parts: prompt.system }], 'system', maxSize);
  const input = writeMessages(prompt.messages, 'input', maxSize);
  return {
    system: system.json,
    input: input.json,
    conversation: stringOf(body.conversation) ?? stringOf(objectOf(body.conversation).id),
    isTruncated: system.isTruncated || input.isTruncated,
  };
}

/** Returns the `gen_ai.output.messages` of a non-streaming response. */
export function traceOutput(bytes: ByteList, endpoint: Endpoint, maxSize: number): TracedOutput {
  const messages = formatOf(endpoint).response(parseObject(bytes.read(String)) ?? {});
  const { json, isTruncated } = writeMessages(messages, 'output', maxSize);
  return { output: json, isTruncated };
}

interface Choice {
  readonly parts: Map<string | symbol, Part>;
  finish?: string;
}

/** Builds `gen_ai.output.messages` from a stream's events. It keeps the first `maxSize` characters. */
export class StreamedOutput implements OutputSink {
  private readonly format: MessageFormat;
  private readonly choices = new Map<number, Choice>();
  private room: number;

  constructor(
    endpoint: Endpoint,
    private readonly maxSize: number,
  ) {
    this.format = formatOf(endpoint);
    this.room = maxSize;
  }

  add(event: JsonObject): void {
    this.format.event(event, this);
  }

  append(index: number, key: string | symbol = Symbol(), piece: Part): void {
    const parts = this.choice(index)?.parts;
    if (parts === undefined || this.room < 0) return;
    const old = parts.get(key);
    if (old === undefined)
      this.room -= PART_OVERHEAD + piece.type.length + (piece.id?.length ?? 0) + (piece.name?.length ?? 0);
    const added = piece.text ?? '';
    const kept = added.length > this.room ? added.slice(0, Math.max(this.room, 0)) + GAP : added;
    this.room -= added.length;
    parts.set(key, piece.text === undefined ? (old ?? piece) : { ...(old ?? piece), text: (old?.text ?? '') + kept });
  }

  end(index: number, reason: unknown): void {
    const choice = typeof reason === 'string' && reason !== '' ? this.choice(index) : undefined;
    if (choice !== undefined) choice.finish = reason as string;
  }

  finish(): TracedOutput {
    const messages = [...this.choices]
      .sort(([a], [b]) => a - b)
      .map(([, { parts, finish }]) => ({ role: 'assistant', parts: [...parts.values()], finish }));
    const { json, isTruncated } = writeMessages(messages, 'output', this.maxSize);
    return { output: json, isTruncated: isTruncated || this.room < 0 };
  }

  private choice(index: number): Choice | undefined {
    if (!this.choices.has(index) && this.choices.size < MAX_CHOICES) this.choices.set(index, { parts: new Map() });
    return this.choices.get(index);
  }
}

function formatOf(endpoint: Endpoint): MessageFormat {
  return FORMATS[bodyDialectOf(endpoint)?.name ?? 'chat'];
}
