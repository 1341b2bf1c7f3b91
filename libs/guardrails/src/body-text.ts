import type { ByteList } from '@sluice/core';
import { dataUrlPrefix, readText, type TextLocation } from '@sluice/dialects';
import type { TimeSlicer } from './time-slicer';

/** The amount of a long string that is decoded or encoded between two chances to yield to the event loop. */
const SLICE = 128 * 1024;

/** A decoded text of a JSON body. Guardrails edit `text` in place. */
export class BodyText {
  readonly path: string;
  text: string;
  private readonly before: string;
  /** The start of the `data:` URL that held the text, which is empty for bare base64. Absent for plain text. */
  private readonly prefix: string | undefined;

  private constructor(
    readonly location: TextLocation,
    written: string,
  ) {
    this.path = location.path;
    this.prefix = location.kind === 'inline' ? dataUrlPrefix(written) : location.kind === 'base64' ? '' : undefined;
    this.text = this.before =
      this.prefix === undefined ? written : Buffer.from(written.slice(this.prefix.length), 'base64').toString();
  }

  /** Decodes the text at a location. Returns a promise only for a long text. */
  static read(bytes: Buffer, location: TextLocation, slicer: TimeSlicer): BodyText | Promise<BodyText> {
    if (location.end - location.start <= SLICE || location.kind === 'number')
      return new BodyText(location, readText(bytes, location));
    return readLong(bytes, location, slicer).then((written) => new BodyText(location, written));
  }

  get isChanged(): boolean {
    return this.text !== this.before;
  }

  /** Appends the text to `body` as a JSON string. */
  async write(body: ByteList, slicer: TimeSlicer): Promise<void> {
    const text = this.prefix === undefined ? this.text : this.prefix + Buffer.from(this.text).toString('base64');
    for (let at = 0; at === 0 || at < text.length;) {
      const end = at + SLICE + Number((text.charCodeAt(at + SLICE) & 0xfc00) === 0xdc00);
      const json = JSON.stringify(text.slice(at, end));
      body.push(Buffer.from(json.slice(at === 0 ? 0 : 1, end < text.length ? -1 : undefined)));
      at = end;
      await slicer.pause();
    }
  }
}

async function readLong(bytes: Buffer, location: TextLocation, slicer: TimeSlicer): Promise<string> {
  let text = '';
  for (let at = location.start + 1; at < location.end - 1;) {
    const end = at + SLICE < location.end - 1 ? cutBefore(bytes, at, at + SLICE) : location.end - 1;
    text += readText(bytes, { ...location, start: at - 1, end: end + 1 });
    at = end;
    await slicer.pause();
  }
  return text;
}

/** Returns an offset at or just before `near` that splits no character and no escape. `from` must be such an offset. */
function cutBefore(bytes: Buffer, from: number, near: number): number {
  let end = near;
  while (end > near - 3 && ((bytes[end] as number) & 0xc0) === 0x80) end--;
  const found = bytes.subarray(end - 5, end).lastIndexOf(0x5c);
  if (found === -1) return end;
  const last = end - 5 + found;
  let first = last;
  while (first > from && bytes[first - 1] === 0x5c) first--;
  return (last - first) % 2 === 0 ? last : end;
}
