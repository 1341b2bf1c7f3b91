import { formatSize, malformedResponse, type Usage } from '@sluice/core';
import { EventStreamFramer } from './event-stream-framer';
import type { StreamSink } from './stream-sink';
import { StallTimer, idleTimeoutError } from './stall-timer';
import { SseFramer, type Framer, type SseEvent } from './sse-framer';
import type { StreamCodec } from './stream-codec';

export interface RelayLimits {
  readonly maxEventSize: number;
  readonly streamIdleTimeout: number;
  readonly requestTimeout: number;
}

export interface RelayPeers {
  readonly client: StreamSink;
  pause(): void;
  resume(): void;
  /** Called once, just before the first content is written. Nothing can be taken back after it. */
  commit(): void;
}

/** How long to wait for the usage once the response is complete. */
const USAGE_GRACE_MS = 2000;
/**
 * How long the provider is still read after the client has left an unfinished stream. Many clients disconnect at the
 * last text, just before the usage event, which is the only source of the reasoning token count.
 */
const DEPARTURE_GRACE_MS = 500;

/** Unsent text of this length is written immediately, so that backpressure takes effect in time. */
const FLUSH_LENGTH = 32 * 1024;

/** Schedules microtasks without the async resource that `queueMicrotask` creates on every call. */
const NOW = Promise.resolve();

/** Relays one provider's stream to the client, holding events back until the first one that has content. */
export class StreamRelay {
  private readonly framer: Framer;
  private unsent = '';
  private committed = false;
  private flushDue = false;
  private paused = false;
  /** When the client stopped listening, if it has. */
  private leftAt: number | undefined = undefined;
  private reads = 0;
  private events = 0;
  private readonly silence = new StallTimer();
  private readonly noEvents = new StallTimer();
  private readonly noContent = new StallTimer();

  constructor(
    readonly codec: StreamCodec,
    private readonly limits: RelayLimits,
    private readonly peers: RelayPeers,
    framing: 'sse' | 'aws' = 'sse',
  ) {
    this.framer = new (framing === 'sse' ? SseFramer : EventStreamFramer)(limits.maxEventSize, this);
  }

  get usage(): Usage | undefined {
    return this.codec.usage;
  }

  /** True once the response is complete, whatever then happens to the connection. */
  get isComplete(): boolean {
    return this.codec.finished;
  }

  /** Handles a read from the provider, and returns true if the stream has ended. Throws if the stream has failed. */
  push(bytes: Buffer): boolean {
    this.reads++;
    this.framer.push(bytes);
    if (this.codec.ended) return true;
    if (this.committed && (endsItsRead(bytes) || this.unsent.length >= FLUSH_LENGTH)) this.flush();
    else if (this.committed && !this.flushDue) this.flushSoon();
    return false;
  }

  event(event: SseEvent): void {
    if (this.codec.ended) return;
    const text = this.codec.event(event);
    if (text !== '' && event.name !== 'ping' && event.name !== 'keepalive') this.events++;
    this.unsent += text;
    if (this.committed) return;
    if (this.codec.contentEvents > 0) {
      this.committed = true;
      this.peers.commit();
    } else if (this.unsent.length > this.limits.maxEventSize) {
      throw malformedResponse(`has over ${formatSize(this.limits.maxEventSize)} of events with no content`);
    }
  }

  stray(text: string): void {
    if (!this.codec.ended) this.codec.stray(text);
  }

  /**
   * Returns the last text of a successful stream, which has not been sent yet. Throws if the stream did not succeed.
   * `ended` is true if the provider closed the stream cleanly.
   */
  close(ended: boolean): string {
    if (ended) this.framer.flush();
    const last = this.unsent + this.codec.close();
    this.unsent = '';
    return last;
  }

  /** Sends the content that came before a failure, so that it does not matter how the reads were split. */
  abandon(): void {
    if (this.committed) this.flush();
  }

  /** Writes nothing more to the client, and reads on for a moment so that the provider's usage can arrive. */
  readOnForUsage(now: number): void {
    this.leftAt = now;
    if (!this.paused) return;
    this.paused = false;
    this.peers.resume();
  }

  /** Returns true if it is time to stop waiting and `close`. Throws if the provider has been idle for too long. */
  isOverdue(now: number): boolean {
    if (this.paused) return false;
    if (this.leftAt !== undefined)
      return now - this.leftAt >= (this.codec.finished ? DEPARTURE_GRACE_MS + USAGE_GRACE_MS : DEPARTURE_GRACE_MS);
    const { streamIdleTimeout, requestTimeout } = this.limits;
    const silent = this.silence.stalledFor(this.reads, now) >= streamIdleTimeout;
    if (this.codec.finished) return this.noContent.stalledFor(this.codec.contentEvents, now) >= USAGE_GRACE_MS;
    if (silent) throw idleTimeoutError(streamIdleTimeout);
    const longestGap = Math.max(requestTimeout, streamIdleTimeout);
    if (this.noEvents.stalledFor(this.events + this.codec.contentEvents, now) >= longestGap) {
      throw idleTimeoutError(longestGap, 'only keep-alives');
    }
    return false;
  }

  /** A single socket read can arrive as many pieces, which are sent in one write as soon as that read is over. */
  private flushSoon(): void {
    this.flushDue = true;
    void NOW.then(this.flushNow);
  }

  private readonly flushNow = (): void => {
    this.flushDue = false;
    this.flush();
  };

  private flush(): void {
    if (this.leftAt !== undefined) this.unsent = '';
    if (this.unsent === '') return;
    const hasRoom = this.peers.client.write(this.unsent);
    this.unsent = '';
    if (hasRoom || this.paused) return;
    this.paused = true;
    this.peers.pause();
    this.peers.client.whenDrained(() => {
      this.paused = false;
      // Time spent waiting for the client does not count against the provider's timeouts.
      for (const timer of [this.silence, this.noEvents, this.noContent]) timer.reset();
      this.peers.resume();
    });
  }
}

/**
 * Guesses whether a piece is the last of a socket read. A piece is a view of the read's buffer, and only HTTP framing
 * follows the last one. A wrong guess costs only time.
 */
function endsItsRead(bytes: Buffer): boolean {
  return bytes.buffer.byteLength - bytes.byteOffset - bytes.length < 16;
}
