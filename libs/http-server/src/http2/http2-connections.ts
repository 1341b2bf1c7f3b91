import { createServer, type Http2Server, type Http2Session, type ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { ConfigStore } from '@sluice/config';
import { LINGER_MS } from '../response-writer';
import { SLICE_BYTES } from './http2-response-writer';
import { relayOf } from './tls-relay';

const MIB = 2 ** 20;

/** With the protocol's default windows of 64 KiB, an agent's request would take several round trips to arrive. */
const STREAM_WINDOW = 256 * 1024;
const CONNECTION_WINDOW = 4 * MIB;

/** Node resets a stream with more than this. It is above the gateway's own limit, so that a client can be told why. */
const MAX_HEADER_LIST_SIZE = 64 * 1024;

/** Runs HTTP/2 sessions on the connections that it is given, and closes them when they are idle or at a shutdown. */
export class Http2Connections {
  /** The server that emits the requests, and has no port of its own. */
  readonly server: Http2Server;
  private readonly open = new Map<Socket, ServerHttp2Session>();
  private readonly addresses = new WeakMap<Http2Session, string | undefined>();
  private isStopped = false;

  constructor(private readonly config: ConfigStore) {
    const { maxStreamsPerConnection } = config.current.settings;
    this.server = createServer({
      settings: {
        maxConcurrentStreams: maxStreamsPerConnection,
        initialWindowSize: STREAM_WINDOW,
        maxHeaderListSize: MAX_HEADER_LIST_SIZE,
      },
      maxHeaderListPairs: 2000,
      // Node refuses new streams above this many megabytes. Each stream's writer can have two slices under way.
      maxSessionMemory: 10 + Math.ceil((2 * SLICE_BYTES * maxStreamsPerConnection) / 1e6),
    });
  }

  readonly accept = (socket: Socket): void => {
    // An HTTP/1.1 server lets a client stop sending and still read. For HTTP/2, that is the end of the session.
    socket.allowHalfOpen = false;
    this.server.once('session', (session) => this.watch(socket, session));
    this.server.emit('connection', socket instanceof TLSSocket ? relayOf(socket) : socket);
  };

  /** Returns the client's address, which a session on a relay does not know. */
  addressOf(session: Http2Session | undefined): string | undefined {
    return session && this.addresses.get(session);
  }

  /** Sends GOAWAY on every connection. Each then closes when its open streams have ended. */
  goAway(): void {
    for (const session of this.open.values()) session.close();
  }

  /** Sends GOAWAY on every connection, including those that are still in their handshake. */
  stop(): void {
    this.isStopped = true;
    this.goAway();
  }

  /** Resolves when the clients have closed every connection that is open now. */
  async closed(): Promise<void> {
    await Promise.all([...this.open.keys()].map((socket) => new Promise((resolve) => socket.once('close', resolve))));
  }

  /** A connection is idle while it has no stream. The session's own timeout would count pings as activity. */
  private watch(socket: Socket, session: ServerHttp2Session): void {
    let streams = 0;
    const closeIdle = (): void => {
      session.close();
      timer = setTimeout(() => socket.destroy(), LINGER_MS);
    };
    let timer = setTimeout(closeIdle, this.config.current.settings.receiveTimeout);
    const streamClosed = (): void => {
      if (--streams === 0 && !socket.destroyed)
        timer = setTimeout(closeIdle, this.config.current.settings.keepAliveTimeout);
    };
    session.prependListener('stream', (stream) => {
      if (streams++ === 0) clearTimeout(timer);
      stream.once('close', streamClosed);
    });
    this.open.set(socket, session);
    this.addresses.set(session, socket.remoteAddress);
    socket.once('close', () => {
      clearTimeout(timer);
      this.open.delete(socket);
    });
    session.setLocalWindowSize(CONNECTION_WINDOW);
    if (this.isStopped) session.close();
  }
}
