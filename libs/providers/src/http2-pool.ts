import { EventEmitter } from 'node:events';
import {
  connect,
  constants,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type IncomingHttpHeaders,
} from 'node:http2';
import { performance } from 'node:perf_hooks';
import { pipeline } from 'node:stream/promises';
import type { buildConnector } from 'undici';
import { headerList, isSmall, type CallHandler, type CallOptions, type CallPool, type Loss } from './call-handler';
import { coded } from './coded-error';
import { retirementTime } from './connection-age';

export interface Http2Options {
  readonly connect: buildConnector.connector;
  /** For a new connection's settings to arrive, and for a ping's answer. */
  readonly patience: number;
  readonly keepAliveTimeout: number;
  readonly maxConnectionAge: number;
}

/** The most that share a connection, whatever the server allows, so that losing one does limited harm. */
const MAX_STREAMS = 100;

const SESSION_OPTIONS = {
  settings: { enablePush: false, initialWindowSize: 256 * 1024 },
  // In megabytes. Node refuses new streams beyond 10 of unsent bodies, which the gateway caps itself.
  maxSessionMemory: 4096,
};

type Request = [options: CallOptions, handler: CallHandler];

/**
 * HTTP/2 connections to one origin. undici's own cuts every open stream when a server sends a routine
 * GOAWAY, ignores the server's stream limit, and keeps using a connection that has gone silent.
 */
export class Http2Pool extends EventEmitter implements CallPool {
  private readonly connections = new Set<Connection>();
  /** Those that wait for the one connection that is being made. */
  private waiting: Request[] | undefined = undefined;

  constructor(
    private readonly origin: URL,
    private readonly options: Http2Options,
  ) {
    super();
  }

  dispatch(...request: Request): void {
    const connection = [...this.connections].find((candidate) => candidate.hasRoom);
    if (connection !== undefined) connection.send(...request);
    else if (this.waiting !== undefined) this.waiting.push(request);
    else this.grow([request]);
  }

  close(): Promise<void> {
    for (const { session } of this.connections) session.close();
    return Promise.resolve();
  }

  destroy(): Promise<void> {
    for (const { session } of this.connections) session.destroy();
    return Promise.resolve();
  }

  /** A reused connection was lost before any response, so the others take no more requests. */
  private retireAll(): void {
    for (const connection of this.connections) connection.retire();
  }

  private grow(waiting: Request[]): void {
    this.waiting = waiting;
    this.open().then(
      (session) => {
        const connection = new Connection(session, this.options, () => this.retireAll());
        this.connections.add(connection);
        session.once('close', () => this.connections.delete(connection));
        this.waiting = undefined;
        // The first goes here even if the server is already leaving, so that this cannot loop.
        connection.send(...(waiting.shift() as Request));
        for (const request of waiting) this.dispatch(...request);
      },
      (error: Error) => {
        this.waiting = undefined;
        for (const [, handler] of waiting) handler.onError(error);
      },
    );
  }

  private open(): Promise<ClientHttp2Session> {
    const { host, protocol, port } = this.origin;
    const hostname = this.origin.hostname.replace(/^\[|\]$/g, '');
    return new Promise((resolve, reject) => {
      this.options.connect({ host, hostname, protocol, port }, (error, socket) => {
        if (!socket) return reject(error);
        if ('alpnProtocol' in socket && socket.alpnProtocol !== 'h2') {
          socket.destroy();
          return reject(coded('HTTP2_NOT_OFFERED'));
        }
        const session = connect(this.origin, { ...SESSION_OPTIONS, createConnection: () => socket });
        const timer = setTimeout(() => session.destroy(coded('HTTP2_NO_SETTINGS')), this.options.patience);
        session.on('error', reject);
        session.once('close', () => (clearTimeout(timer), reject(coded('HTTP2_NOT_OFFERED'))));
        session.once('remoteSettings', () => (clearTimeout(timer), resolve(session)));
      });
    });
  }
}

class Connection {
  private streams = 0;
  private hasResponded = false;
  /** From then on it takes no new request, and closes after its last. */
  private retiresAt: number;
  private idleTimer: NodeJS.Timeout | undefined = undefined;

