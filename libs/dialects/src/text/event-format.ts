import type { JsonObject } from '../json/json-value';

/** How the events of a stream carry text. */
export interface EventFormat {
  /** Returns the channels of one event, or `undefined` if the event must not be scanned. */
  channelsOf(event: JsonObject): EventChannels | undefined;
  /** Matches the paths of output that arrives whole in one event, which the content log keeps beside the channels. */
  readonly wholeOutput?: RegExp;
  /** The field that numbers the events, if the format has one. */
  readonly sequenceField?: string;
}

/** A text that a stream delivers in pieces, such as one content block or the arguments of one tool call. */
export interface TextChannel {
  readonly key: string;
  /** True if later events repeat the channel's whole text. */
  readonly isRepeated?: boolean;
  /** Returns the data of an event that carries `text` on this channel. */
  event(text: string): JsonObject;
}

/** The channels that one event continues or ends. */
export interface EventChannels {
  /** Returns the channel of the string at this path, or `undefined` if that string is a complete text. */
  readonly channelAt: (path: string) => TextChannel | undefined;
  /** Returns true if no text can follow on the channel after this event. */
  readonly closes: (key: string) => boolean;
  /** Returns true if the event has moved on to another tool call. Only a provider that interleaves calls returns to the channel. */
  readonly movesPast?: (key: string) => boolean;
}
