import { malformedResponse, type Usage } from '@sluice/core';
import { StallTimer, idleTimeoutError } from './stall-timer';
import type { RelayLimits, RelayPeers } from './stream-relay';

/** Relays a response that is neither JSON nor events, such as audio or a file, to the client as it arrives. */
export class ByteRelay {
  readonly isComplete = false;
  private readonly silence = new StallTimer();
  private reads = 0;
  private paused = false;

  constructor(
    private readonly billed: Usage | undefined,
    private readonly limits: RelayLimits,
    private readonly peers: RelayPeers,
  ) {}

  /** The full usage applies from the first byte, since the provider has done the work by then. */
  get usage(): Usage | undefined {
    return this.reads > 0 ? this.billed : undefined;
  }

  push(bytes: Buffer): boolean {
    if (bytes.length === 0) return false;
    if (this.reads++ === 0) this.peers.commit();
    if (this.peers.client.write(bytes.toString('latin1')) || this.paused) return false;
    this.paused = true;
    this.peers.pause();
    this.peers.client.whenDrained(() => {
      this.paused = false;
      this.silence.reset();
      this.peers.resume();
    });
    return false;
  }

  isOverdue(now: number): boolean {
    const { streamIdleTimeout } = this.limits;
    if (!this.paused && this.silence.stalledFor(this.reads, now) >= streamIdleTimeout)
      throw idleTimeoutError(streamIdleTimeout);
    return false;
  }

  /** Throws if a billable response had no bytes at all. */
  close(): string {
    if (this.reads === 0 && this.billed !== undefined) throw malformedResponse('is empty');
    return '';
  }

  abandon(): void {
    this.paused = false;
  }
}
