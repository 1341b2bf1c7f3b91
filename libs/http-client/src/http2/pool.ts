import { connect, type ClientHttp2Session } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import type { ResponseHandler, OutboundRequest, ConnectionPool } from '../connection-pool';
import { codedError } from '../coded-error';
import { Connection, type Http2Options } from './connection';

const SESSION_OPTIONS = {
  settings: { enablePush: false, initialWindowSize: 256 * 1024 },
  // By default Node refuses new streams once 10 MB of bodies are unsent. The gateway has its own cap on those bytes.
  maxSessionMemory: 4096,
};

type Dispatch = [request: OutboundRequest, handler: ResponseHandler];

/**
 * The HTTP/2 connections to one origin. undici's HTTP/2 client is not used, because it cuts every open stream when a
 * server sends a routine GOAWAY, ignores the server's stream limit, and keeps using a connection that has gone silent.
 */
export class Http2Pool implements ConnectionPool {
  private readonly connections = new Set<Connection>();
  /** The requests that wait for a new connection. Only one connection is opened at a time. */
  private waiting: Dispatch[] | undefined = undefined;

  constructor(
    private readonly origin: URL,
    private readonly options: Http2Options,
  ) {}

  dispatch(...dispatch: Dispatch): void {
    const connection = [...this.connections].find((candidate) => candidate.hasRoom);
    if (connection !== undefined) connection.send(...dispatch);
    else if (this.waiting !== undefined) this.waiting.push(dispatch);
    else this.addConnection([dispatch]);
  }

  close(): void {
    for (const { session } of this.connections) session.close();
  }

  destroy(): void {
    for (const { session } of this.connections) session.destroy();
  }

  /** Called when a reused connection was lost before any response, since the others may be stale too. */
  private retireAll(): void {
    for (const connection of this.connections) connection.retire();
  }

  private addConnection(waiting: Dispatch[]): void {
    this.waiting = waiting;
    this.open().then(
      (session) => {
        const connection = new Connection(session, this.options, () => this.retireAll());
        this.connections.add(connection);
        session.once('close', () => this.connections.delete(connection));
        this.waiting = undefined;
        // The first request uses this connection even if the server is already closing it, so that reconnecting cannot loop.
        connection.send(...(waiting.shift() as Dispatch));
        for (const dispatch of waiting) this.dispatch(...dispatch);
      },
      (error: Error) => {
        this.waiting = undefined;
        for (const [, handler] of waiting) handler.onError(error);
      },
    );
  }

  private async open(): Promise<ClientHttp2Session> {
    const socket = await this.options.connect(this.origin);
    if (this.origin.protocol === 'https:' && (socket as TLSSocket).alpnProtocol !== 'h2') {
      socket.destroy();
      throw codedError('HTTP2_NOT_OFFERED');
    }
    return new Promise((resolve, reject) => {
      const session = connect(this.origin, { ...SESSION_OPTIONS, createConnection: () => socket });
      const timer = setTimeout(() => session.destroy(codedError('HTTP2_NO_SETTINGS')), this.options.pingTimeout);
      session.on('error', reject);
      session.once('close', () => (clearTimeout(timer), reject(codedError('HTTP2_NOT_OFFERED'))));
      session.once('remoteSettings', () => (clearTimeout(timer), resolve(session)));
    });
  }
}
