import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Logger } from '@nestjs/common';
import type { ConfigStore } from '@sluice/config';
import { Throttle, newRequestId } from '@sluice/core';
import { Bucket, PUT_TIMEOUT_MS } from './bucket';
import { DATASETS, type ChunksRepository, type Dataset } from './chunks.repository';

/** An object takes no further chunk once it has this many characters. */
const OBJECT_SIZE = 8 * 2 ** 20;
/** The most objects of one dataset that are uploaded before the next dataset has its turn. */
const MAX_OBJECTS_IN_TURN = 50;
const LEASE_MS = 2 * PUT_TIMEOUT_MS;
const MAX_BACKOFF_MS = 60_000;
const WARN_EVERY_MS = 60_000;

const logger = new Logger('exports');

interface Counts {
  readonly rows: { exported: number };
  readonly uploads: { ok: number; failed: number };
}

/** Groups the queued lines into objects, and uploads them. An object's name and lines are fixed before its first upload. */
export class Uploader {
  private bucket: Bucket | undefined = undefined;
  private readonly stopped = new AbortController();
  private readonly backoffs = new Map<Dataset, { readonly ms: number; readonly until: number }>();
  private readonly warnings = new Throttle(WARN_EVERY_MS);

  constructor(
    private readonly chunks: ChunksRepository,
    private readonly config: ConfigStore,
    private readonly counts: Counts,
  ) {}

  async run(): Promise<void> {
    for (const dataset of DATASETS) {
      for (let i = 0; i < MAX_OBJECTS_IN_TURN; i++) {
        const { s3 } = this.config.current;
        if (s3 === undefined || this.stopped.signal.aborted) return;
        if (Date.now() < (this.backoffs.get(dataset)?.until ?? 0)) break;
        const object =
          (await this.chunks.leaseUnfinished(dataset, Date.now() + LEASE_MS)) ?? (await this.newObject(dataset));
        if (object === undefined) break;
        if (this.bucket?.config !== s3) this.bucket = new Bucket(s3);
        await this.upload(this.bucket, dataset, object);
      }
    }
  }

  stop(): void {
    this.stopped.abort();
  }

  /** Makes an object once the oldest line has waited for the interval, so that more replicas do not mean more objects. */
  private async newObject(dataset: Dataset): Promise<string | undefined> {
    const now = Date.now();
    const oldest = await this.chunks.oldestUnassigned(dataset);
    if (oldest === undefined || now - oldest.created_at < this.config.current.settings.s3Interval) return undefined;
    const candidates = await this.chunks.unassignedOfDay(dataset, oldest.day);
    if (candidates.length === 0) return undefined;
    let total = 0;
    const last = candidates.findIndex(({ size }) => (total += size) >= OBJECT_SIZE);
    const object = `${dataset}/dt=${new Date(oldest.day).toISOString().slice(0, 10)}/${newRequestId(now)}.jsonl.gz`;
    await this.chunks.assign(object, last === -1 ? candidates : candidates.slice(0, last + 1), now + LEASE_MS);
    return object;
  }

  private async upload(bucket: Bucket, dataset: Dataset, object: string): Promise<void> {
    const chunks = await this.chunks.read(dataset, object);
    if (chunks.length === 0) return;
    const body = await promisify(gzip)(Buffer.concat(chunks.map(({ lines }) => Buffer.from(lines))));
    const fault = await bucket.put(object, body, this.stopped.signal);
    if (fault === undefined) {
      this.counts.uploads.ok++;
      this.backoffs.delete(dataset);
      if (await this.chunks.delete(dataset, object))
        for (const { line_count } of chunks) this.counts.rows.exported += line_count;
      return;
    }
    this.counts.uploads.failed++;
    const ms = Math.min(2 * (this.backoffs.get(dataset)?.ms ?? 250), MAX_BACKOFF_MS);
    this.backoffs.set(dataset, { ms, until: Date.now() + ms });
    if (!this.stopped.signal.aborted && this.warnings.allow())
      logger.warn(`An upload to S3 failed (${fault}). Its rows wait in the database, and it will be tried again.`);
    await this.chunks.release(dataset, object);
  }
}
