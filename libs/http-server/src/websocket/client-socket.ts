import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Settings } from '@sluice/config';
import { GatewayError, formatDuration } from '@sluice/core';
import { disconnectError } from '../response-writer';

/** The owner of a client's WebSocket. */
export interface ClientSocketListener {
  message(data: Buffer, isBinary: boolean): void;
  /** Called at most once, at a shutdown or at the limit of duration. The owner finishes its work and then calls `close`. */
  ending(reason: GatewayError): void;
  /** Called once, whichever side closed the socket. `reason` is for any work that was still under way. */
  closed(reason: GatewayError): void;
}

/** What the sockets of one process share. */
export interface SocketPool {
  readonly settings: Readonly<Settings>;
  /** The bytes of all the messages that have only partly arrived. */
  receivingBytes: number;
  remove(socket: ClientSocket): void;
}

/** How long a client has to answer a close frame that has been sent. */
const CLOSE_MS = 2000;
/** The size of a client's control frame without its payload. */
const CONTROL_FRAME_BYTES = 6;
const TRY_AGAIN_LATER = 1013;

/** A client's WebSocket, with backpressure. It is cut if its client stalls or vanishes. */
export class ClientSocket {
  private listener: ClientSocketListener | undefined = undefined;
  private readonly openedAt = performance.now();
  private endReason: GatewayError | undefined = undefined;
  private closeReason: GatewayError | undefined = undefined;
  private isClosed = false;
  private receivingBytes = 0;
  /** The times at which the client was last heard, a message began to arrive, and the client last took what was sent. */
  private heardAt = this.openedAt;
  private receivingSince = this.openedAt;
  private sentAt = this.openedAt;
  private pingedAt = this.openedAt;

  constructor(
    private readonly webSocket: WebSocket,
    private readonly socket: Socket,
    private readonly pool: SocketPool,
  ) {
    webSocket.pause();
    socket.prependListener('data', (bytes: Buffer) => this.received(bytes.length));
    webSocket.on('message', (data: Buffer, isBinary) => {
      this.release(this.receivingBytes);
      if (this.isOpen) this.listener?.message(data, isBinary);
    });
    webSocket.on('pong', (data) => this.release(data.length + CONTROL_FRAME_BYTES));
    webSocket.on('ping', (data) => {
      this.release(data.length + CONTROL_FRAME_BYTES);
      // A client that sends pings and reads nothing must not make pongs pile up.
      if (!socket.writableNeedDrain) webSocket.pong(data);
    });
    // The library has already sent the close code for a protocol error, such as a message over the limit.
    webSocket.on('error', () => undefined);
    webSocket.on('close', () => this.closed());
  }

  get isOpen(): boolean {
    return this.webSocket.readyState === this.webSocket.OPEN;
  }

  /** How much the operating system has not accepted yet. */
  get unsentBytes(): number {
    return this.webSocket.bufferedAmount;
  }

  /** Starts delivering messages. Call it once, straight after the handshake. */
  listen(listener: ClientSocketListener): void {
    this.listener = listener;
    if (this.isClosed) return listener.closed(this.closeReason as GatewayError);
    this.resume();
    if (this.endReason !== undefined) listener.ending(this.endReason);
  }

  /** Sends one message. Returns false if the sender should wait for `whenDrained`. A closed socket drops the message. */
  send(data: Buffer | string, isBinary = false): boolean {
    if (!this.isOpen) return true;
    this.webSocket.send(data, { binary: isBinary }, this.noteSent);
    return !this.socket.writableNeedDrain;
  }

  /** Runs `send`, and writes all the messages that it sends in one piece. */
  sendTogether(send: () => void): void {
    this.socket.cork();
    send();
    this.socket.uncork();
  }

  whenDrained(callback: () => void): void {
    if (this.socket.writableNeedDrain) this.socket.once('drain', callback);
    else queueMicrotask(callback);
  }

  /** Stops reading. Messages in the bytes that have already been read are still delivered. */
  pause(): void {
    this.webSocket.pause();
  }

  resume(): void {
    this.webSocket.resume();
  }

  /** Closes the socket after what has been sent. `reason` may have at most 123 bytes. */
  close(code = 1000, reason = ''): void {
    if (!this.isOpen) return;
    this.noteSent();
    this.webSocket.close(code, reason);
    this.resume();
  }

  /** Asks the owner to finish. */
  end(reason: GatewayError): void {
    if (this.endReason !== undefined || !this.isOpen) return;
    this.endReason = reason;
    this.listener?.ending(reason);
  }

  destroy(reason?: GatewayError): void {
    this.closeReason ??= reason;
    this.webSocket.terminate();
  }

  tick(now: number): void {
    const { settings } = this.pool;
    const { sendTimeout, receiveTimeout, heartbeatInterval, websocketMaxDuration } = settings;
    if (this.unsentBytes > 0) {
      if (now - this.sentAt > sendTimeout) return this.destroy(disconnectError(true, settings));
    } else if (this.isOpen) this.sentAt = now;
    else if (now - this.sentAt > CLOSE_MS) return this.destroy();
    // The client's silence says nothing while the gateway is not reading.
    if (this.webSocket.isPaused) this.heardAt = this.receivingSince = now;
    if (now - this.heardAt > heartbeatInterval + sendTimeout) return this.destroy(disconnectError(true, settings));
    if (this.receivingBytes > 0 && now - this.receivingSince > receiveTimeout) return this.destroy();
    if (now - this.pingedAt >= heartbeatInterval && this.isOpen) {
      this.pingedAt = now;
      this.webSocket.ping();
    }
    if (now - this.openedAt >= websocketMaxDuration && this.endReason === undefined)
      this.end(overMaxDuration(websocketMaxDuration));
  }

  private readonly noteSent = (): void => void (this.sentAt = performance.now());

  private received(length: number): void {
    this.heardAt = performance.now();
    if (this.receivingBytes === 0) this.receivingSince = this.heardAt;
    const isLarge = this.receivingBytes > 0;
    this.receivingBytes += length;
    this.pool.receivingBytes += length;
    const { maxBufferedSize, maxBodySize } = this.pool.settings;
    if (!isLarge || this.pool.receivingBytes <= Math.max(maxBufferedSize / 2, maxBodySize + length)) return;
    this.close(TRY_AGAIN_LATER, 'The gateway has no memory for this message now.');
    this.pause();
  }

  private release(bytes: number): void {
    const released = Math.min(bytes, this.receivingBytes);
    this.receivingBytes -= released;
    this.pool.receivingBytes -= released;
  }

  private closed(): void {
    this.isClosed = true;
    this.release(this.receivingBytes);
    this.closeReason ??= disconnectError(false, this.pool.settings);
    this.listener?.closed(this.closeReason);
    this.pool.remove(this);
  }
}

function overMaxDuration(maxDuration: number): GatewayError {
  const message = `The connection has reached its limit of ${formatDuration(maxDuration)}. Open a new one to continue.`;
  return new GatewayError({ kind: 'request', status: 400, code: 'websocket_connection_limit_reached', message });
}
