import { objectOf } from '../json/json-value';
import type { EventFormat } from '../text/event-format';

/** For each path that holds streamed text, the delta that continues it. */
const DELTAS = new Map<string, (text: string) => object>([
  ['delta.text', (text) => ({ text })],
  ['delta.toolUse.input', (input) => ({ toolUse: { input } })],
]);

/** In a Converse stream, each content block is a channel. */
export const converseEvents: EventFormat = {
  channelsOf({ contentBlockIndex, delta, start, stopReason }) {
    // Reasoning cannot be edited, because its signature arrives at the end of the block.
    if (Object.keys(objectOf(delta)).join() === 'reasoningContent') return undefined;
    const key = `block ${JSON.stringify(contentBlockIndex)}`;
    return {
      channelAt(path) {
        const write = DELTAS.get(path);
        return write && { key, event: (text) => ({ contentBlockIndex, delta: write(text) }) };
      },
      // The event that stops a block has only the block's index.
      closes: (other) => stopReason !== undefined || (other === key && delta === undefined && start === undefined),
    };
  },
};
