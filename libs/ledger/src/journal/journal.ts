import {
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { HEADER, checkVersion, linesOf } from './format';

/** A segment is one batch for the database. This size keeps its blocking read to a few milliseconds. */
const SEGMENT_BYTES = 512 * 1024;

export interface Segment {
  readonly path: string;
  bytes: number;
  /** When the segment's first line was written, in epoch milliseconds. */
  readonly since: number;
  syncedBytes: number;
}

/** Lines whose write failed, and which are therefore only in memory. */
export interface Unwritten {
  readonly text: string;
  readonly since: number;
}

/**
 * Holds the finished requests that the database does not have yet, in numbered files called segments. A segment is
 * deleted after it has been stored. File calls are synchronous, because each asynchronous call would wait for an
 * event-loop iteration and fall behind under load.
 */
export class Journal {
  /** The segments on disk, in the order in which they are stored. */
  readonly segments: Segment[] = [];
  bytes = 0;
  /** Why the last write failed, if it did. */
  failure: string | undefined = undefined;
  /** The lines of failed writes, oldest first. They stay until a later write succeeds or the database has them. */
  unwritten: readonly Unwritten[] = [];
  private pending = '';
  private current: { readonly segment: Segment; readonly fd: number } | undefined = undefined;
  private number = 0;

  /** Throws a `ConfigError` if the folder holds a journal of a newer version. */
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder).sort()) {
      if (!/^\d{12}\.jsonl$/.test(name)) continue;
      const path = join(folder, name);
      checkVersion(path, startOf(path));
      const { size, mtimeMs, birthtimeMs } = statSync(path);
      this.segments.push({ path, bytes: size, since: Math.min(mtimeMs, birthtimeMs || Infinity), syncedBytes: 0 });
      this.bytes += size;
      this.number = parseInt(name, 10);
    }
  }

  /** What the database does not have yet, on disk and in memory. `since` is infinite if there is nothing. */
  get backlog(): { bytes: number; since: number } {
    return {
      bytes: this.unwritten.reduce((sum, { text }) => sum + Buffer.byteLength(text), this.bytes),
      since: this.segments.reduce((oldest, { since }) => Math.min(oldest, since), this.unwritten[0]?.since ?? Infinity),
    };
  }

  append(line: string): void {
    this.pending += `${line}\n`;
  }

  /** Passes the appended lines to the operating system in one write. From then on they outlive this process. */
  commit(): void {
    // After a failure, write even if there are no lines, since only a write shows that the fault has gone.
    if (this.pending === '' && this.failure === undefined) return;
    const { pending, unwritten } = this;
    this.pending = '';
    try {
      const { segment, fd } = (this.current ??= this.startSegment());
      const lines = unwritten.length === 0 ? pending : unwritten.map(({ text }) => text).join('') + pending;
      const data = Buffer.from(segment.bytes === 0 ? HEADER + lines : lines);
      writeFileSync(fd, data);
      segment.bytes += data.length;
      this.bytes += data.length;
      if (unwritten.length > 0) this.unwritten = [];
      this.failure = undefined;
      if (segment.bytes >= SEGMENT_BYTES) this.closeSegment();
    } catch (error) {
      this.failure = (error as Error).message;
      if (pending !== '') this.unwritten = [...unwritten, { text: pending, since: Date.now() }];
      const segment = this.current?.segment;
      // Nothing may be appended after what could be half a line. Lines that are written twice are stored once.
      this.closeSegment();
      if (segment?.bytes === 0) this.remove(segment);
    }
  }

  /** Moves a closed segment of another journal to the end of this one. */
  adopt(segment: Segment): void {
    this.closeSegment();
    const path = this.nextPath();
    renameSync(segment.path, path);
    this.segments.push({ ...segment, path, syncedBytes: 0 });
    this.bytes += segment.bytes;
  }

  /** Drops unwritten lines from memory. Call it after the database has them. */
  forget(stored: readonly Unwritten[]): void {
    this.unwritten = this.unwritten.filter((lines) => !stored.includes(lines));
  }

  /** Closes the current segment, so that later lines go to a new one. */
  closeSegment(): void {
    const { current } = this;
    this.current = undefined;
    try {
      if (current !== undefined) closeSync(current.fd);
    } catch (error) {
      this.failure = (error as Error).message;
    }
  }

  /** Returns a segment's lines, and closes the segment if it is still being written. */
  read(segment: Segment): string[] {
    if (segment === this.current?.segment) this.closeSegment();
    return linesOf(readFileSync(segment.path, 'utf8'));
  }

  remove(segment: Segment): void {
    try {
      rmSync(segment.path, { force: true });
    } catch {
      // The folder cannot be changed. The next start finds the file again, and no request is stored twice.
    }
    this.segments.splice(this.segments.indexOf(segment), 1);
    this.bytes -= segment.bytes;
  }

  /** Forces to disk the files that were begun before `time`, so that they outlive the machine too. */
  async sync(time: number): Promise<void> {
    const due = this.segments.filter(({ since, bytes, syncedBytes }) => since < time && syncedBytes < bytes);
    for (const segment of due) {
      segment.syncedBytes = segment.bytes;
      await syncPath(segment.path);
    }
    if (due.length > 0) await syncPath(this.folder);
  }

  private nextPath(): string {
    return join(this.folder, `${`${++this.number}`.padStart(12, '0')}.jsonl`);
  }

  private startSegment(): { segment: Segment; fd: number } {
    const path = this.nextPath();
    const fd = openSync(path, 'wx', 0o600);
    const segment = { path, bytes: 0, since: Date.now(), syncedBytes: 0 };
    this.segments.push(segment);
    return { segment, fd };
  }
}

function startOf(path: string): string {
  const start = Buffer.alloc(64);
  const fd = openSync(path, 'r');
  try {
    return start.toString('latin1', 0, readSync(fd, start));
  } finally {
    closeSync(fd);
  }
}

/** A file may have been stored and deleted meanwhile, and some systems cannot sync a folder. */
async function syncPath(path: string): Promise<void> {
  const handle = await open(path, 'r').catch(() => undefined);
  await handle?.sync().catch(() => undefined);
  await handle?.close();
}
