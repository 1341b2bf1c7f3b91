import { parseObject } from '../json/json-value';
import type { Message, Part } from './message-format';

export const GAP = '[…]';

/** Texts are shortened to no less than this. After that, the oldest parts are left out. */
const MIN_TEXT_LENGTH = 200;
const MAX_NAME_LENGTH = 200;
/** No part's JSON is smaller. */
const MIN_PART_SIZE = 24;
/** Arguments with more brackets than this stay a string, which bounds their nesting. */
const MAX_BRACKETS = 500;

const FINISH_REASONS: readonly (readonly [RegExp, string])[] = [
  [/^(?:stop|end_turn|stop_sequence|completed)$/, 'stop'],
  [/^(?:length|max_tokens|max_output_tokens|model_context_window_exceeded)$/, 'length'],
  [/^(?:tool_calls|tool_use|function_call)$/, 'tool_call'],
  [
    /^(?:content_filter(?:ed)?|refusal|safety|guardrail_intervened|prohibited_content|blocklist|spii)$/,
    'content_filter',
  ],
];

export interface Written {
  /** Absent if there is nothing to show, or if nothing fits. */
  readonly json: string | undefined;
  readonly isTruncated: boolean;
}

/**
 * Writes messages as OpenTelemetry's GenAI conventions define them, in at most `maxSize` bytes of valid JSON. Long texts
 * lose their middles first, and then the oldest parts are left out. `GAP` marks each place.
 */
export function writeMessages(
  messages: readonly Message[],
  kind: 'system' | 'input' | 'output',
  maxSize: number,
): Written {
  const total = messages.reduce((sum, { parts }) => sum + parts.length, 0);
  if (kind === 'output' ? messages.length === 0 : total === 0) return { json: undefined, isTruncated: false };
  let count = Math.min(total, Math.ceil(maxSize / MIN_PART_SIZE));
  let length = maxSize;
  for (;;) {
    const kept = count === total ? messages : newest(messages, count);
    const lengths = kept.flatMap(({ parts }) => parts.map(({ text = '' }) => text.length));
    if (lengths.reduce((sum, one) => sum + Math.min(one, length), 0) <= maxSize) {
      const written = kept.map((message) => ({
        role: shortened(message.role, MAX_NAME_LENGTH),
        parts: message.parts.map((part) => writePart(part, length)),
        finish_reason: kind === 'output' ? finishReason(message) : undefined,
      }));
      const json = JSON.stringify(kind === 'system' ? written.flatMap(({ parts }) => parts) : written);
      if (Buffer.byteLength(json) <= maxSize)
        return { json, isTruncated: count < total || lengths.some((one) => one > length) };
    }
    if (length > MIN_TEXT_LENGTH) length = Math.max(Math.floor(length * 0.7), MIN_TEXT_LENGTH);
    else if (count > 1) count = Math.floor(count * 0.7);
    else return { json: undefined, isTruncated: true };
  }
}

/** Keeps the last `count` parts, after a part that marks the gap. */
function newest(messages: readonly Message[], count: number): Message[] {
  const kept: Message[] = [];
  for (let i = messages.length - 1, left = count; i >= 0 && left > 0; i--) {
    const message = messages[i] as Message;
    const parts = message.parts.slice(-left);
    left -= parts.length;
    if (parts.length > 0) kept.push({ ...message, parts: left > 0 ? parts : [{ type: 'text', text: GAP }, ...parts] });
  }
  return kept.reverse();
}

function writePart(part: Part, length: number): object {
  const { type } = part;
  if (part.text === undefined) return { type: 'text', content: `[${shortened(type, MAX_NAME_LENGTH)}]` };
  const text = shortened(part.text, length);
  const id = part.id && shortened(part.id, MAX_NAME_LENGTH);
  if (type === 'tool_call_response') return { type, id, response: text };
  if (type !== 'tool_call') return { type: 'text', content: text };
  const isParsed = text === part.text && text.split(/[[{]/, MAX_BRACKETS + 1).length <= MAX_BRACKETS;
  const name = shortened(part.name ?? '', MAX_NAME_LENGTH);
  return { type, id, name, arguments: (isParsed ? parseObject(text || '{}') : undefined) ?? text };
}

function shortened(text: string, length: number): string {
  if (text.length <= length) return text.toWellFormed();
  const half = Math.max((length - GAP.length) >> 1, 1);
  const [head, tail] = [text.slice(0, half), text.slice(-half)];
  return (head.replace(/[\ud800-\udbff]$/, '') + GAP + tail.replace(/^[\udc00-\udfff]/, '')).toWellFormed();
}

/** A response that never gave a reason was cut off. */
function finishReason({ finish = 'error', parts }: Message): string {
  const given = finish.slice(0, MAX_NAME_LENGTH).toLowerCase();
  const reason = FINISH_REASONS.find(([names]) => names.test(given))?.[1] ?? given;
  return reason === 'stop' && parts.at(-1)?.type === 'tool_call' ? 'tool_call' : reason;
}
