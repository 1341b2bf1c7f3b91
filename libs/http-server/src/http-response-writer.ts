import type { ServerResponse } from 'node:http';
import { performance } from 'node:perf_hooks';
import type { Writable } from 'node:stream';
import type { ByteList } from '@sluice/core';
import { trackResponse } from './connection-errors';
import { OpenRequests } from './open-requests';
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
} from './response-writer';

/** A body up to this size is passed to Node as text, which Node joins with the headers into one write. */
const JOINED_SIZE = 4096;

/** Writes a response over HTTP/1.1, with backpressure and heartbeats. */
export class HttpResponseWriter implements ResponseWriter {
  sendsHeartbeats = false;
  rawFormat: RawFormat | undefined = undefined;
  streamType: string | undefined = undefined;
  private listener!: ResponseListener;
  private limits!: WriterLimits;
  /** True once the headers of a stream with chunked encoding have been written. */
  private isChunked = false;
  private lastWriter: Writable | undefined = undefined;
  private closed = false;
  private stalled = false;
  private watchingForStall = false;
  private wroteSinceTick = true;
  private quietSince = 0;
  private lingerUntil = Infinity;

  constructor(
    private readonly response: ServerResponse,
    private readonly server: Pick<OpenRequests, 'isClosing'>,
  ) {}

  open(listener: ResponseListener, limits: WriterLimits): void {
    this.listener = listener;
    this.limits = limits;
    // The request's `close` event cannot show a disconnect, because it also fires once the body has been read.
    this.response.on('close', () => this.close());
  }

  get headersSent(): boolean {
    return this.response.headersSent;
  }

  get unsentBytes(): number {
    return this.response.writableLength;
  }

  write(text: string): boolean {
    const { response } = this;
    this.wroteSinceTick = true;
    if (this.isChunked && response.socket?.writable) {
      // Node would queue the chunk and its framing as four pieces, which costs a tenth of relaying an event.
      return (this.lastWriter = response.socket).write(`${text.length.toString(16)}\r\n${text}\r\n`, 'latin1');
    }
    this.startStream();
    return (this.lastWriter = response).write(text, 'latin1');
  }

  whenDrained(callback: () => void): void {
    this.lastWriter?.once('drain', callback);
  }

  endStream(text: string): void {
    this.sendsHeartbeats = false;
    this.startStream();
    this.response.end(text, 'latin1');
  }

  destroy(): void {
    this.response.destroy();
  }

  send(status: number, headers: string[], body: ByteList): void {
    const { response } = this;
    this.sendsHeartbeats = false;
    addBodyHeaders(headers, status, body, this);
    const text = body.length <= JOINED_SIZE && response.req.complete ? body.join().toString('latin1') : undefined;
    this.writeHead(status, headers);
    if (!response.req.complete) return this.sendEarly(body.join());
    if (text !== undefined) return this.sendJoined(text);
    if (body.pieces.length === 1) return void response.end(body.join());
    response.cork();
    for (const piece of body.pieces) response.write(piece);
    response.end();
  }

  tick(now: number): void {
    const { socket } = this.response.req;
    // A response queued behind another on a pipelined connection gets no `close` of its own.
    if (socket.destroyed) return this.close();
    if (now > this.lingerUntil) return void socket.destroy();
    const blocked = this.response.socket !== null && this.response.writableLength > 0;
    if (blocked !== this.watchingForStall) this.watchForStall(blocked);
    if (this.wroteSinceTick || blocked) {
      this.wroteSinceTick = false;
      this.quietSince = now;
    } else if (isHeartbeatDue(this, now - this.quietSince, this.limits)) this.write(this.listener.heartbeat());
  }

  /** Flushes the text before `end`, which would otherwise queue an empty piece behind it and need a slower `writev`. */
  private sendJoined(text: string): void {
    const { response } = this;
    response.cork();
    response.write(text, 'latin1');
    response.uncork();
    response.end();
  }

  private startStream(): void {
    if (this.response.headersSent) return;
    this.writeHead(this.rawFormat?.status ?? 200, streamHeaders(this.listener, this));
    // Node uses chunked encoding for every HTTP/1.1 response that has a body and no content-length.
    this.isChunked = this.response.req.httpVersion === '1.1';
    trackResponse(this.response);
  }

  private writeHead(status: number, headers: string[]): void {
    if (this.server.isClosing) headers.push('connection', 'close');
    this.response.writeHead(status, headers);
  }

  /**
   * Responds to a client that is still sending. Closing a socket with unread bytes resets it, and the
   * client would see a broken pipe in place of the response, so the response ends with the request.
   */
  private sendEarly(body: Buffer): void {
    this.lingerUntil = performance.now() + LINGER_MS;
    trackResponse(this.response);
    this.response.write(body);
    this.response.req.once('end', () => this.response.end()).resume();
  }

  /** The socket's own timeout knows how far a large write has got, so it can tell a slow client from a stalled one. */
  private watchForStall(blocked: boolean): void {
    this.watchingForStall = blocked;
    this.response.removeAllListeners('timeout');
    this.response.setTimeout(blocked ? this.limits.sendTimeout : 0, () => {
      this.stalled = true;
      this.response.destroy();
    });
  }

  private close(): void {
    if (this.closed) return;
    this.closed = true;
    this.listener.closed(this.response.writableEnded ? undefined : disconnectError(this.stalled, this.limits));
  }
}
