import type { OnReadOpts, Socket } from 'node:net';
import { endOfTurn } from '@sluice/streaming';
import { isSmall, type CallHandler, type CallOptions } from '../call-handler';
import { coded } from '../coded-error';
import type { RequestWriter } from './request-writer';
import { ResponseParser } from './response-parser';

export interface ConnectionOwner {
  readonly writer: RequestWriter;
  /** Its call has ended, and it can take another. `headers` are those of the last answer, if it had one. */
  free(connection: Connection, headers: readonly string[]): void;
  /** A reused connection was lost before any response, so the other idle ones are not to be trusted. */
  dropIdle(): void;
  forget(connection: Connection): void;
}

/** TLS reports a finished write one turn of the event loop late, and one more through a proxy that has TLS too. */
const TLS_FLUSH_TURNS = 2;
const NOTHING = Buffer.alloc(0);

const connections = new WeakMap<Socket, Connection>();
const READ_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

/**
 * For `net.connect`: every socket reads into this one buffer, past Node's streams. The parser copies what it keeps
 * before the next read can begin. A socket without it, such as a proxy's tunnel, gives `data` events.
 */
export const SHARED_READS: OnReadOpts = {
  buffer: READ_BUFFER,
  callback(this: Socket, length: number): boolean {
    const connection = connections.get(this);
    if (connection === undefined) this.destroy();
    else connection.receive(READ_BUFFER.subarray(0, length));
    return true;
  },
};

/** One HTTP/1.1 connection, with at most one call on it. */
export class Connection {
  /** While it is idle: when the server may close it, or it becomes too old. */
  expiresAt = 0;
  private readonly parser = new ResponseParser();
  private handler: CallHandler | undefined = undefined;
  private isUploading = false;
  private hasHead = false;
  /** True from the end of one response to the first byte of the next. */
  private mayBeStale = false;
  private paused = false;

  constructor(
    private readonly socket: Socket,
    private readonly owner: ConnectionOwner,
    /** When it becomes too old to take another call. */
    readonly retiresAt: number,
  ) {
    connections.set(socket, this);
    socket.on('data', (bytes: Buffer) => this.receive(bytes));
    socket.on('end', () => this.deliver(this.parser.end()));
    socket.on('error', (error) => this.lose(error));
    socket.on('close', () => {
      this.lose();
      this.parser.close();
      owner.forget(this);
    });
    // A tunnel is handed over paused.
    socket.resume();
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  send(options: CallOptions, handler: CallHandler): void {
    let refusal: Error | undefined;
    handler.onConnect((reason) => (this.handler === handler ? this.destroy(reason) : void (refusal = reason)));
    if (refusal !== undefined) {
      this.owner.free(this, []);
      return handler.onError(refusal);
    }
    this.handler = handler;
    try {
      const upload = this.owner.writer.write(this.socket, options);
      this.isUploading = upload !== undefined;
      if (upload !== undefined) this.follow(upload, handler);
      else if (isSmall(options.body as Buffer | Buffer[] | undefined)) handler.onSent();
      else this.reportWhenWritten(handler);
    } catch (error) {
      this.destroy(error as Error);
    }
  }

  receive(bytes: Buffer): void {
    this.mayBeStale = false;
    // What nobody asked for would be taken for the next answer.
    if (this.handler === undefined) this.destroy();
    else this.deliver(this.parser.push(bytes));
  }

  destroy(reason?: Error, loss?: 'stale'): void {
    const { handler } = this;
    this.handler = undefined;
    this.socket.destroy();
    handler?.onError(reason ?? coded('CLOSED'), loss);
  }

  /** The server or the network has ended the connection. */
  private lose(reason?: Error): void {
    const isStale = this.mayBeStale && this.handler !== undefined;
    if (isStale) this.owner.dropIdle();
    this.destroy(reason, isStale ? 'stale' : undefined);
  }

  private follow(upload: Promise<void>, handler: CallHandler): void {
    upload.then(
      () => {
        this.isUploading = false;
        if (this.handler === handler) this.reportWhenWritten(handler);
      },
      (error: Error) => this.destroy(error),
    );
  }

  /** Writes finish in order, so an empty one finishes when all before it have. */
  private reportWhenWritten(handler: CallHandler): void {
    this.socket.write(NOTHING, (error) => !error && !this.socket.destroyed && handler.onSent());
  }

  /** The handler may abort the call at any of these steps. */
  private deliver(fault: Error | undefined): void {
    const { parser, handler } = this;
    if (handler !== undefined && parser.status !== 0 && !this.hasHead) {
      this.hasHead = true;
      handler.onHeaders(parser.status, parser.headers, () => this.handler === handler && this.resume());
    }
    const body = parser.take();
    if (body !== undefined && this.handler?.onData(body) === false && !parser.complete) this.pause();
    if (fault !== undefined || this.handler === undefined) this.lose(fault);
    else if (parser.complete) this.complete(this.handler);
  }

  private complete(handler: CallHandler): void {
    const { parser, socket } = this;
    const { headers } = parser;
    this.handler = undefined;
    this.hasHead = false;
    this.mayBeStale = true;
    parser.reset();
    this.resume();
    if (!parser.reusable || this.isUploading) socket.destroy();
    else this.freeIfWritten(headers, 'encrypted' in socket ? TLS_FLUSH_TURNS : 0);
    handler.onComplete();
  }

  /** A server may respond without reading the whole body, and would take the rest for the next request. */
  private freeIfWritten(headers: readonly string[], turnsLeft: number): void {
    if (this.socket.writableLength === 0) this.owner.free(this, headers);
    else if (turnsLeft === 0) this.socket.destroy();
    else void endOfTurn().then(() => this.freeIfWritten(headers, turnsLeft - 1));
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
