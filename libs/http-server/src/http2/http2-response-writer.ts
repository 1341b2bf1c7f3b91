import type { Http2ServerResponse, OutgoingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { performance } from 'node:perf_hooks';
import type { ByteList } from '@sluice/core';
import {
  LINGER_MS,
  addBodyHeaders,
  disconnectError,
  isHeartbeatDue,
  streamHeaders,
  type RawFormat,
  type ResponseListener,
  type ResponseWriter,
  type WriterLimits,
} from '../response-writer';

/**
 * The stream is given about this much at a time. Node reports nothing about a write until all of it has been sent, so a
 * slow client would look stalled, and a large write would make Node refuse the connection's next requests.
 */
export const SLICE_BYTES = 64 * 1024;

/** HTTP/2 forbids these headers, and Node throws if a response has one. */
const CONNECTION_SPECIFIC = /^(?:connection|http2-settings|keep-alive|proxy-connection|te|transfer-encoding|upgrade)$/;

/** Writes a response to an HTTP/2 stream, with backpressure and heartbeats. */
export class Http2ResponseWriter implements ResponseWriter {
  sendsHeartbeats = false;
  rawFormat: RawFormat | undefined = undefined;
  streamType: string | undefined = undefined;
  headersSent = false;
  private readonly stream: ServerHttp2Stream;
  private listener!: ResponseListener;
  private limits!: WriterLimits;
  /** What the stream has not been given yet. */
  private queue: Buffer[] = [];
  private queuedBytes = 0;
  private onDrained: (() => void)[] = [];
  private isEnding = false;
  private closed = false;
  private stalled = false;
  /** True if the client has taken some bytes, or a write has found none waiting, since the last tick. */
  private progressed = true;
  private progressAt = 0;
  private lingerUntil = Infinity;

  constructor(private readonly response: Http2ServerResponse) {
    this.stream = response.stream;
  }

  open(listener: ResponseListener, limits: WriterLimits): void {
    this.listener = listener;
    this.limits = limits;
    // A reset also ends the request's body as if it were complete. `aborted` comes first, so the call never uses it.
    this.stream.on('aborted', () => this.close()).on('close', () => this.close());
  }

  get unsentBytes(): number {
    return this.queuedBytes + this.stream.writableLength;
  }

  write(text: string): boolean {
    this.startStream();
    this.enqueue(Buffer.from(text, 'latin1'));
    this.flush();
    return this.unsentBytes < SLICE_BYTES;
  }

  whenDrained(callback: () => void): void {
    this.onDrained.push(callback);
  }

  endStream(text: string): void {
    this.startStream();
    this.end([Buffer.from(text, 'latin1')]);
  }

  /** Resets the stream with an error. Its `close` method would first end it, as if the response were complete. */
  destroy(): void {
    this.stream.destroy(new Error('The response is incomplete.'));
  }

  send(status: number, headers: string[], body: ByteList): void {
    addBodyHeaders(headers, status, body, this);
    this.respond(status, headers);
    this.end(body.pieces);
  }

  tick(now: number): void {
    // The stream may have closed before `open`.
    if (this.stream.destroyed) return this.close();
    if (this.progressed) {
      this.progressed = false;
      this.progressAt = now;
    } else if (this.unsentBytes > 0) {
      this.stalled = now - this.progressAt >= this.limits.sendTimeout;
      if (this.stalled) this.destroy();
    } else if (now > this.lingerUntil) this.stream.destroy();
    else if (isHeartbeatDue(this, now - this.progressAt, this.limits)) this.write(this.listener.heartbeat());
  }

  private startStream(): void {
    if (!this.headersSent) this.respond(this.rawFormat?.status ?? 200, streamHeaders(this.listener, this));
  }

  private respond(status: number, list: readonly string[]): void {
    const { response, stream } = this;
    this.headersSent = true;
    if (stream.destroyed || stream.closed) return;
    const headers: OutgoingHttpHeaders = {};
    for (let i = 0; i < list.length; i += 2) {
      const [name, value] = [(list[i] as string).toLowerCase(), list[i + 1] as string];
      const earlier = headers[name] as string | undefined;
      if (!CONNECTION_SPECIFIC.test(name)) headers[name] = earlier === undefined ? value : `${earlier}, ${value}`;
    }
    // The log of a controller's request reads the status from here.
    response.statusCode = status;
    stream.respond({ ...response.getHeaders(), ...headers, ':status': status });
  }

  /** The rest of a refused request's body is discarded for a while, since some clients take a reset for a failure. */
  private end(pieces: readonly Buffer[]): void {
    this.sendsHeartbeats = false;
    this.isEnding = true;
    this.lingerUntil = performance.now() + LINGER_MS;
    this.response.req.resume();
    for (const piece of pieces) this.enqueue(piece);
    this.flush();
  }

  private enqueue(piece: Buffer): void {
    if (this.unsentBytes === 0) this.progressed = true;
    for (let at = 0; at < piece.length; at += SLICE_BYTES) this.queue.push(piece.subarray(at, at + SLICE_BYTES));
    this.queuedBytes += piece.length;
  }

  private flush(): void {
    const { stream, queue } = this;
    // The stream has been reset, or its status allows no body.
    if (!stream.writable) return this.dropQueue();
    while (queue.length > 0 && stream.writableLength < SLICE_BYTES) {
      const slice = queue.shift() as Buffer;
      this.queuedBytes -= slice.length;
      stream.write(slice, this.written);
    }
    if (this.isEnding && queue.length === 0) stream.end();
  }

  private readonly written = (): void => {
    this.progressed = true;
    this.flush();
    if (this.onDrained.length > 0 && this.unsentBytes === 0 && !this.closed)
      for (const callback of this.onDrained.splice(0)) callback();
  };

  private dropQueue(): void {
    this.queue = [];
    this.queuedBytes = 0;
  }

  private close(): void {
    if (this.closed) return;
    this.closed = true;
    this.dropQueue();
    this.listener.closed(this.isEnding ? undefined : disconnectError(this.stalled, this.limits));
  }
}
