import { ByteList, formatSize, malformedResponse } from '@sluice/core';
import { Message } from '../protocol/message';

const LINE_FEED = 0x0a;

/**
 * Frames a body that is not an event stream. It should be one message, but some servers stream a message on each line.
 * Such a body is known by its first line, which is a whole request or notification.
 */
export class JsonFramer {
  private pending = new ByteList();
  private hasLines: boolean | undefined = undefined;

  constructor(
    private readonly maxSize: number,
    private readonly onFrame: (data: Buffer) => void,
  ) {}

  push(bytes: Buffer): void {
    let at = 0;
    while (this.hasLines !== false) {
      const end = bytes.indexOf(LINE_FEED, at) + 1;
      if (end === 0) break;
      this.append(bytes.subarray(at, end));
      at = end;
      this.hasLines ??= hasMethod(this.pending.join());
      if (this.hasLines) this.flush();
    }
    if (at < bytes.length) this.append(at === 0 ? bytes : bytes.subarray(at));
  }

  flush(): void {
    if (this.pending.length === 0) return;
    const data = this.pending.join();
    this.pending = new ByteList();
    if (!this.hasLines || data.some((byte) => byte > 0x20)) this.onFrame(data);
  }

  private append(bytes: Buffer): void {
    this.pending.push(bytes);
    if (this.pending.length > this.maxSize)
      throw malformedResponse(`is over the limit of ${formatSize(this.maxSize)}`, 'response_too_large');
  }
}

function hasMethod(line: Buffer): boolean {
  return line.includes('"method"') && Message.read(line)?.method !== undefined;
}
