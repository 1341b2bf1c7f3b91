import type { BeforeApplicationShutdown, OnApplicationBootstrap } from '@nestjs/common';
import { repeat } from '@sluice/storage';

const FLUSH_MS = 1000;

/** Counts that are kept in memory and stored every second. They are not journalled, so a crash loses its last second. */
export abstract class PeriodicCounts implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private lastFlush: Promise<unknown> = Promise.resolve();
  private stop: (() => void) | undefined = undefined;

  onApplicationBootstrap(): void {
    this.stop = repeat(FLUSH_MS, () => this.flush());
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stop?.();
    await this.flush().catch(() => undefined);
  }

  /** Stores the counts, after any earlier flush has ended. */
  protected flush(): Promise<void> {
    const flushed = this.lastFlush.then(() => this.store());
    this.lastFlush = flushed.catch(() => undefined);
    return flushed;
  }

  protected abstract store(): Promise<void>;
}
