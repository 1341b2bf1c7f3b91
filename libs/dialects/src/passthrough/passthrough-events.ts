import { chatEvents } from '../chat/chat-events';
import { responsesEvents } from '../responses/responses-events';
import type { EventFormat } from '../text/event-format';

/**
 * On a passthrough endpoint the server chooses the event format. Completions and vLLM's transcriptions stream
 * `choices` as Chat does, and OpenAI's transcriptions stream `*.delta` events as Responses does.
 */
export const passthroughEvents: EventFormat = {
  sequenceField: responsesEvents.sequenceField,
  channelsOf(event) {
    if (event.type === 'speech.audio.delta') return undefined;
    return (Array.isArray(event.choices) ? chatEvents : responsesEvents).channelsOf(event);
  },
};
