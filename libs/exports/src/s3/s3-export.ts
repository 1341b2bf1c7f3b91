import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { DAY_MS } from '@sluice/core';
import { Database, repeat, type Insert } from '@sluice/storage';
import { ChunksRepository, insertChunks, type Backlog, type Dataset } from './chunks.repository';
import type { Uploader } from './uploader';

const POLL_MS = 5000;
const MAX_LINES_IN_CHUNK = 1000;

const logger = new Logger('exports');

/**
 * Exports rows to S3. A row's line is queued in the transaction that stores the row, so the export depends on neither
 * the order of commits nor the row's age, and retention cannot delete what it has yet to send.
 */
@Injectable()
export class S3Export implements OnApplicationBootstrap, OnModuleDestroy {
  readonly rows = { exported: 0, expired: 0 };
  readonly uploads = { ok: 0, failed: 0 };
  /** What waits in the database, from all replicas. */
  backlogs: readonly Backlog[] = [];
  private uploader: Uploader | undefined = undefined;
  private stops: (() => void)[] = [];

  constructor(
    private readonly database: Database,
    private readonly chunks: ChunksRepository,
    private readonly config: ConfigStore,
  ) {}

  onApplicationBootstrap(): void {
    const ms = Math.min(this.config.current.settings.s3Interval, POLL_MS);
    this.stops = [repeat(ms, () => this.upload()), repeat(ms, () => this.measure())];
  }

  onModuleDestroy(): void {
    for (const stop of this.stops.splice(0)) stop();
    this.uploader?.stop();
  }

  wants(dataset: Dataset): boolean {
    const { s3, settings } = this.config.current;
    return s3 !== undefined && (dataset !== 'contents' || settings.s3Content);
  }

  /** Returns the insert that queues a line for each row. It is empty unless the dataset is exported. */
  lines<Row extends { readonly time: number }>(
    dataset: Dataset,
    rows: readonly Row[],
    toLine: (row: Row) => object,
  ): Insert {
    if (!this.wants(dataset)) return insertChunks(dataset, []);
    const chunks: { day: number; lines: string[] }[] = [];
    const open = new Map<number, string[]>();
    for (const row of rows) {
      const day = row.time - (row.time % DAY_MS);
      let lines = open.get(day);
      if (lines === undefined || lines.length === MAX_LINES_IN_CHUNK) {
        open.set(day, (lines = []));
        chunks.push({ day, lines });
      }
      lines.push(JSON.stringify(toLine(row)));
    }
    return insertChunks(dataset, chunks);
  }

  /** Deletes the content that was queued before `time`, since no copy of a prompt may outlive its retention. */
  async expireContents(time: number): Promise<void> {
    const before = this.rows.expired;
    for (let count; (count = await this.chunks.deleteOldest('contents', time)) > 0;) this.rows.expired += count;
    if (this.rows.expired === before) return;
    logger.error(
      `The content of ${this.rows.expired - before} requests reached SLUICE_CONTENT_RETENTION before it could be exported to S3, and is deleted.`,
    );
  }

  private async upload(): Promise<void> {
    if (this.config.current.s3 === undefined || !this.database.isUp) return;
    this.uploader ??= new (await import('./uploader.js')).Uploader(this.chunks, this.config, this);
    await this.uploader.run();
  }

  private async measure(): Promise<void> {
    if (this.config.current.s3 === undefined) this.backlogs = [];
    else if (this.database.isUp) this.backlogs = await this.chunks.backlogs();
  }
}
