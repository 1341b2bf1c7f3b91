import { ByteList, GatewayError, formatDuration } from '@sluice/core';
import type { StreamSink } from '@sluice/streaming';

/** How long the rest of a refused request's body is read and discarded. */
export const LINGER_MS = 5000;

export interface WriterLimits {
  readonly sendTimeout: number;
  readonly heartbeatInterval: number;
}

/** The owner of a response, as its writer sees it. */
export interface ResponseListener {
  /** Returns the headers of a stream, as alternating names and values. Called just before they are sent. */
  headers(): string[];
  /** Returns the text that keeps a quiet stream alive. */
  heartbeat(): string;
  /** Called once: without a reason when the response has been sent, or with the reason why it never will be. */
  closed(reason: GatewayError | undefined): void;
}

/** The status and type of a response that is neither JSON nor events, such as audio or a file. */
export interface RawFormat {
  readonly status: number;
  readonly contentType: string;
}

/**
 * Delivers one response, over any transport. Stream text is latin1, with one character for each byte. A response ends
 * with exactly one call of `send`, `endStream` or `destroy`.
 */
export interface ResponseWriter extends StreamSink {
  /** True while a stream is awaited or under way, so that silence is filled with heartbeats. */
  sendsHeartbeats: boolean;
  rawFormat: RawFormat | undefined;
  /** The content type of a stream that is not sent as server-sent events. */
  streamType?: string;
  readonly headersSent: boolean;
  /** How much of the response the operating system has not accepted yet. */
  readonly unsentBytes: number;
  /** Must be called before any other method. */
  open(listener: ResponseListener, limits: WriterLimits): void;
  /** Sends a non-streaming response. `headers` holds alternating names and values, and may be added to. */
  send(status: number, headers: string[], body: ByteList): void;
  endStream(text: string): void;
  /** Breaks the connection, or resets the HTTP/2 stream. A response in a raw format has no other way to say that it is incomplete. */
  destroy(): void;
  /** Sends a heartbeat if one is due, and notices a client that has left or stalled. Call it several times a second. */
  tick(now: number): void;
}

/** Adds the headers that describe the body of a non-streaming response. An error is always JSON. */
export function addBodyHeaders(headers: string[], status: number, body: ByteList, { rawFormat }: ResponseWriter): void {
  const type = status === 200 ? rawFormat?.contentType : undefined;
  headers.push('content-type', type ?? 'application/json', 'content-length', `${body.length}`);
}

/** Returns true if a response that has been silent for `quietMs` needs a heartbeat. A raw format has none. */
export function isHeartbeatDue(
  { sendsHeartbeats, rawFormat }: ResponseWriter,
  quietMs: number,
  limits: WriterLimits,
): boolean {
  return sendsHeartbeats && rawFormat === undefined && quietMs >= limits.heartbeatInterval;
}

/** Returns the headers of a streamed response, as alternating names and values. */
export function streamHeaders(listener: ResponseListener, { rawFormat, streamType }: ResponseWriter): string[] {
  const headers = listener.headers();
  headers.push(
    'content-type',
    rawFormat?.contentType ?? streamType ?? 'text/event-stream; charset=utf-8',
    'cache-control',
    'no-cache',
  );
  // nginx buffers a proxied response unless it is told not to.
  headers.push('x-accel-buffering', 'no');
  return headers;
}

/** Returns the reason to give a `ResponseListener` when its client has left, or has stopped reading. */
export function disconnectError(isStalled: boolean, { sendTimeout }: WriterLimits): GatewayError {
  const [code, message] = isStalled
    ? ['client_stalled', `The client read nothing for ${formatDuration(sendTimeout)}.`]
    : ['client_closed', 'The client closed the connection.'];
  return new GatewayError({ kind: 'cancelled', status: 499, code, message });
}

/** Sends nothing, for a call whose result the gateway uses itself. */
export class NullWriter implements ResponseWriter {
  sendsHeartbeats = false;
  rawFormat = undefined;
  readonly headersSent = false;
  readonly unsentBytes = 0;
  protected limits: WriterLimits | undefined = undefined;
  private listener: ResponseListener | undefined = undefined;
  readonly whenDrained = (): void => undefined;
  readonly tick = this.whenDrained;
  readonly write = (): boolean => true;
  readonly endStream = (): void => this.listener?.closed(undefined);
  readonly destroy = this.endStream;
  readonly send: ResponseWriter['send'] = this.endStream;

  open(listener: ResponseListener, limits: WriterLimits): void {
    this.listener = listener;
    this.limits = limits;
  }
}
