import { ByteList, GatewayError } from '@sluice/core';
import type { ClientDialect } from '@sluice/dialects';
import type { ResponseListener, ResponseWriter } from '@sluice/http-server';
import {
  FilteredSink,
  withEncoding,
  withListener,
  type StreamFilter,
  type StreamSink,
  type StreamCodec,
} from '@sluice/streaming';
import { headerText, type ServedBy } from './response-headers';

/** What remains to be sent after a success: a non-streaming response's body, or the last text of a stream. */
export type ResponseBody = ByteList | string;

/** What remains to be sent, whether the call succeeded or failed. */
export type CallResult = ResponseBody | GatewayError;

/** How a protocol writes errors. */
export type ErrorFormat = Pick<ClientDialect, 'errorBody' | 'errorEvent'>;

/** The response side of a call: where a stream goes, whether it has begun, and how it ends in the client's dialect. */
export class CallResponse {
  /** The latest attempt, or the cached response's origin. */
  servedBy: ServedBy | undefined = undefined;
  /** The headers from `addHeader`, as alternating names and values. */
  addedHeaders: string[] | undefined = undefined;
  errorFormat: ErrorFormat;
  private streamSink: StreamSink;
  private committed = false;
  private codec: StreamCodec | undefined = undefined;
  private isFiltered = false;

  constructor(
    readonly writer: ResponseWriter,
    private readonly dialect: ClientDialect,
  ) {
    const { streamEncoding } = dialect;
    this.errorFormat = dialect;
    this.streamSink = streamEncoding === undefined ? writer : withEncoding(writer, streamEncoding);
    if (streamEncoding !== undefined) writer.streamType = streamEncoding.contentType;
  }

  /** The sink to which an attempt writes its stream: the response writer, or the middleware nearest to the attempt. */
  get sink(): StreamSink {
    return this.streamSink;
  }

  /** True once content is on its way to the client, after which no other attempt can follow. */
  get isCommitted(): boolean {
    return this.committed;
  }

  /** Adds a header to the response, whether that is a success or an error. A stream needs it before its first attempt. */
  addHeader(name: string, value: string): void {
    (this.addedHeaders ??= []).push(name, headerText(value));
  }

  /**
   * Shows `listener` the stream's text on its way to the client, in latin1, with one character for each byte. The
   * listener does not see the stream's last text, which the attempt returns instead.
   */
  observe(listener: (text: string) => void): void {
    this.streamSink = withListener(this.streamSink, listener);
  }

  /** Passes the stream through `filter`. Observers that were added earlier see only what the filter lets through. */
  filter(filter: StreamFilter, onFailure: (error: GatewayError) => void): FilteredSink {
    this.isFiltered = true;
    return (this.streamSink = new FilteredSink(filter, this.streamSink, onFailure));
  }

  commit(codec: StreamCodec | undefined): void {
    this.committed = true;
    // A codec's own failure event can repeat the stream's text, which must not bypass a filter.
    this.codec = this.isFiltered ? undefined : codec;
  }

  heartbeat(): string {
    return this.encoded(this.codec?.heartbeat?.() ?? this.dialect.heartbeat);
  }

  /** Returns the HTTP status that the client has been sent, or will be. */
  statusFor(error: GatewayError | undefined): number {
    return error === undefined || this.writer.headersSent ? (this.writer.rawFormat?.status ?? 200) : error.status;
  }

  /** Sends the last bytes. A failure after the headers becomes an error event, or a broken connection. */
  end(result: CallResult, requestId: string, call: Pick<ResponseListener, 'headers'>): void {
    const { writer, dialect, errorFormat } = this;
    if (typeof result === 'string') writer.endStream(this.encoded(result));
    else if (result instanceof ByteList) writer.send(writer.rawFormat?.status ?? 200, call.headers(), result);
    else if (!writer.headersSent) {
      const headers = [...call.headers(), ...(dialect.errorHeader?.(result) ?? [])];
      writer.send(result.status, headers, ByteList.of(Buffer.from(errorFormat.errorBody(result, requestId))));
    } else if (writer.rawFormat !== undefined) writer.destroy();
    else writer.endStream(this.encoded(this.codec?.failure?.(result) ?? errorFormat.errorEvent(result, requestId)));
  }

  private encoded(events: string): string {
    return this.dialect.streamEncoding?.encode(events) ?? events;
  }
}
