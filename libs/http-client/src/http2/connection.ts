import { constants, type ClientHttp2Session, type ClientHttp2Stream, type IncomingHttpHeaders } from 'node:http2';
import { performance } from 'node:perf_hooks';
import { pipeline } from 'node:stream/promises';
import {
  isSmall,
  type PoolOptions,
  type ResponseHandler,
  type OutboundRequest,
  type RequestLoss,
} from '../connection-pool';
import { codedError } from '../coded-error';
import { retirementTime } from '../connection-age';

export interface Http2Options extends PoolOptions {
  /** How long to wait for a ping's reply or a new connection's settings, in milliseconds. Also the ping interval. */
  readonly pingTimeout: number;
}

/** The most streams on one connection, whatever the server allows, so that losing a connection does limited harm. */
const MAX_STREAMS = 100;

/** An HTTP/2 session, with its count of open streams and its liveness pings. */
export class Connection {
  private streams = 0;
  private hasResponded = false;
  /** The time after which the connection takes no new request, and closes when its last one ends. */
  private retiresAt: number;
  private idleTimer: NodeJS.Timeout | undefined = undefined;

  constructor(
    readonly session: ClientHttp2Session,
    private readonly options: Http2Options,
    private readonly onStale: () => void,
  ) {
    this.retiresAt = retirementTime(options.maxConnectionAge);
    let isAcknowledged = true;
    let bytesRead = 0;
    const pings = setInterval(() => {
      if (session.destroyed) return clearInterval(pings);
      const isAlive = isAcknowledged || session.socket.bytesRead > bytesRead;
      if (!isAlive) return session.destroy(codedError('HTTP2_PING_TIMEOUT'));
      bytesRead = session.socket.bytesRead;
      // Node cancels pings once a GOAWAY has closed the session, which then counts as a reply.
      isAcknowledged = false;
      session.ping(() => (isAcknowledged = true));
    }, options.pingTimeout).unref();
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
    this.countStreams(0);
  }

  send({ method, path, headers, body }: OutboundRequest, handler: ResponseHandler): void {
    const length = Buffer.isBuffer(body) ? { 'content-length': body.length } : {};
    let stream: ClientHttp2Stream | undefined;
    let isAborted = false;
    handler.onConnect(() => {
      isAborted = true;
      stream?.close(constants.NGHTTP2_CANCEL);
    });
    try {
      if (!isAborted)
        stream = this.session.request(
          { ...toObject(headers), ...length, ':method': method, ':path': path },
          { endStream: !body },
        );
    } catch (error) {
      handler.onError(error as Error);
    }
    this.countStreams(1);
    if (stream === undefined) return this.countStreams(-1);
    const [opened, isReused] = [stream, this.hasResponded];
    opened.once('response', () => (this.hasResponded = true)).once('close', () => this.countStreams(-1));
    relay(opened, handler, () => (isAborted ? undefined : this.lossOf(opened, isReused)));
    write(opened, body, handler);
  }

  private lossOf(stream: ClientHttp2Stream, isReused: boolean): RequestLoss | undefined {
    const isStale = isReused && this.session.destroyed;
    if (isStale) this.onStale();
    if (stream.rstCode === constants.NGHTTP2_REFUSED_STREAM) return 'refused';
    return isStale ? 'stale' : undefined;
  }

  private countStreams(change: number): void {
    clearTimeout(this.idleTimer);
    this.streams += change;
    if (this.streams > 0) return;
    const idleMs = Math.min(this.options.keepAliveTimeout, Math.max(this.retiresAt - performance.now(), 0));
    this.idleTimer = setTimeout(() => this.session.close(), idleMs).unref();
  }
}

function write(stream: ClientHttp2Stream, body: OutboundRequest['body'], handler: ResponseHandler): void {
  if (body === undefined) return handler.onSent();
  const onWritten = (): void => void (stream.closed || stream.destroyed || handler.onSent());
  // A failure on either side destroys the stream, and `relay` then reports that to the handler.
  if (Symbol.asyncIterator in Object(body))
    return void pipeline(body as AsyncIterable<Buffer>, stream.once('finish', onWritten)).catch(() => undefined);
  const pieces = Buffer.isBuffer(body) ? [body] : (body as Buffer[]);
  for (const piece of pieces) stream.write(piece);
  stream.end();
  if (isSmall(pieces)) handler.onSent();
  else stream.once('finish', onWritten);
}

function relay(stream: ClientHttp2Stream, handler: ResponseHandler, lossOf: () => RequestLoss | undefined): void {
  let responded = false;
  let outcome: Error | 'complete' | undefined;
  stream.on('response', (headers: IncomingHttpHeaders) => {
    responded = true;
    const list = Object.entries(headers).flatMap(([name, value]) => [name, String(value)]);
    handler.onHeaders(Number(headers[':status']), list, () => stream.resume());
  });
  stream.on('data', (bytes: Buffer) => !handler.onData(bytes) && stream.pause());
  // A stream that was reset also emits `end`.
  stream.on('end', () => {
    if (!responded || stream.destroyed || stream.rstCode) return;
    outcome = 'complete';
    handler.onComplete();
    // A server may respond without reading the whole body.
    if (!stream.writableFinished) stream.close(constants.NGHTTP2_CANCEL);
  });
  stream.on('error', (error: Error) => (outcome ??= error));
  stream.on('close', () => {
    if (outcome !== 'complete')
      handler.onError(outcome ?? codedError('HTTP2_STREAM_CLOSED'), responded ? undefined : lossOf());
  });
}

function toObject(list: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    list.flatMap((name, i) => (i % 2 === 1 || name === 'host' ? [] : [[name, list[i + 1] as string]])),
  );
}
