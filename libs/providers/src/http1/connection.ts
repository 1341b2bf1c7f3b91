import type { OnReadOpts, Socket } from 'node:net';
import type { CallHandler, CallOptions } from '../call-handler';
import { coded } from '../coded-error';
import type { RequestWriter } from './request-writer';
import { ResponseParser } from './response-parser';

export interface ConnectionOwner {
  readonly writer: RequestWriter;
  /** Its call has ended, and it can take another. `headers` are those of the last answer, if it had one. */
  free(connection: Connection, headers: readonly string[]): void;
  forget(connection: Connection): void;
}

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
  /** While it is idle: when the server may close it. */
  expiresAt = 0;
  private readonly parser = new ResponseParser();
  private handler: CallHandler | undefined = undefined;
  private isUploading = false;
  private hasHead = false;
  private paused = false;

  constructor(
    private readonly socket: Socket,
    private readonly owner: ConnectionOwner,
  ) {
    connections.set(socket, this);
    socket.on('data', (bytes: Buffer) => this.receive(bytes));
    socket.on('end', () => this.deliver(this.parser.end()));
    socket.on('error', (error) => this.destroy(error));
    socket.on('close', () => {
      this.destroy();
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
      upload?.then(
        () => (this.isUploading = false),
        (error: Error) => this.destroy(error),
      );
    } catch (error) {
      this.destroy(error as Error);
    }
  }

  receive(bytes: Buffer): void {
    // What nobody asked for would be taken for the next answer.
    if (this.handler === undefined) this.destroy();
    else this.deliver(this.parser.push(bytes));
  }

  destroy(reason?: Error): void {
    const { handler } = this;
    this.handler = undefined;
    this.socket.destroy();
    handler?.onError(reason ?? coded('CLOSED'));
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
    if (fault !== undefined || this.handler === undefined) this.destroy(fault);
    else if (parser.complete) this.complete(this.handler);
  }

  private complete(handler: CallHandler): void {
    const { parser, socket } = this;
    const { headers } = parser;
    this.handler = undefined;
    this.hasHead = false;
    parser.reset();
    this.resume();
    // A server may answer without reading the whole body, and would take the rest for the next request.
    if (parser.reusable && !this.isUploading && socket.writableLength === 0) this.owner.free(this, headers);
    else socket.destroy();
    handler.onComplete();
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
