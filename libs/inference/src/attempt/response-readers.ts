import { ByteList, GatewayError, formatSize, malformedResponse, type Usage } from '@sluice/core';
import { isHeavyResponse, readErrorText, type CallPlan, type ParsedResponse } from '@sluice/dialects';
import { pickHeaders, type ResponseHead } from '@sluice/providers';
import { ByteRelay, StallTimer, StreamRelay, idleTimeoutError, type RelayPeers } from '@sluice/streaming';
import type { Call } from '../call/call';
import type { CodecThread } from '../thread/codec-thread';
import type { CodecContext } from './codec-context';

/** Reads the body of a provider's response. Any method may throw the attempt's failure. */
export interface ResponseReader {
  readonly usage: Usage | undefined;
  /** True if the outcome would not change if the connection broke now. */
  readonly isComplete: boolean;
  /** Takes the next bytes, and returns true if no more should be read. */
  push(bytes: Buffer): boolean;
  /** Returns true if the attempt should stop waiting and `close`. */
  isOverdue(now: number): boolean;
  /** Call before `close`. Returns a promise if the body is read on another thread, and `close` must then wait for it. */
  read?(): Promise<void> | undefined;
  /** Returns what is left to send. `ended` is true if the provider ended its response properly. */
  close(ended: boolean): ByteList | string;
  /** Called when the attempt has failed. */
  abandon(): void;
}

const CONTENT_TYPE = /^content-type$/;

/** Returns the reader for a response with these headers. Throws if the plan does not accept its content type. */
export function chooseReader(
  head: ResponseHead,
  plan: CallPlan,
  call: Call,
  context: CodecContext,
  peers: RelayPeers & { readonly thread: CodecThread },
): ResponseReader {
  const { settings } = call;
  if (head.status >= 300) return new ErrorReader(head, context);
  const readJson = (body: ByteList): ParsedResponse | Promise<ParsedResponse> =>
    plan.format !== undefined && isHeavyResponse(body, plan.format)
      ? peers.thread.read(call, body, plan.format, context)
      : plan.readResponse(body);
  if (plan.reading === undefined) {
    if (plan.codec === undefined) return new BufferingReader(readJson, call);
    return new StreamRelay(plan.codec, settings, peers, plan.framing);
  }
  const [, contentType = 'application/octet-stream'] = pickHeaders(head, CONTENT_TYPE);
  const reading = plan.reading(contentType.toLowerCase());
  const isRaw = reading.as === 'bytes' || reading.as === 'text';
  call.response.writer.rawFormat = isRaw ? { status: head.status, contentType } : undefined;
  if (reading.as === 'events') return new StreamRelay(reading.codec, settings, peers);
  if (reading.as === 'json') return new BufferingReader(readJson, call);
  if (reading.as === 'bytes') return new ByteRelay(reading.usage, settings, peers);
  return new BufferingReader((body) => ({ body, usage: reading.usage }), call);
}

/** Collects a non-streaming response. The client gets nothing until all of it has been checked. */
export class BufferingReader implements ResponseReader {
  usage: Usage | undefined = undefined;
  readonly isComplete = false;
  receivedBytes = 0;
  private readonly silence = new StallTimer();
  private readonly body = new ByteList();
  private response: ParsedResponse | Promise<void> | undefined = undefined;

  constructor(
    private readonly readBody: (body: ByteList) => ParsedResponse | Promise<ParsedResponse>,
    private readonly call: Pick<Call, 'settings' | 'capacity'>,
  ) {}

  push(bytes: Buffer): boolean {
    const { maxResponseSize } = this.call.settings;
    this.receivedBytes += bytes.length;
    if (this.body.length + bytes.length > maxResponseSize) {
      throw malformedResponse(`is larger than the limit of ${formatSize(maxResponseSize)}`, 'response_too_large');
    }
    const refusal = this.call.capacity.takeForResponse(bytes.length);
    if (refusal !== undefined) throw refusal;
    this.body.push(bytes);
    return false;
  }

  isOverdue(now: number): boolean {
    const { streamIdleTimeout } = this.call.settings;
    if (this.response === undefined && this.silence.stalledFor(this.body.length, now) >= streamIdleTimeout)
      throw idleTimeoutError(streamIdleTimeout);
    return false;
  }

  read(): Promise<void> | undefined {
    if (this.response !== undefined) return undefined;
    const keep = (response: ParsedResponse): void => void (this.response = response);
    const keepFailure = (thrown: unknown): void => keep({ failure: GatewayError.from(thrown) });
    try {
      const response = this.readBody(this.body);
      if (response instanceof Promise) return (this.response = response.then(keep, keepFailure));
      keep(response);
    } catch (thrown) {
      keepFailure(thrown);
    }
    return undefined;
  }

  close(): ByteList {
    const response = this.response as ParsedResponse;
    this.usage = response.usage;
    if (response.failure !== undefined) throw response.failure;
    return response.body;
  }

  abandon(): void {
    this.body.clear();
  }
}

const MAX_ERROR_SIZE = 256 * 1024;
const ERROR_BODY_TIMEOUT_MS = 2000;

/**
 * Reads the body of an error status. The status is enough to classify the error, so the body has low size and time
 * limits.
 */
export class ErrorReader implements ResponseReader {
  readonly usage = undefined;
  readonly isComplete = true;
  private readonly body = new ByteList();
  private since: number | undefined = undefined;

  constructor(
    private readonly head: ResponseHead,
    private readonly context: CodecContext,
  ) {}

  push(bytes: Buffer): boolean {
    this.body.push(bytes);
    return this.body.length > MAX_ERROR_SIZE;
  }

  isOverdue(now: number): boolean {
    return now - (this.since ??= now) >= ERROR_BODY_TIMEOUT_MS;
  }

  close(): never {
    // The content type is ignored, because DeepSeek has labelled its errors `application/octet-stream`.
    const report = readErrorText(this.body.join().toString());
    const { status, retryAfterMs, errorType } = this.head;
    throw this.context.classifyError(report && { ...report, type: report.type ?? errorType }, status, retryAfterMs);
  }

  abandon(): void {
    this.body.clear();
  }
}
