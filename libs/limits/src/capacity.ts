import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { GatewayError, formatDuration, formatSize } from '@sluice/core';
import type { ByteBudget } from '@sluice/streaming';
import { Backlog } from './backlog';

/** What this process has taken on. Beyond its caps it refuses quickly, so that what it has taken on still finishes. */
@Injectable()
export class Capacity {
  inFlight = 0;
  bufferedBytes = 0;
  openStreams = 0;
  readonly backlog = new Backlog();

  constructor(private readonly config: ConfigStore) {
    config.snapshots.subscribe(({ settings }) => (this.backlog.maxDelay = settings.maxEventLoopDelay));
  }

  /** Takes a place for one request, or throws a 503. */
  claim(): Claim {
    const { maxInFlight, maxBufferedSize } = this.config.current.settings;
    if (this.inFlight >= maxInFlight) throw overloaded(`${maxInFlight} requests in flight`);
    if (this.backlog.isBehind)
      throw overloaded(`${formatDuration(this.backlog.maxDelay)} of waiting for the processor`);
    return new Claim(this, maxBufferedSize);
  }
}

/** One request's share of the capacity. */
export class Claim implements ByteBudget {
  private requestBytes = 0;
  private answerBytes = 0;
  private streaming = false;

  constructor(
    private readonly capacity: Capacity,
    private readonly maxBufferedSize: number,
  ) {
    capacity.inFlight++;
  }

  turn(): Promise<void> {
    return this.capacity.backlog.turn();
  }

  check(bytes: number): GatewayError | undefined {
    return this.refusal(bytes, this.maxBufferedSize);
  }

  take(bytes: number): GatewayError | undefined {
    const refusal = this.check(bytes);
    if (refusal === undefined) this.hold(this.requestBytes + bytes, this.answerBytes);
    return refusal;
  }

  /** For what an admitted request needs next: its translation, and its answer, which has been paid for. The cap is doubled. */
  takeForAnswer(bytes: number): GatewayError | undefined {
    const refusal = this.refusal(bytes, 2 * this.maxBufferedSize);
    if (refusal === undefined) this.hold(this.requestBytes, this.answerBytes + bytes);
    return refusal;
  }

  dropRequestBytes(): void {
    this.hold(0, this.answerBytes);
  }

  dropAnswerBytes(): void {
    this.hold(this.requestBytes, 0);
  }

  openStream(): void {
    this.streaming = true;
    this.capacity.openStreams++;
  }

  /** Call once, last of all. */
  release(): void {
    this.hold(0, 0);
    this.capacity.inFlight--;
    if (this.streaming) this.capacity.openStreams--;
  }

  private refusal(bytes: number, cap: number): GatewayError | undefined {
    if (this.capacity.bufferedBytes + bytes <= cap) return undefined;
    return overloaded(`${formatSize(this.maxBufferedSize)} of buffered bodies`);
  }

  private hold(requestBytes: number, answerBytes: number): void {
    this.capacity.bufferedBytes += requestBytes - this.requestBytes + answerBytes - this.answerBytes;
    this.requestBytes = requestBytes;
    this.answerBytes = answerBytes;
  }
}

function overloaded(limit: string): GatewayError {
  const message = `The gateway is at its limit of ${limit}. Try again shortly.`;
  return new GatewayError({ kind: 'gateway', status: 503, code: 'overloaded', message, retryAfterMs: 1000 });
}
