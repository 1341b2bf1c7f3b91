import { join } from 'node:path';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { JobThread, type ByteList, type PendingJob } from '@sluice/core';

/** The worker is stopped after this long without work, since the tokenizer's tables take tens of megabytes. */
const IDLE_MS = 60_000;

/**
 * Estimates the tokens in Messages requests, one at a time, on a worker thread. Each queued job belongs to an open
 * request.
 */
@Injectable()
export class TokenEstimator implements OnApplicationShutdown {
  private readonly thread = new JobThread(join(__dirname, 'token-worker.js'), IDLE_MS, {
    resourceLimits: { maxOldGenerationSizeMb: 512 },
  });

  estimate(lane: string, body: ByteList): PendingJob<number> {
    return this.thread.run({ lane, body });
  }

  onApplicationShutdown(): void {
    this.thread.stop();
  }
}
