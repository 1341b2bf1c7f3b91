import type { Endpoint } from '@sluice/core';
import { bodyDialectOf } from '../client-dialects';
import { eventNotAnObject } from '../errors/response-errors';
import { parseObject, type JsonObject } from '../json/json-value';
import { passthroughEvents } from '../passthrough/passthrough-events';
import type { TextChannel, EventChannels, EventFormat } from './event-format';
import { findResponseTexts } from './find-texts';
import type { TextLocation } from './text-location';

/** The text in one stream event. */
export interface TextEvent extends Omit<EventChannels, 'channelAt'> {
  /** The parsed event. Absent if the event is not scanned. */
  readonly event?: JsonObject;
  /** The strings that continue a channel. */
  readonly pieces: readonly { readonly location: TextLocation; readonly channel: TextChannel }[];
  /** The texts that are complete within this event. */
  readonly others: readonly TextLocation[];
}

const NO_TEXT: TextEvent = { pieces: [], others: [], closes: () => false };

/** Returns the format of the events that an endpoint streams to its clients. */
export function eventFormatOf(endpoint: Endpoint): EventFormat {
  return bodyDialectOf(endpoint)?.events ?? passthroughEvents;
}

/** Finds every text in an event's data. The format decides only which texts are pieces of a longer one. */
export function readTextEvent(data: Buffer, format: EventFormat): TextEvent {
  const text = data.toString();
  if (text.startsWith('[DONE]')) return { ...NO_TEXT, closes: () => true };
  const event = parseObject(text);
  if (event === undefined) throw eventNotAnObject();
  const channels = format.channelsOf(event);
  if (channels === undefined) return NO_TEXT;
  const pieces: { location: TextLocation; channel: TextChannel }[] = [];
  const others: TextLocation[] = [];
  for (const location of findResponseTexts(data)) {
    const channel = location.kind === 'string' ? channels.channelAt(location.path) : undefined;
    if (channel === undefined) others.push(location);
    else pieces.push({ location, channel });
  }
  return { event, pieces, others, closes: channels.closes, movesPast: channels.movesPast };
}
