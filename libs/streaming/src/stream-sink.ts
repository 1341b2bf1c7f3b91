import { GatewayError } from '@sluice/core';

/** The destination of a stream's latin1 text: the client, or a stage on the way to it. */
export interface StreamSink {
  /** The text must not be empty. After `false`, write no more until `whenDrained` calls back. */
  write(text: string): boolean;
  whenDrained(callback: () => void): void;
}

/** Transforms a stream asynchronously. The filter is given one piece at a time. */
export interface StreamFilter {
  push(text: string, isFinal: boolean): Promise<string>;
}

/** The most text that may wait for the filter before the provider is paused. */
const MAX_WAITING = 64 * 1024;

/** Puts a filter between a relay and its sink, and preserves backpressure. */
export class FilteredSink implements StreamSink {
  private waiting = '';
  private running: Promise<void> | undefined = undefined;
  private isBlocked = false;
  private onDrain: (() => void) | undefined = undefined;
  private failure: GatewayError | undefined = undefined;

  constructor(
    private readonly filter: StreamFilter,
    private readonly next: StreamSink,
    private readonly onFailure: (error: GatewayError) => void,
  ) {}

  write(text: string): boolean {
    if (this.failure !== undefined) return true;
    this.waiting += text;
    this.running ??= this.run();
    return !this.isBlocked && this.waiting.length < MAX_WAITING;
  }

  whenDrained(callback: () => void): void {
    this.onDrain = callback;
  }

  /** Resolves when all that was written has been through the filter. */
  async settled(): Promise<void> {
    await this.running;
  }

  /** Filters `last` and returns the text that remains to be sent. Rejects if the filter has failed. */
  async end(last: string): Promise<string> {
    await this.running;
    if (this.failure !== undefined) throw this.failure;
    return this.filter.push(last, true);
  }

  private async run(): Promise<void> {
    try {
      while (this.waiting !== '') {
        const text = this.waiting;
        this.waiting = '';
        this.send(await this.filter.push(text, false));
      }
    } catch (thrown) {
      this.onFailure((this.failure = GatewayError.from(thrown)));
    }
    this.running = undefined;
    this.wake();
  }

  private send(text: string): void {
    if (text === '' || this.next.write(text) || this.isBlocked) return;
    this.isBlocked = true;
    this.next.whenDrained(() => {
      this.isBlocked = false;
      this.wake();
    });
  }

  private wake(): void {
    const { onDrain } = this;
    if (this.isBlocked || this.running !== undefined || this.failure !== undefined) return;
    this.onDrain = undefined;
    onDrain?.();
  }
}

/** Returns a sink that also passes all of its text to `listener`. */
export function withListener(next: StreamSink, listener: (text: string) => void): StreamSink {
  return { write: (text) => (listener(text), next.write(text)), whenDrained: (callback) => next.whenDrained(callback) };
}
