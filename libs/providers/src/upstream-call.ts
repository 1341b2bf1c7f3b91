import type { Transform } from 'node:stream';
import { GatewayError, malformedAnswer } from '@sluice/core';
import { createDecompressor, isCompressed } from '@sluice/streaming';
import { LARGE_BODY, type CallHandler, type Loss } from './call-handler';
import { readHead, type ResponseHead } from './response-head';

/** Receives one answer, decompressed. After `end` or `fail`, or once the call is let go, it gets nothing more. */
export interface ResponseSink {
  head(head: ResponseHead): void;
  data(bytes: Buffer): void;
  end(): void;
  fail(error: GatewayError): void;
}

/** How long a provider has to close an answer that is complete, before its connection is given up. */
const CLOSE_GRACE_MS = 1000;

const ABANDONED = new Error('The gateway abandoned the call.');

/** One HTTP call to a provider. */
export class UpstreamCall implements CallHandler {
  /** The provider may have received the whole request, and so may bill for it. */
  sent = false;
  private abortRequest: ((reason: Error) => void) | undefined = undefined;
  private resumeSocket: (() => void) | undefined = undefined;
  private decompressor: Transform | undefined = undefined;
  private closeTimer: NodeJS.Timeout | undefined = undefined;
  private lost: GatewayError | undefined = undefined;
  private paused = false;
  private over = false;

  constructor(
    private readonly provider: string,
    private readonly bodySize: number,
    private sink: ResponseSink | undefined,
  ) {}

  /** Nobody has given the call up. */
  get isWanted(): boolean {
    return this.sink !== undefined;
  }

  pause(): void {
    this.paused = true;
    this.decompressor?.pause();
  }

  resume(): void {
    this.paused = false;
    if (this.decompressor !== undefined) this.decompressor.resume();
    else if (!this.over) this.resumeSocket?.();
  }

  /** Ends the call now, which tells the provider to stop generating. */
  cancel(): void {
    this.sink = undefined;
    this.decompressor?.destroy();
    if (!this.over) this.abortRequest?.(ABANDONED);
  }

  /** Stops listening to an answer that is complete, but lets it close so that its connection can be used again. */
  release(): void {
    if (this.paused || this.decompressor !== undefined) return this.cancel();
    this.sink = undefined;
    if (!this.over) this.closeTimer = setTimeout(() => this.cancel(), CLOSE_GRACE_MS).unref();
  }

  onConnect(abort: (reason: Error) => void): void {
    this.abortRequest = abort;
    if (this.sink === undefined) abort(ABANDONED);
  }

  onSent(): void {
    if (!this.over) this.sent = true;
  }

  onHeaders(status: number, headers: readonly string[], resume: () => void): void {
    this.resumeSocket = resume;
    // A success can be read before the end of the write is reported.
    this.sent ||= status < 300;
    const head = readHead(status, headers);
    this.sink?.head(head);
    if (isCompressed(head.contentEncoding)) this.decompress(head.contentEncoding);
  }

  onData(bytes: Buffer): boolean {
    if (this.sink === undefined) return true;
    if (this.decompressor !== undefined) return this.decompressor.write(bytes);
    this.sink.data(bytes);
    return !this.paused;
  }

  onComplete(): void {
    this.finish();
    if (this.decompressor !== undefined) this.decompressor.end();
    else this.sink?.end();
  }

  onError(error: Error, loss?: Loss): void {
    this.finish();
    if (loss === 'refused') this.sent = false;
    this.lost = this.describe(error, loss);
    // What has arrived is read first, since it may be the whole answer.
    if (this.decompressor !== undefined && this.sink !== undefined) this.decompressor.end();
    else this.fail(this.lost);
  }

  private finish(): void {
    this.over = true;
    if (this.closeTimer !== undefined) clearTimeout(this.closeTimer);
  }

  fail(error: GatewayError): void {
    const { sink } = this;
    this.cancel();
    sink?.fail(error);
  }

  /** Identity is asked for, but not every proxy listens. */
  private decompress(encoding: string): void {
    this.decompressor = createDecompressor(encoding)
      ?.on('data', (bytes: Buffer) => this.sink?.data(bytes))
      .on('drain', () => this.over || this.resumeSocket?.())
      .on('end', () => (this.lost === undefined ? this.sink?.end() : this.fail(this.lost)))
      .on('error', () => this.fail(this.lost ?? malformedAnswer('cannot be decompressed')));
    if (this.decompressor === undefined) this.fail(malformedAnswer('has a content-encoding that is not supported'));
  }

  /** Only the error's code is kept, since its message can hold addresses and URLs. */
  private describe(error: NodeJS.ErrnoException, loss: Loss | undefined): GatewayError {
    const proxyStatus = /^Proxy response \((\d+)\)/.exec(error.message)?.[1];
    const cause = proxyStatus === undefined ? (error.code ?? error.name) : `the proxy answered ${proxyStatus}`;
    const fate = /^HPE_|^UNEXPECTED_STATUS$/.test(cause)
      ? 'sent an answer that cannot be read as HTTP'
      : 'closed the connection before its answer was complete';
    const wasConnected = this.abortRequest !== undefined;
    const [code, what] = wasConnected
      ? ['provider_connection_lost', fate]
      : ['provider_unreachable', 'could not be reached'];
    const message = `The provider "${this.provider}" ${what} (${cause}).`;
    // A server that finds a body too large may close on it, and the reset then overtakes its 413.
    const mayBeTooLarge = wasConnected && this.resumeSocket === undefined && this.bodySize > LARGE_BODY;
    const inconclusive = loss === 'stale' || mayBeTooLarge;
    return new GatewayError({ kind: 'provider', status: 502, code, message, inconclusive });
  }
}
