import type { GatewayError, Usage } from '@sluice/core';
import type { SseEvent } from './sse-framer';

/** Interprets a provider's stream for one dialect. A codec is synchronous, and the relay does all the waiting. */
export interface StreamCodec {
  /** The number of events with content so far. The first one commits the request to this provider. */
  readonly contentEvents: number;
  /** True once the provider has said that the response is complete, though its usage may follow. */
  readonly finished: boolean;
  /** True once the provider has said that no more events follow. */
  readonly ended: boolean;
  /** The usage that the provider reported, or else an estimate if there was any content. */
  readonly usage: Usage | undefined;
  /** Returns the latin1 text to send to the client for an event. Throws if the event reports an error. */
  event(event: SseEvent): string;
  /** Throws if text outside any event reports an error. */
  stray(text: string): void;
  /** Returns the text that ends a successful stream. Throws if the stream did not succeed. */
  close(): string;
  /**
   * `failure` and `heartbeat` are for dialects whose error and heartbeat events depend on what has been sent. A result
   * of `undefined` selects the dialect's usual form.
   */
  failure?(error: GatewayError): string | undefined;
  heartbeat?(): string | undefined;
}
