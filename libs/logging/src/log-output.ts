import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';

export type Level = 'info' | 'warn' | 'error';

const RANK: Readonly<Record<Level, number>> = { info: 0, warn: 1, error: 2 };

const BATCH_MS = 20;
const BATCH_LENGTH = 32 * 1024;
/** The most output that is buffered while the reader of standard output is stalled. */
const MAX_BACKLOG = 16 * 2 ** 20;

/**
 * Writes to standard output in batches. If the reader stalls or closes the pipe, lines are dropped and counted, so that
 * requests are not blocked.
 */
@Injectable()
export class LogOutput {
  droppedLines = 0;
  pretty = false;
  private threshold = 0;
  private batch = '';
  private batchLines = 0;
  private timer: NodeJS.Timeout | undefined = undefined;
  private broken = false;

  constructor(config: ConfigStore) {
    config.snapshots.subscribe(({ settings }) => {
      this.threshold = RANK[settings.logLevel];
      this.pretty = settings.logFormat === 'auto' ? process.stdout.isTTY : settings.logFormat === 'pretty';
    });
    process.stdout.on('error', () => (this.broken = true));
    process.on('exit', () => this.flush());
  }

  wants(level: Level): boolean {
    return RANK[level] >= this.threshold;
  }

  write(line: string): void {
    this.batch += `${line}\n`;
    this.batchLines++;
    if (this.batch.length >= BATCH_LENGTH) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), BATCH_MS).unref();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.broken || process.stdout.writableLength > MAX_BACKLOG) this.droppedLines += this.batchLines;
    else if (this.batchLines > 0) process.stdout.write(this.batch);
    this.batch = '';
    this.batchLines = 0;
  }

  /** Resolves when the reader has consumed all output, or has closed the pipe. */
  written(): Promise<void> {
    this.flush();
    return new Promise((resolve) => (this.broken ? resolve() : process.stdout.write('', () => resolve())));
  }
}
