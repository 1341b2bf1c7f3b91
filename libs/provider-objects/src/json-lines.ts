import { ByteList, formatSize, invalidRequest } from '@sluice/core';

export interface Line {
  /** The line number, counted from 1. */
  readonly number: number;
  readonly bytes: Buffer;
}

/** Splits a file of JSON lines as it arrives, and skips blank lines. */
export class LineSplitter {
  private readonly partial = new ByteList();
  private count = 0;

  constructor(private readonly maxSize: number) {}

  /** Yields the lines that this piece completes. Throws if a line is too long. */
  *push(piece: Buffer): Iterable<Line> {
    for (let at = 0; at < piece.length;) {
      const found = piece.indexOf(0x0a, at);
      const end = found === -1 ? piece.length : found;
      this.partial.push(piece.subarray(at, end));
      if (this.partial.length > this.maxSize)
        throw invalidRequest(
          'request_too_large',
          `Line ${this.count + 1} is larger than the limit of ${formatSize(this.maxSize)}.`,
          'file',
        );
      if (found !== -1) yield* this.end();
      at = end + 1;
    }
  }

  *end(): Iterable<Line> {
    const bytes = this.partial.join();
    this.partial.clear();
    this.count++;
    if (bytes.some((byte) => byte > 0x20)) yield { number: this.count, bytes };
  }
}

export async function* linesOf(pieces: AsyncIterable<Buffer>, maxSize: number): AsyncIterable<Line> {
  const splitter = new LineSplitter(maxSize);
  for await (const piece of pieces) yield* splitter.push(piece);
  yield* splitter.end();
}
