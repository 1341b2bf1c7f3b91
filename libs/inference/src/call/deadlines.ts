import { Settings } from '@sluice/config';
import { GatewayError, formatDuration } from '@sluice/core';

type Timeouts = Pick<Settings, 'receiveTimeout' | 'requestTimeout'>;

/**
 * A call's deadlines and timing. Only one deadline applies at a time: first for the request's body, then for the
 * response's first content, and none after that. All times are in milliseconds on the `performance.now()` clock.
 */
export class Deadlines {
  /** The client's own timeout for each attempt, if it set one. */
  attemptTimeoutMs: number | undefined = undefined;
  private expiresAt: number;
  private bodyReceivedAt: number | undefined = undefined;
  private uploading = false;
  private waitedMs = 0;

  constructor(
    readonly startedAt: number,
    private readonly timeouts: Timeouts,
  ) {
    this.expiresAt = startedAt + timeouts.receiveTimeout;
  }

  get current(): number {
    return this.expiresAt;
  }

  /** When the whole body had arrived, or `undefined` until then. */
  get receivedAt(): number | undefined {
    return this.bodyReceivedAt;
  }

  /** True while a multipart upload is arriving. The upload may already be on its way to a provider. */
  get isUploading(): boolean {
    return this.uploading;
  }

  /** Restarts the wait for the body, for time in which the gateway itself was not reading. */
  extendReceive(now: number): void {
    this.expiresAt = now + this.timeouts.receiveTimeout;
  }

  startUpload(): void {
    this.uploading = true;
  }

  /** An upload may take as long as a whole request, provided that its bytes keep coming. */
  extendUpload(now: number): void {
    const { receiveTimeout, requestTimeout } = this.timeouts;
    this.expiresAt = Math.min(now + receiveTimeout, this.startedAt + requestTimeout);
  }

  endUpload(now: number): void {
    this.uploading = false;
    this.markReceived(now);
  }

  /** Starts the wait for the first content. Does nothing while an upload is still arriving. */
  markReceived(at: number, timeoutMs: number = this.timeouts.requestTimeout): void {
    if (this.uploading) return;
    this.bodyReceivedAt = at;
    this.expiresAt = at + timeoutMs;
  }

  /** Removes the deadline, once content has reached the client. */
  clear(): void {
    this.expiresAt = Infinity;
  }

  /**
   * Returns the error for a deadline that has passed. Pass `inconclusive` if the current attempt may have had only a
   * moment of that time, so that the timeout does not count against its target.
   */
  check(now: number, inconclusive: boolean): GatewayError | undefined {
    if (now < this.expiresAt) return undefined;
    if (this.bodyReceivedAt === undefined) {
      const message = `The request body did not arrive within ${formatDuration(this.timeouts.receiveTimeout)}.`;
      return new GatewayError({ kind: 'request', status: 408, code: 'receive_timeout', message });
    }
    const message = `No provider responded within ${formatDuration(Math.round(this.expiresAt - this.bodyReceivedAt))}.`;
    return new GatewayError({ kind: 'timeout', status: 504, code: 'request_timeout', message, inconclusive });
  }

  /** Records time spent waiting for a provider, a queue or a back-off, which is not the gateway's overhead. */
  addWait(ms: number): void {
    this.waitedMs += ms;
  }

  /** Records the time until `work` is done as a wait. */
  excludeFromOverhead<T>(work: Promise<T>): Promise<T> {
    const since = performance.now();
    return work.finally(() => this.addWait(performance.now() - since));
  }

  /** Returns the gateway's own share of the time since the body arrived, or `undefined` if it never did. */
  overheadMs(now: number): number | undefined {
    return this.bodyReceivedAt === undefined ? undefined : Math.max(now - this.bodyReceivedAt - this.waitedMs, 0);
  }
}
