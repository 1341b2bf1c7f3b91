import { malformedAnswer } from '@sluice/core';
import { isObject, objectOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { findAnswerTexts, type TextPlace } from './find-texts';

/** A run of text that a stream delivers in pieces, such as one block or one call's arguments. */
export interface Channel {
  readonly key: string;
  /** The data of an event that would carry `text` on it. */
  event(text: string): JsonObject;
}

/** One event in a client's dialect, read for the text in it. */
export interface TextEvent {
  readonly pieces: readonly { readonly place: TextPlace; readonly channel: Channel }[];
  /** Texts that it holds whole. */
  readonly others: readonly TextPlace[];
  /** Whether nothing can follow on this channel, after its piece here if it has one. */
  closes(key: string): boolean;
  /** Whether it has gone on from this channel to another call. Only a provider that interleaves calls comes back. */
  leaves?(key: string): boolean;
}

const NOTHING: TextEvent = { pieces: [], others: [], closes: () => false };

/** These carry base64, or reasoning whose signature comes only at its end. */
const UNREAD = /^(?:response\.(?:reasoning\w*|audio|output_audio)\.\w+|speech\.audio\.delta)$/;

export function readTextEvent(data: Buffer): TextEvent {
  const text = data.toString();
  if (text.startsWith('[DONE]')) return { ...NOTHING, closes: () => true };
  const event = parseObject(text);
  if (event === undefined) throw malformedAnswer('has an event that is not a JSON object');
  const type = textOf(event.type);
  if (UNREAD.test(type) || objectOf(event.delta).type === 'thinking_delta') return NOTHING;
  const shape = Array.isArray(event.choices)
    ? choices(event)
    : type.startsWith('content_block')
      ? block(event)
      : item(event);
  const pieces: { place: TextPlace; channel: Channel }[] = [];
  const others: TextPlace[] = [];
  for (const place of findAnswerTexts(data)) {
    const channel = place.kind === 'string' ? shape.channelAt(place.path) : undefined;
    if (channel === undefined) others.push(place);
    else pieces.push({ place, channel });
  }
  return { pieces, others, closes: shape.closes, leaves: shape.leaves };
}

interface Shape {
  readonly channelAt: (path: string) => Channel | undefined;
  readonly closes: (key: string) => boolean;
  readonly leaves?: (key: string) => boolean;
}

/** Chat and Completions. A choice has no blocks, so its prose ends where something else in it begins. */
function choices(event: JsonObject): Shape {
  const all = event.choices as unknown[];
  const indexAt = (position: number): string => JSON.stringify(objectOf(all[position]).index ?? position);
  const [closed, left]: [string[], string[]] = [[], []];
  for (const [i, choice] of all.entries()) {
    const { finish_reason: finish, delta } = objectOf(choice);
    const { content, tool_calls: calls } = objectOf(delta);
    const hasCalls = Array.isArray(calls) && calls.length > 0;
    const index = indexAt(i);
    if (finish) closed.push(`${index} `);
    if (content || hasCalls) closed.push(`${index} reasoning`);
    if (hasCalls) {
      closed.push(`${index} content`);
      left.push(`${index} call `);
    }
  }
  return {
    channelAt(path) {
      const [, position, field] = /^choices\.(\d+)\.(?:delta\.|(?=text$))(.+)/.exec(path) ?? [];
      if (field === undefined || /^(?:annotations|reasoning_details)/.test(field)) return undefined;
      const steps = path.split('.');
      const call = steps[3] === 'tool_calls' ? objectOf(steps.slice(0, 5).reduce<unknown>(step, event)) : undefined;
      const name =
        call === undefined ? field : `call ${JSON.stringify(call.index ?? call.id ?? steps[4])} ${steps.at(-1)}`;
      const { id, object, created, model } = event;
      return {
        key: `${indexAt(Number(position))} ${name}`,
        event: (text) => ({ ...(only(event, steps, text) as JsonObject), id, object, created, model }),
      };
    },
    closes: (key) => closed.some((start) => key.startsWith(start)),
    leaves: (key) => left.some((start) => key.startsWith(start)),
  };
}

function step(value: unknown, name: string): unknown {
  return (value as Record<string, unknown> | undefined)?.[name];
}

/** What lies on the way to one text, with nothing beside it but what says where it belongs. */
function only(value: unknown, [name, ...rest]: readonly string[], text: string): unknown {
  if (name === undefined) return text;
  const inner = only(step(value, name), rest, text);
  if (!isObject(value)) return [inner];
  return {
    index: value.index,
    id: value.index === undefined ? value.id : undefined,
    type: value.type,
    [name]: inner,
    ...('finish_reason' in value && { finish_reason: null }),
  };
}

const BLOCK_FIELDS = new Map([
  ['content_block.text', ['text_delta', 'text']],
  ['delta.text', ['text_delta', 'text']],
  ['delta.partial_json', ['input_json_delta', 'partial_json']],
]);

/** Messages. */
function block({ type, index }: JsonObject): Shape {
  const key = `block ${JSON.stringify(index)}`;
  return {
    channelAt(path) {
      const [kind, field = ''] = BLOCK_FIELDS.get(path) ?? [];
      if (kind === undefined) return undefined;
      return { key, event: (text) => ({ type: 'content_block_delta', index, delta: { type: kind, [field]: text } }) };
    },
    closes: (other) => type === 'content_block_stop' && other === key,
  };
}

/** Responses and transcriptions, and the events that end a message. */
function item(event: JsonObject): Shape {
  const type = textOf(event.type);
  const prefix = `item ${JSON.stringify(event.output_index)} `;
  const key = `${prefix}${JSON.stringify(event.content_index)}`;
  const isLast = /^(?:message_(?:delta|stop)|response\.(?:completed|incomplete))$/.test(type);
  return {
    channelAt: (path) =>
      path === 'delta' && type.endsWith('.delta')
        ? { key, event: (delta) => ({ ...event, delta, logprobs: event.logprobs && [] }) }
        : undefined,
    closes: (other) =>
      isLast ||
      (type.endsWith('.done') && (event.content_index === undefined ? other.startsWith(prefix) : other === key)),
  };
}
