import type { Transform } from 'node:stream';
import { GatewayError, malformedResponse } from '@sluice/core';
import {
  LARGE_BODY,
  OutOfReachError,
  ProxyRefusedError,
  type RequestLoss,
  type ResponseHandler,
} from '@sluice/http-client';
import { createDecompressor, isCompressed } from '@sluice/streaming';
import { readHead, type ResponseHead } from './response-head';

/** Receives one decompressed response. Nothing follows `end` or `fail`, or the call's `cancel` or `release`. */
export interface ResponseSink {
  head(head: ResponseHead): void;
  data(bytes: Buffer): void;
  end(): void;
  fail(error: GatewayError): void;
}

/** How long a provider has to end a response whose content is complete, before its connection is closed. */
const CLOSE_GRACE_MS = 1000;

const ABANDONED = new Error('The gateway abandoned the call.');

/** A single HTTP request to a provider, and its response. */
export class UpstreamCall implements ResponseHandler {
  /** True if the provider may have received the whole request, and so may bill for it. */
  sent = false;
  private abortRequest: ((reason: Error) => void) | undefined = undefined;
  private resumeSocket: (() => void) | undefined = undefined;
  private decompressor: Transform | undefined = undefined;
  private closeTimer: NodeJS.Timeout | undefined = undefined;
  private connectionError: GatewayError | undefined = undefined;
  private paused = false;
  private isFinished = false;

  constructor(
    /** Names the server in errors, such as `provider "openai"`. */
    private readonly subject: string,
    private readonly bodySize: number,
    private sink: ResponseSink | undefined,
  ) {}

  /** True until the call is cancelled or released, or has failed. */
  get isActive(): boolean {
    return this.sink !== undefined;
  }

  pause(): void {
    this.paused = true;
    this.decompressor?.pause();
  }

  resume(): void {
    this.paused = false;
    if (this.decompressor !== undefined) this.decompressor.resume();
    else if (!this.isFinished) this.resumeSocket?.();
  }

  /** Ends the call now, which tells the provider to stop generating. */
  cancel(): void {
    this.sink = undefined;
    this.decompressor?.destroy();
    if (!this.isFinished) this.abortRequest?.(ABANDONED);
  }

  /** Stops listening to a response whose content is complete, but lets it end so that its connection can be reused. */
  release(): void {
    if (this.paused || this.decompressor !== undefined) return this.cancel();
    this.sink = undefined;
    if (!this.isFinished) this.closeTimer = setTimeout(() => this.cancel(), CLOSE_GRACE_MS).unref();
  }

  onConnect(abort: (reason: Error) => void): void {
    this.abortRequest = abort;
    if (this.sink === undefined) abort(ABANDONED);
  }

  onSent(): void {
    if (!this.isFinished) this.sent = true;
  }

  onHeaders(status: number, headers: readonly string[], resume: () => void): void {
    this.resumeSocket = resume;
    // A successful response can arrive before the end of the request's write is reported.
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

  onError(error: Error, loss?: RequestLoss): void {
    this.finish();
    if (loss === 'refused') this.sent = false;
    this.connectionError = this.toGatewayError(error, loss);
    // What has arrived is read first, since it may be the complete response.
    if (this.decompressor !== undefined && this.sink !== undefined) this.decompressor.end();
    else this.fail(this.connectionError);
  }

  private finish(): void {
    this.isFinished = true;
    if (this.closeTimer !== undefined) clearTimeout(this.closeTimer);
  }

  fail(error: GatewayError): void {
    const { sink } = this;
    this.cancel();
    sink?.fail(error);
  }

  /** The gateway asks for no compression, but some proxies compress anyway. */
  private decompress(encoding: string): void {
    this.decompressor = createDecompressor(encoding)
      ?.on('data', (bytes: Buffer) => this.sink?.data(bytes))
      .on('drain', () => this.isFinished || this.resumeSocket?.())
      .on('end', () => (this.connectionError === undefined ? this.sink?.end() : this.fail(this.connectionError)))
      .on('error', () => this.fail(this.connectionError ?? malformedResponse('cannot be decompressed')));
    if (this.decompressor === undefined) this.fail(malformedResponse('has a content-encoding that is not supported'));
  }

  /** Only the error's code is kept, since its message can hold addresses and URLs. */
  private toGatewayError(error: NodeJS.ErrnoException, loss: RequestLoss | undefined): GatewayError {
    const isOwn = error instanceof ProxyRefusedError || error instanceof OutOfReachError;
    const cause = isOwn ? error.message : (error.code ?? error.name);
    const symptom = /^HPE_|^UNEXPECTED_STATUS$/.test(cause)
      ? 'sent a response that cannot be read as HTTP'
      : 'closed the connection before its response was complete';
    const wasConnected = this.abortRequest !== undefined;
    const [code, what] = wasConnected
      ? ['provider_connection_lost', symptom]
      : ['provider_unreachable', 'could not be reached'];
    const message = `The ${this.subject} ${what} (${cause}).`;
    // A server may close the connection when a body is too large, and the reset can then arrive before its 413.
    const mayBeTooLarge = wasConnected && this.resumeSocket === undefined && this.bodySize > LARGE_BODY;
    const inconclusive = loss === 'stale' || mayBeTooLarge;
    return new GatewayError({ kind: 'provider', status: 502, code, message, inconclusive });
  }
}
