import { objectOf } from '../json/json-value';
import type { EventFormat } from '../text/event-format';

/** For each path that holds streamed text, the type and the field of the delta that continues it. */
const DELTAS = new Map([
  ['content_block.text', ['text_delta', 'text']],
  ['delta.text', ['text_delta', 'text']],
  ['delta.partial_json', ['input_json_delta', 'partial_json']],
]);

/** In a Messages stream, each content block is a channel. */
export const messagesEvents: EventFormat = {
  channelsOf({ type, index, delta }) {
    // Thinking cannot be edited, because its signature arrives at the end of the block.
    if (objectOf(delta).type === 'thinking_delta') return undefined;
    const key = `block ${JSON.stringify(index)}`;
    return {
      channelAt(path) {
        const [kind, field = ''] = DELTAS.get(path) ?? [];
        if (kind === undefined || type === 'message_delta') return undefined;
        return { key, event: (text) => ({ type: 'content_block_delta', index, delta: { type: kind, [field]: text } }) };
      },
      closes: (other) =>
        type === 'message_delta' || type === 'message_stop' || (type === 'content_block_stop' && other === key),
    };
  },
};
