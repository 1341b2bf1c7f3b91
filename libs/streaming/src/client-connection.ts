import type { ServerResponse } from 'node:http';
import { performance } from 'node:perf_hooks';
import type { Writable } from 'node:stream';
import { header, GatewayError, formatDuration, type ByteList } from '@sluice/core';
import { endInOneWrite } from './one-write';

export interface ClientLimits {
  readonly sendTimeout: number;
  readonly heartbeatInterval: number;
}

export interface ClientListener {
  /** The headers of a streamed answer, as name and value in turn. Asked for just before they are sent. */
  headers(): string[];
  /** What to send when a stream has been quiet. */
  heartbeat(): string;
  /** Called once, when the answer has been sent, or with the reason why it never will be. */
  closed(reason: GatewayError | undefined): void;
}

/** An answer that is neither JSON nor events. */
export interface AnswerForm {
  readonly status: number;
  readonly contentType: string;
}

/** How long the rest of a refused body is read and thrown away. */
const LINGER_MS = 5000;

const JOINED_SIZE = 4096;

/**
 * The client's side of one request: writes with backpressure, sends heartbeats, and notices a client
 * that leaves or stops reading. Stream text is latin1, one character for each byte.
 */
export class ClientConnection {
  /** Set while a stream is awaited or under way. */
  heartbeats = false;
  form: AnswerForm | undefined = undefined;
  private lastWriter: Writable | undefined = undefined;
  private closed = false;
  private stalled = false;
  private watchingForStall = false;
  private wroteSinceTick = true;
  private quietSince = 0;
  private lingerUntil = Infinity;

  constructor(
    private readonly response: ServerResponse,
    private readonly limits: ClientLimits,
    private readonly listener: ClientListener,
  ) {
    // The request's own `close` is no use here: it fires as soon as any body has been read.
    response.on('close', () => this.close());
  }

  get headersSent(): boolean {
    return this.response.headersSent;
  }

  /** How much of the response the operating system has not taken yet. */
  get unsentBytes(): number {
    return this.response.writableLength;
  }

  /** Answers `Expect: 100-continue`, once the request is known to be welcome. */
  inviteBody(): void {
    if (header(this.response.req.headers, 'expect') !== undefined) this.response.writeContinue();
  }

  /** Writes part of a stream, which must not be empty. After `false`, write no more until `whenDrained` calls back. */
  write(text: string): boolean {
    const { response } = this;
    this.wroteSinceTick = true;
    if (response.headersSent && response.chunkedEncoding && response.socket?.writable) {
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
    this.heartbeats = false;
    this.startStream();
    this.response.end(text, 'latin1');
  }

  /** Such an answer has no way to hold an error, so only a broken connection can say that it is not whole. */
  breakOff(): void {
    this.response.destroy();
  }

  send(status: number, headers: string[], body: ByteList): void {
    const { response } = this;
    this.heartbeats = false;
    const type = status === 200 ? this.form?.contentType : undefined;
    headers.push('content-type', type ?? 'application/json', 'content-length', `${body.length}`);
    const text = body.length <= JOINED_SIZE && response.req.complete ? body.join().toString('latin1') : undefined;
    if (text !== undefined && status === 200 && endInOneWrite(response, headers, text)) return;
    response.writeHead(status, headers);
    if (!response.req.complete) return this.sendEarly(body.join());
    if (text !== undefined) return void response.end(text, 'latin1');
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
    } else if (this.heartbeats && this.form === undefined && now - this.quietSince >= this.limits.heartbeatInterval) {
      this.write(this.listener.heartbeat());
    }
  }

  private startStream(): void {
    if (this.response.headersSent) return;
    const headers = this.listener.headers();
    headers.push(
      'content-type',
      this.form?.contentType ?? 'text/event-stream; charset=utf-8',
      'cache-control',
      'no-cache',
    );
    // nginx buffers a proxied answer unless it is told not to.
    headers.push('x-accel-buffering', 'no');
    this.response.writeHead(this.form?.status ?? 200, headers);
  }

  /**
   * Answers a client that is still sending. Closing a socket with unread bytes resets it, and the
   * client would see a broken pipe in place of the answer, so the response ends with the request.
   */
  private sendEarly(body: Buffer): void {
    this.lingerUntil = performance.now() + LINGER_MS;
    this.response.write(body);
    this.response.req.once('end', () => this.response.end()).resume();
  }

  /** The socket's own timeout knows how far a large write has got, so a slow reader is not taken for a stalled one. */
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
    this.listener.closed(this.response.writableEnded ? undefined : this.departure());
  }

  private departure(): GatewayError {
    const [code, message] = this.stalled
      ? ['client_stalled', `The client read nothing for ${formatDuration(this.limits.sendTimeout)}.`]
      : ['client_closed', 'The client closed the connection.'];
    return new GatewayError({ kind: 'cancelled', status: 499, code, message });
  }
}