  constructor(
    readonly session: ClientHttp2Session,
    private readonly options: Http2Options,
    private readonly onStale: () => void,
  ) {
    this.retiresAt = retirementTime(options.maxConnectionAge);
    let answered = true;
    let bytesRead = 0;
    const pings = setInterval(() => {
      if (session.destroyed) return clearInterval(pings);
      const heard = answered || session.socket.bytesRead > bytesRead;
      if (!heard) return session.destroy(coded('HTTP2_PING_TIMEOUT'));
      bytesRead = session.socket.bytesRead;
      // Node cancels pings once a GOAWAY has closed the session, which then counts as an answer.
      answered = false;
      session.ping(() => (answered = true));
    }, options.patience).unref();
  }

  get hasRoom(): boolean {
    const { closed, destroyed } = this.session;
    return (
      !closed &&
      !destroyed &&
      performance.now() < this.retiresAt &&
      this.streams < Math.min(this.session.remoteSettings.maxConcurrentStreams ?? MAX_STREAMS, MAX_STREAMS)
    );
  }

  retire(): void {
    this.retiresAt = 0;
    this.count(0);
  }

  send(...[options, handler]: Request): void {
    const { method, path, body } = options;
    const length = Buffer.isBuffer(body) ? { 'content-length': body.length } : {};
    let stream: ClientHttp2Stream | undefined;
    let abandoned = false;
    handler.onConnect(() => {
      abandoned = true;
      stream?.close(constants.NGHTTP2_CANCEL);
    });
    try {
      if (!abandoned)
        stream = this.session.request(
          { ...toObject(headerList(options)), ...length, ':method': method, ':path': path },
          { endStream: !body },
        );
    } catch (error) {
      handler.onError(error as Error);
    }
    this.count(1);
    if (stream === undefined) return this.count(-1);
    const [opened, isReused] = [stream, this.hasResponded];
    opened.once('response', () => (this.hasResponded = true)).once('close', () => this.count(-1));
    relay(opened, handler, () => (abandoned ? undefined : this.lossOf(opened, isReused)));
    write(opened, body, handler);
  }

  private lossOf(stream: ClientHttp2Stream, isReused: boolean): Loss | undefined {
    const isStale = isReused && this.session.destroyed;
    if (isStale) this.onStale();
    if (stream.rstCode === constants.NGHTTP2_REFUSED_STREAM) return 'refused';
    return isStale ? 'stale' : undefined;
  }

  private count(change: number): void {
    clearTimeout(this.idleTimer);
    this.streams += change;
    if (this.streams > 0) return;
    const idleMs = Math.min(this.options.keepAliveTimeout, Math.max(this.retiresAt - performance.now(), 0));
    this.idleTimer = setTimeout(() => this.session.close(), idleMs).unref();
  }
}

function write(stream: ClientHttp2Stream, body: CallOptions['body'], handler: CallHandler): void {
  if (body === undefined) return handler.onSent();
  const onWritten = (): void => void (stream.closed || stream.destroyed || handler.onSent());
  // A failure on either side destroys the stream, which its handler then hears of.
  if (Symbol.asyncIterator in Object(body))
    return void pipeline(body as AsyncIterable<Buffer>, stream.once('finish', onWritten)).catch(() => undefined);
  const pieces = Buffer.isBuffer(body) ? [body] : (body as Buffer[]);
  for (const piece of pieces) stream.write(piece);
  stream.end();
  if (isSmall(pieces)) handler.onSent();
  else stream.once('finish', onWritten);
}

function relay(stream: ClientHttp2Stream, handler: CallHandler, lossOf: () => Loss | undefined): void {
  let responded = false;
  let outcome: Error | 'complete' | undefined;
  stream.on('response', (headers: IncomingHttpHeaders) => {
    responded = true;
    const list = Object.entries(headers).flatMap(([name, value]) => [name, String(value)]);
    handler.onHeaders(Number(headers[':status']), list, () => stream.resume());
  });
  stream.on('data', (bytes: Buffer) => !handler.onData(bytes) && stream.pause());
  // A stream that was reset ends too.
  stream.on('end', () => {
    if (!responded || stream.destroyed || stream.rstCode) return;
    outcome = 'complete';
    handler.onComplete();
    // A server may answer without reading the whole body.
    if (!stream.writableFinished) stream.close(constants.NGHTTP2_CANCEL);
  });
  stream.on('error', (error: Error) => (outcome ??= error));
  stream.on('close', () => {
    if (outcome !== 'complete')
      handler.onError(outcome ?? coded('HTTP2_STREAM_CLOSED'), responded ? undefined : lossOf());
  });
}

function toObject(list: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    list.flatMap((name, i) => (i % 2 === 1 || name === 'host' ? [] : [[name, list[i + 1] as string]])),
  );
}
