import type { Row } from './litellm.repository';
import type { Batch } from './outcomes';
import type { Print } from './source';
import type { Target } from './target';

/** Batches are small, because a running gateway's admin API waits for each batch's transaction. */
const BATCH = 100;
const PROGRESS_EVERY = 10 * BATCH;

type Write<T> = (item: T, batch: Batch) => Promise<void>;

/** Writes items in many small transactions, and prints the progress. */
export class Batches {
  constructor(
    private readonly target: Target,
    private readonly options: { readonly dryRun: boolean; readonly print: Print },
  ) {}

  async each<T>(
    noun: string,
    items: { length: number; slice(from: number, to: number): T[] },
    write: Write<T>,
  ): Promise<void> {
    for (let at = 0; at < items.length; at += BATCH) {
      await this.write(items.slice(at, at + BATCH), write);
      const done = Math.min(at + BATCH, items.length);
      if (done === items.length || done % PROGRESS_EVERY === 0) this.print(`${noun}: ${done} of ${items.length}`);
    }
  }

  /** Holds only one page in memory. `select` chooses the rows of a page that are written. */
  async pages(
    noun: string,
    pages: AsyncIterable<Row[]>,
    write: Write<Row>,
    select?: (rows: Row[]) => Promise<Row[]>,
  ): Promise<void> {
    let done = 0;
    for await (const page of pages) {
      const rows = (await select?.(page)) ?? page;
      for (let at = 0; at < rows.length; at += BATCH) await this.write(rows.slice(at, at + BATCH), write);
      if (rows.length > 0) this.print(`${noun}: ${(done += rows.length)}`);
    }
  }

  private write<T>(items: readonly T[], write: Write<T>): Promise<void> {
    return this.target.batch(async (batch) => {
      for (const item of items) await write(item, batch);
    });
  }

  private print(progress: string): void {
    this.options.print(`${this.options.dryRun ? 'Checked' : 'Imported'} ${progress}`);
  }
}
