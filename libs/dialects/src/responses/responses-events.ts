import { textOf } from '../json/json-value';
import type { EventFormat } from '../text/event-format';

/** Events that carry base64, or reasoning whose signature arrives only at its end. */
const UNSCANNED = /^response\.(?:reasoning\w*|audio|output_audio)\.\w+$/;

/** In a Responses stream, each content part and each tool call is a channel. */
export const responsesEvents: EventFormat = {
  sequenceField: 'sequence_number',
  channelsOf(event) {
    const type = textOf(event.type);
    if (UNSCANNED.test(type)) return undefined;
    const prefix = `item ${JSON.stringify(event.output_index)} `;
    const key = `${prefix}${JSON.stringify(event.content_index)}`;
    const isLast = type === 'response.completed' || type === 'response.incomplete';
    return {
      channelAt: (path) =>
        path === 'delta' && type.endsWith('.delta')
          ? { key, isRepeated: true, event: (delta) => ({ ...event, delta, logprobs: event.logprobs && [] }) }
          : undefined,
      closes: (other) =>
        isLast ||
        (type.endsWith('.done') && (event.content_index === undefined ? other.startsWith(prefix) : other === key)),
    };
  },
};

/** Returns OpenAI's keep-alive event. */
export function keepAliveEvent(sequence: number): string {
  return `event: keepalive\ndata: {"type":"keepalive","sequence_number":${sequence}}\n\n`;
}
