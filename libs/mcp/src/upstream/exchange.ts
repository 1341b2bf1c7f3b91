import { GatewayError } from '@sluice/core';
import { UpstreamCall, type ResponseHead, type ResponseSink } from '@sluice/providers';
import { SseFramer, type SseEvent, type SseListener } from '@sluice/streaming';
import { JsonFramer } from './json-framer';
import type { Scope } from './scope';

/** A whole response body, or one event of a stream. */
export interface Frame {
  /** Absent for an event that only has `fields`. */
  readonly data: Buffer | undefined;
  /** The event's `id` and `retry` lines, with which a client can resume the stream. */
  readonly fields: string;
}

/** The server is paused while this many frames are unread. */
const MAX_UNREAD = 8;

/** One HTTP request to a server, whose response is read a frame at a time. */
export class Exchange implements ResponseSink, SseListener {
  readonly call: UpstreamCall;
  status = 0;
  sessionId: string | undefined = undefined;
  retryAfterMs: number | undefined = undefined;
  lastEventId: string | undefined = undefined;
  /** How long the server wants a client to wait before it resumes. */
  resumeAfterMs: number | undefined = undefined;
  private framer: SseFramer | undefined = undefined;
  private readonly body: JsonFramer;
  private readonly unread: Frame[] = [];
  private fields = '';
  private eventId: string | undefined = undefined;
  private hasEnded = false;
  private failure: GatewayError | undefined = undefined;
  private wake: (() => void) | undefined = undefined;
  private readonly unlink: () => void;

  constructor(
    subject: string,
    bodySize: number,
    private readonly scope: Scope,
    private readonly maxSize: number,
  ) {
    this.call = new UpstreamCall(subject, bodySize, this);
    this.body = new JsonFramer(maxSize, (data) => this.add(data));
    this.unlink = scope.onAbort((reason) => this.call.fail(reason));
  }

  get isStream(): boolean {
    return this.framer !== undefined;
  }

  /** Resolves when the status and the headers have arrived. */
  async started(): Promise<void> {
    while (this.status === 0) await this.change();
  }

  /** Returns `undefined` at the end. Frames that arrived before a lost connection are still returned. */
  async next(): Promise<Frame | undefined> {
    while (this.unread.length === 0 && !this.hasEnded) {
      this.call.resume();
      if (this.unread.length === 0 && !this.hasEnded) await this.change();
    }
    if (this.scope.reason !== undefined) throw this.scope.reason;
    return this.unread.shift();
  }

  /** With `isComplete`, the server has a moment to end the response, so that its connection can be used again. */
  close(isComplete: boolean): void {
    this.unlink();
    if (isComplete) this.call.release();
    else this.call.cancel();
  }

  head({ status, raw, retryAfterMs }: ResponseHead): void {
    [this.status, this.retryAfterMs] = [status, retryAfterMs];
    for (let i = 0; i < raw.length; i += 2) {
      const [name, value] = [raw[i]?.toLowerCase(), raw[i + 1] as string];
      if (name === 'mcp-session-id') this.sessionId = value.trim();
      if (name === 'content-type' && /^\s*text\/event-stream/i.test(value))
        this.framer = new SseFramer(this.maxSize, this);
    }
    this.wake?.();
  }

  data(bytes: Buffer): void {
    try {
      const refusal = this.scope.takeMemory?.(bytes.length);
      if (refusal !== undefined) throw refusal;
      (this.framer ?? this.body).push(bytes);
    } catch (error) {
      this.call.fail(GatewayError.from(error));
    }
  }

  end(): void {
    (this.framer ?? this.body).flush();
    this.hasEnded = true;
    this.wake?.();
  }

  fail(error: GatewayError): void {
    this.failure = error;
    this.wake?.();
  }

  event({ data }: SseEvent): void {
    this.add(Buffer.from(data, 'latin1'));
  }

  empty(): void {
    if (this.fields !== '') this.add(undefined);
  }

  resumption(field: 'id' | 'retry', value: string): void {
    if (!/^[ -~]{1,1024}$/.test(value) || this.fields.length > 4096) return;
    if (field === 'id') this.eventId = value;
    else if (/^\d+$/.test(value)) this.resumeAfterMs = Number(value);
    this.fields += `${field}: ${value}\n`;
  }

  /** Lines that are not events are ignored, as the standard for event streams says. */
  stray(): void {
    this.wake?.();
  }

  private add(data: Buffer | undefined): void {
    if (this.unread.push({ data, fields: this.fields }) >= MAX_UNREAD) this.call.pause();
    this.fields = '';
    this.lastEventId = this.eventId;
    this.wake?.();
  }

  private change(): Promise<void> {
    if (this.failure !== undefined) return Promise.reject(this.failure);
    return new Promise((resolve) => (this.wake = resolve));
  }
}
