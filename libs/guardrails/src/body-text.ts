import { StringDecoder } from 'node:string_decoder';
import type { ByteList } from '@sluice/core';
import { dataUrlPrefix, readText, type TextLocation } from '@sluice/dialects';
import type { TimeSlicer } from './time-slicer';

/** The amount of a long string that is decoded or encoded between two chances to yield to the event loop. */
const SLICE = 128 * 1024;
const MAX_JOINED_AT_ONCE = 8 * 2 ** 20;

/** A decoded text of a JSON body. Guardrails edit `text` in place. */
export class BodyText {
  readonly path: string;
  text: string;
  private readonly before: string;

  private constructor(
    readonly location: TextLocation,
    /** The start of the `data:` URL that held the text, which is empty for bare base64. Absent for plain text. */
    private readonly prefix: string | undefined,
    text: string,
  ) {
    this.path = location.path;
    this.text = this.before = text;
  }

  /** Decodes the text at a location. Returns a promise only for a long text. */
  static read(bytes: Buffer, location: TextLocation, slicer: TimeSlicer): BodyText | Promise<BodyText> {
    if (location.end - location.start > SLICE && location.kind !== 'number')
      return BodyText.readInSteps(bytes, location, slicer);
    const written = readText(bytes, location);
    const prefix = prefixOf(written, location);
    return new BodyText(location, prefix, prefix === undefined ? written : fileBytes(written, prefix).toString());
  }

  private static async readInSteps(bytes: Buffer, location: TextLocation, slicer: TimeSlicer): Promise<BodyText> {
    const written = await readLong(bytes, location, slicer);
    const prefix = prefixOf(written, location);
    if (prefix === undefined) return new BodyText(location, prefix, written);
    await slicer.pause();
    const [file, decoder] = [fileBytes(written, prefix), new StringDecoder()];
    let text = '';
    for (let at = 0; at < file.length; at += SLICE) {
      await slicer.pause();
      text += decoder.write(file.subarray(at, at + SLICE));
    }
    return new BodyText(location, prefix, text + decoder.end());
  }

  get isChanged(): boolean {
    return this.text !== this.before;
  }

  /** Appends the text to `body` as a JSON string. */
  async write(body: ByteList, slicer: TimeSlicer): Promise<void> {
    const text = this.prefix === undefined ? this.text : this.prefix + (await toBase64(this.text, slicer));
    await writeString(body, text, slicer);
  }
}

/** Appends a text to `body` as a JSON string, a slice at a time. */
export async function writeString(body: ByteList, text: string, slicer: TimeSlicer): Promise<void> {
  for (let at = 0; at === 0 || at < text.length;) {
    const end = sliceEnd(text, at);
    const json = JSON.stringify(text.slice(at, end));
    body.push(Buffer.from(json.slice(at === 0 ? 0 : 1, end < text.length ? -1 : undefined)));
    at = end;
    await slicer.pause();
  }
}

function prefixOf(written: string, { kind }: TextLocation): string | undefined {
  return kind === 'inline' ? dataUrlPrefix(written) : kind === 'base64' ? '' : undefined;
}

function fileBytes(written: string, prefix: string): Buffer {
  return Buffer.from(written.slice(prefix.length), 'base64');
}

/** Returns the end of the slice that starts at `at`. A slice never splits a surrogate pair. */
function sliceEnd(text: string, at: number): number {
  return at + SLICE + Number((text.charCodeAt(at + SLICE) & 0xfc00) === 0xdc00);
}

async function toBase64(text: string, slicer: TimeSlicer): Promise<string> {
  const pieces: Buffer[] = [];
  for (let at = 0; at < text.length; at = sliceEnd(text, at)) {
    pieces.push(Buffer.from(text.slice(at, sliceEnd(text, at))));
    await slicer.pause();
  }
  return Buffer.concat(pieces).toString('base64');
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

/** Works as `ByteList.join` does, and yields to the event loop while it copies a large body. */
export async function joinInSteps(body: ByteList, slicer: TimeSlicer): Promise<Buffer> {
  if (body.pieces.length === 1 || body.length <= MAX_JOINED_AT_ONCE) return body.join();
  const joined = Buffer.allocUnsafe(body.length);
  let at = 0;
  for (const piece of body.pieces) {
    at += piece.copy(joined, at);
    await slicer.pause();
  }
  body.clear();
  body.push(joined);
  return joined;
}
