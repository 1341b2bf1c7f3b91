import type { Socket } from 'node:net';
import { endOfTick } from '@sluice/core';
import { isSmall, type ResponseHandler, type OutboundRequest } from '../connection-pool';
import { codedError } from '../coded-error';
import type { RequestWriter } from './request-writer';
import { ResponseParser } from './response-parser';

export interface ConnectionOwner {
  readonly writer: RequestWriter;
  /** Called when the connection can take another request. `headers` are those of its last response, if it had one. */
  free(connection: Connection, headers: readonly string[]): void;
  /** Called when a reused connection was lost before any response, since the other idle ones may be stale too. */
  dropIdle(): void;
  /** Called when the connection's socket has closed. */
  forget(connection: Connection): void;
}

/** TLS reports a finished write one event-loop tick late, and two ticks late through a proxy that also uses TLS. */
const TLS_FLUSH_TICKS = 2;
const EMPTY = Buffer.alloc(0);

/** An HTTP/1.1 connection, which carries at most one request at a time. */
export class Connection {
  /** The time at which the idle connection is dropped, because the server may close it or it is too old. */
  expiresAt = 0;
  private readonly parser = new ResponseParser();
  private handler: ResponseHandler | undefined = undefined;
  private isUploading = false;
  private hasHead = false;
  /** True from the end of one response to the first byte of the next. */
  private mayBeStale = false;
  private paused = false;

  constructor(
    private readonly socket: Socket,
    private readonly owner: ConnectionOwner,
    /** The time at which the connection becomes too old to take another request. */
    readonly retiresAt: number,
  ) {
    socket.on('data', (bytes: Buffer) => this.receive(bytes));
    socket.on('end', () => this.deliver(this.parser.end()));
    socket.on('error', (error) => this.onLost(error));
    socket.on('close', () => {
      this.onLost();
      this.parser.close();
      owner.forget(this);
    });
    // A tunnel through a proxy is handed over paused.
    socket.resume();
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  send(request: OutboundRequest, handler: ResponseHandler): void {
    let abortReason: Error | undefined;
    handler.onConnect((reason) => (this.handler === handler ? this.destroy(reason) : void (abortReason = reason)));
    if (abortReason !== undefined) {
      this.owner.free(this, []);
      return handler.onError(abortReason);
    }
    this.handler = handler;
    try {
      const upload = this.owner.writer.write(this.socket, request);
      this.isUploading = upload !== undefined;
      if (upload !== undefined) this.trackUpload(upload, handler);
      else if (isSmall(request.body as Buffer | Buffer[] | undefined)) handler.onSent();
      else this.reportWhenWritten(handler);
    } catch (error) {
      this.destroy(error as Error);
    }
  }

  receive(bytes: Buffer): void {
    this.mayBeStale = false;
    // Bytes that arrive with no request open would be mistaken for the next response.
    if (this.handler === undefined) this.destroy();
    else this.deliver(this.parser.push(bytes));
  }

  destroy(reason?: Error, loss?: 'stale'): void {
    const { handler } = this;
    this.handler = undefined;
    this.socket.destroy();
    handler?.onError(reason ?? codedError('CLOSED'), loss);
  }

  /** Handles a connection that the server or the network has ended. */
  private onLost(reason?: Error): void {
    const isStale = this.mayBeStale && this.handler !== undefined;
    if (isStale) this.owner.dropIdle();
    this.destroy(reason, isStale ? 'stale' : undefined);
  }

  private trackUpload(upload: Promise<void>, handler: ResponseHandler): void {
    upload.then(
      () => {
        this.isUploading = false;
        if (this.handler === handler) this.reportWhenWritten(handler);
      },
      (error: Error) => this.destroy(error),
    );
  }

  /** Writes finish in order, so an empty write finishes when all earlier writes have. */
  private reportWhenWritten(handler: ResponseHandler): void {
    this.socket.write(EMPTY, (error) => !error && !this.socket.destroyed && handler.onSent());
  }

  /** Passes what the parser has collected to the handler, which may abort the request at any step. */
  private deliver(error: Error | undefined): void {
    const { parser, handler } = this;
    if (handler !== undefined && parser.status !== 0 && !this.hasHead) {
      this.hasHead = true;
      handler.onHeaders(parser.status, parser.headers, () => this.handler === handler && this.resume());
    }
    const body = parser.take();
    if (body !== undefined && this.handler?.onData(body) === false && !parser.complete) this.pause();
    if (error !== undefined || this.handler === undefined) this.onLost(error);
    else if (parser.complete) this.complete(this.handler);
  }

  private complete(handler: ResponseHandler): void {
    const { parser, socket } = this;
    const { headers } = parser;
    this.handler = undefined;
    this.hasHead = false;
    this.mayBeStale = true;
    parser.reset();
    this.resume();
    if (!parser.reusable || this.isUploading) socket.destroy();
    else this.freeIfWritten(headers, 'encrypted' in socket ? TLS_FLUSH_TICKS : 0);
    handler.onComplete();
  }

  /** A server may respond without reading the whole body, and would mistake the unsent rest for the next request. */
  private freeIfWritten(headers: readonly string[], ticksLeft: number): void {
    if (this.socket.writableLength === 0) this.owner.free(this, headers);
    else if (ticksLeft === 0) this.socket.destroy();
    else void endOfTick().then(() => this.freeIfWritten(headers, ticksLeft - 1));
  }

  private pause(): void {
    this.paused = true;
    this.socket.pause();
  }

  private resume(): void {
    if (this.paused) this.socket.resume();
    this.paused = false;
  }
}
