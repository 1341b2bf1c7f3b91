import { StringDecoder } from 'node:string_decoder';
import { storableText } from '@sluice/core';

const GAP = '\n[…]\n';

/** Collects UTF-8 up to a size. Of a longer text it keeps the start, and the end with the newest messages. */
export class Excerpt {
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private tailSize = 0;
  private size = 0;
  private readonly half: number;

  constructor(maxSize: number) {
    // The gap marker must fit.
    this.half = Math.max(maxSize >> 1, 8);
  }

  get isCut(): boolean {
    return this.size > 2 * this.half;
  }

  /** The collected text, with any character that a database would refuse replaced. */
  get text(): string {
    const [head, tail] = [Buffer.concat(this.head), Buffer.concat(this.tail)];
    const text = this.isCut
      ? new StringDecoder().write(head) +
        GAP +
        tail
          .subarray(GAP.length + 2 - this.half)
          .toString()
          .replace(/^\ufffd+/, '')
      : Buffer.concat([head, tail]).toString();
    return storableText(text);
  }

  /** Copies the bytes that it keeps, so the buffer may be reused. */
  add(bytes: Buffer): this {
    const room = Math.max(this.half - this.size, 0);
    this.size += bytes.length;
    if (room > 0) this.head.push(Buffer.from(bytes.subarray(0, room)));
    if (bytes.length <= room) return this;
    const rest = Buffer.from(bytes.subarray(room).subarray(-this.half));
    this.tail.push(rest);
    if ((this.tailSize += rest.length) > 2 * this.half) {
      this.tail = [Buffer.concat(this.tail).subarray(-this.half)];
      this.tailSize = this.half;
    }
    return this;
  }
}
