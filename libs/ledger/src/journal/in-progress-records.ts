import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HEADER, checkVersion, linesOf } from './format';
import type { Journal } from './journal';

/** The file is compacted when it has this many lines more than twice the number of current records. */
const SLACK = 1000;

/** Keeps on disk, for each long request, the line that the ledger gets if this process dies before the request ends. */
export class InProgressRecords {
  private readonly path: string;
  private readonly records = new Map<string, string>();
  private pending: string[] = [];
  /** The number of lines in the file. Infinite if the file's state is unknown, which forces a rewrite. */
  private lines = 0;

  constructor(private readonly journal: Journal) {
    this.path = join(journal.folder, 'open.jsonl');
  }

  /**
   * Appends the records that the previous process left to the journal. A request that did finish is earlier in the
   * journal, so its final line is the one that is stored.
   */
  recover(): void {
    if (!existsSync(this.path)) return;
    const content = readFileSync(this.path, 'utf8');
    checkVersion(this.path, content);
    const latest = new Map(linesOf(content).map((line) => [/"id":"([^"]+)"/.exec(line)?.[1] ?? line, line]));
    for (const line of latest.values()) {
      this.journal.append(line);
      this.journal.commit();
    }
    if (this.journal.failure === undefined) rmSync(this.path);
    else this.lines = Infinity;
  }

  set(id: string, line: string): void {
    this.records.set(id, line);
    if (this.pending.push(line) === 1) setImmediate(() => this.write());
  }

  delete(id: string): void {
    if (this.records.size > 0) this.records.delete(id);
  }

  /** Writes what is new, and compacts the file when that is due. */
  write(): void {
    const { records, pending, path } = this;
    this.pending = [];
    // An in-progress record may be the only trace on disk of a request whose final line could not be written.
    if (this.journal.failure !== undefined) return void (this.lines = Infinity);
    try {
      if (records.size === 0) {
        if (this.lines > 0) rmSync(path, { force: true });
        this.lines = 0;
      } else if (this.lines === 0 || this.lines > 2 * records.size + SLACK) {
        writeFileSync(`${path}.new`, `${HEADER}${[...records.values()].join('\n')}\n`, { mode: 0o600 });
        renameSync(`${path}.new`, path);
        this.lines = records.size;
      } else if (pending.length > 0) {
        appendFileSync(path, `${pending.join('\n')}\n`);
        this.lines += pending.length;
      }
    } catch {
      // The journal will hit the same error, and report it.
      this.lines = Infinity;
    }
  }
}
