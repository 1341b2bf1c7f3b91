import { objectsOf, type JsonObject } from '../json/json-value';

/** A part of a message. `text` is a call's arguments or a tool's result, and is absent for media and unknown parts. */
export interface Part {
  readonly type: string;
  readonly id?: string;
  readonly name?: string;
  readonly text?: string;
}

export interface Message {
  readonly role: string;
  readonly parts: readonly Part[];
  /** The reason in the dialect's own words. */
  readonly finish?: string;
}

export interface Prompt {
  /** The instructions that the dialect keeps apart from the messages. */
  readonly system: readonly Part[];
  readonly messages: readonly Message[];
}

/** Receives the pieces of a streamed response. */
export interface OutputSink {
  /** Continues the part that has this key, or starts it. With no key, the part is complete. */
  append(choice: number, key: string | undefined, part: Part): void;
  end(choice: number, reason: unknown): void;
}

/**
 * Reads one dialect's messages for a trace. Unlike a codec it refuses nothing, since it also sees requests that are
 * never translated. It leaves out reasoning, which guardrails cannot redact once it is signed.
 */
export interface MessageFormat {
  prompt(body: JsonObject): Prompt;
  response(body: JsonObject): Message[];
  event(event: JsonObject, sink: OutputSink): void;
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function textParts(value: unknown): Part[] {
  return typeof value === 'string' && value !== '' ? [{ type: 'text', text: value }] : [];
}

/** Reads content that is a string or a list of blocks. */
export function partsOf(content: unknown, read: (block: JsonObject) => Part[]): Part[] {
  return typeof content === 'string' ? textParts(content) : objectsOf(content).flatMap(read);
}

export function toolCall(id: unknown, name: unknown, input: unknown): Part {
  return { type: 'tool_call', id: stringOf(id), name: stringOf(name), text: jsonText(input) };
}

/** `content` is a string, the parts of the result, or any JSON object. */
export function toolResult(id: unknown, content: string | Part[] | JsonObject): Part {
  const text = Array.isArray(content)
    ? content.map((part) => part.text ?? `[${part.type}]`).join('\n')
    : jsonText(content);
  return { type: 'tool_call_response', id: stringOf(id), text };
}

/** Stands for media and for anything else whose content is not exported. */
export function omitted(type: unknown): Part[] {
  return [{ type: stringOf(type) ?? 'unknown' }];
}

export function jsonText(value: unknown): string {
  try {
    return stringOf(value) ?? JSON.stringify(value) ?? '';
  } catch {
    return '[nested too deeply]';
  }
}
