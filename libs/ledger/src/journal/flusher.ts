import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Logger } from '@nestjs/common';
import { GatewayError } from '@sluice/core';
import { DatabaseError } from '@sluice/storage';
import { linesOf } from './format';
import type { Journal, Segment } from './journal';
import type { LedgerWriter } from '../ledger-writer';
import { toRow, type LedgerRow } from '../rows/row';

interface Refused {
  readonly line: string;
  readonly reason: string;
}

/** The most segments in one transaction, during which SQLite can serve no other statement. */
const MAX_SEGMENTS = 8;

const logger = new Logger('ledger');

/** Flushes the journal to the database, oldest first. A line is removed only after it is stored or set aside. */
export class Flusher {
  stored = 0;
  setAside = 0;
  private last: Promise<unknown> = Promise.resolve();
  private next: Promise<void> | undefined = undefined;

  constructor(
    private readonly journal: Journal,
    private readonly writer: LedgerWriter,
  ) {}

  /** Resolves when the database has everything that was in the journal at the time of this call. */
  flush(): Promise<void> {
    if (this.next !== undefined) return this.next;
    this.next = this.last.then(async () => {
      this.next = undefined;
      try {
        for (const left = [...this.journal.segments]; left.length > 0;) left.splice(0, await this.storeFirst(left));
      } finally {
        // A file that cannot be read must not hold up the lines that are only in memory.
        await this.flushUnwritten();
      }
    });
    this.last = this.next.catch(() => undefined);
    return this.next;
  }

  /** Stores at least the first of these segments, and returns how many it stored. */
  private async storeFirst(segments: readonly Segment[]): Promise<number> {
    const count = segments.length > 1 ? await this.storeTogether(segments.slice(0, MAX_SEGMENTS)) : 0;
    if (count > 0) return count;
    const first = segments[0] as Segment;
    await this.store(
      () => this.read(first),
      () => this.journal.remove(first),
    );
    return 1;
  }

  /** Returns zero if any of the segments has a fault, so that each is then dealt with alone. */
  private async storeTogether(segments: readonly Segment[]): Promise<number> {
    let rows = 0;
    const loads = segments.map((segment) => () => {
      const lines = this.journal.read(segment);
      rows += lines.length;
      return lines.map(toRow);
    });
    const count = await this.writer.storeTogether(loads).catch((error: unknown) => {
      if (error instanceof DatabaseError) throw error;
      return 0;
    });
    for (const segment of segments.slice(0, count)) this.journal.remove(segment);
    if (count > 0) this.stored += rows;
    return count;
  }

  private async flushUnwritten(): Promise<void> {
    const { unwritten } = this.journal;
    if (unwritten.length === 0) return;
    await this.store(
      () => unwritten.flatMap(({ text }) => linesOf(text)),
      () => this.journal.forget(unwritten),
    );
  }

  /** `read` may be called several times. `remove` is called once every line is stored or set aside. */
  private async store(read: () => string[], remove: () => void): Promise<void> {
    let count = 0;
    let refused: Refused[] = [];
    const rejected = await this.writer.store(() => {
      const lines = read();
      count = lines.length;
      return toRows(lines, (refused = []));
    });
    const lines = rejected.length === 0 ? [] : read();
    for (const { row, reason } of rejected)
      refused.push({ line: lines.find((line) => line.includes(`"id":"${row.id}"`)) ?? JSON.stringify(row), reason });
    await this.moveAside(refused);
    remove();
    this.stored += count - refused.length;
    this.setAside += refused.length;
  }

  private async moveAside(refused: readonly Refused[]): Promise<void> {
    if (refused[0] === undefined) return;
    const file = join(this.journal.folder, 'set-aside.jsonl');
    const text = refused.map(({ line }) => `${line}\n`).join('');
    const summary = `${refused.length}. The first: ${refused[0].reason}.`;
    await appendFile(file, text, { mode: 0o600, flush: true }).then(
      () => logger.error(`Lines that cannot be stored were moved to ${file}: ${summary}`),
      () => logger.error(`Lines that can be neither stored nor moved to ${file}: ${summary} They are:\n${text}`),
    );
  }

  private read(segment: Segment): string[] {
    try {
      return this.journal.read(segment);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') {
        logger.error(`${segment.path} was deleted before it was stored, and its requests are lost.`);
        return [];
      }
      // Any other type of error would be taken for a failure of the database.
      const message = `${segment.path} cannot be read (${code}).`;
      throw new GatewayError({ kind: 'gateway', status: 503, code: 'ledger_unavailable', message });
    }
  }
}

function toRows(lines: readonly string[], refused: Refused[]): LedgerRow[] {
  const rows: LedgerRow[] = [];
  for (const line of lines) {
    try {
      rows.push(toRow(line));
    } catch {
      refused.push({ line, reason: 'it is not a line of the journal' });
    }
  }
  return rows;
}
