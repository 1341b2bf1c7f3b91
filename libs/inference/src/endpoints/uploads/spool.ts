import { randomUUID } from 'node:crypto';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { GatewayError } from '@sluice/core';

const READ_SIZE = 64 * 1024;

/** The disk space that all uploads share. `take` throws if there is no room. */
export interface DiskQuota {
  take(bytes: number): void;
  release(bytes: number): void;
}

/**
 * A temporary file for one request's uploads, so that they take no memory and can be sent again. The file is unlinked as
 * soon as it is open, so that a crash cannot leave it behind.
 */
export class Spool {
  size = 0;
  private file: Promise<FileHandle> | undefined = undefined;
  private taken = 0;
  private isClosed = false;

  constructor(
    private readonly folder: string,
    private readonly quota: DiskQuota,
  ) {}

  /** Wait for each append before starting the next. */
  async append(bytes: Buffer): Promise<void> {
    if (this.isClosed) throw unusable('closed');
    this.quota.take(bytes.length);
    this.taken += bytes.length;
    try {
      await (await (this.file ??= this.create())).appendFile(bytes);
    } catch (error) {
      throw unusable((error as NodeJS.ErrnoException).code);
    }
    this.size += bytes.length;
  }

  /** Reads from `start` towards `end`, and may return fewer bytes. */
  async read(start: number, end: number): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(Math.min(end - start, READ_SIZE));
    const { bytesRead } = await (await (this.file as Promise<FileHandle>)).read(buffer, 0, buffer.length, start);
    if (bytesRead === 0) throw unusable('cut short');
    return buffer.subarray(0, bytesRead);
  }

  async *range(start: number, end: number): AsyncIterable<Buffer> {
    for (let at = start; at < end;) {
      const piece = await this.read(at, end);
      at += piece.length;
      yield piece;
    }
  }

  close(): void {
    if (!this.isClosed) this.quota.release(this.taken);
    this.isClosed = true;
    this.file?.then((file) => file.close()).catch(() => undefined);
  }

  private async create(): Promise<FileHandle> {
    const path = join(this.folder, `upload-${randomUUID()}`);
    const file = await open(path, 'ax+', 0o600);
    await unlink(path);
    return file;
  }
}

function unusable(why: string | undefined): GatewayError {
  const message = `The gateway cannot keep the upload on its disk (${why}). Try again shortly.`;
  return new GatewayError({ kind: 'gateway', status: 503, code: 'overloaded', message, retryAfterMs: 1000 });
}
