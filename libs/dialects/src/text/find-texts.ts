import { JsonReader } from '../json/json-reader';
import type { LongValues } from '../json/long-values';
import { isTextType, typeOfFormat } from '../neutral/media-type';
import { isCiphertext } from '../responses/read-agent-message';
import {
  AGENT_PART,
  BINARY_TYPES,
  ECHOED_PATHS,
  FILE_BLOCKS,
  FREE,
  FREE_MEMBERS,
  INLINE_FILES,
  MEDIA,
  NAMED_BY_USER,
  NOT_TEXT,
  OPAQUE,
  SIGNATURE,
  SIGNED_BLOCKS,
  TOKEN_LISTS,
} from './field-kinds';
import { MAX_HEAD_LENGTH, isTextFile, isTextUrl, textFileKind } from './inline-text';
import type { TextLocation } from './text-location';

/** Reading more texts than this would take many times the body's size in memory. */
const MAX_TEXTS = 500_000;
/** The most values, and about the most bytes, to read between two chances to yield to the event loop. */
const STEP = { values: 512, bytes: 256 * 1024 };

/**
 * Paths are cut at this length. Otherwise long, deeply nested names would take memory again for each text under them.
 */
const MAX_PATH_LENGTH = 256;

/** A callback that may yield to the event loop. Its argument holds the locations found since its last call. */
type Pause = (found: readonly TextLocation[]) => Promise<void> | undefined;
type Found = TextLocation[] | Promise<TextLocation[] | undefined>;

/**
 * Returns the location of every text in a valid JSON request body, in order, except those in signed blocks. With
 * `pause`, the search yields to the event loop, and returns `undefined` if the body has too many texts.
 */
export function findTexts(bytes: Buffer): TextLocation[];
export function findTexts(bytes: Buffer, pause: Pause, known?: LongValues): Promise<TextLocation[] | undefined>;
export function findTexts(bytes: Buffer, pause?: Pause, known?: LongValues): Found {
  return new Finder(bytes, false, known).find(pause);
}

/** Works as `findTexts` does, for a response or an event. Fields that only repeat the request are skipped. */
export function findResponseTexts(bytes: Buffer): TextLocation[];
export function findResponseTexts(bytes: Buffer, pause: Pause, known?: LongValues): Promise<TextLocation[] | undefined>;
export function findResponseTexts(bytes: Buffer, pause?: Pause, known?: LongValues): Found {
  return new Finder(bytes, true, known).find(pause);
}

function childPath(path: string, name: string): string {
  if (path.length + name.length >= MAX_PATH_LENGTH) return path.endsWith('…') ? path : `${path}…`;
  return path === '' ? name : `${path}.${name}`;
}

/** An object or an array that is being read. */
interface Frame {
  readonly path: string;
  readonly name: string;
  readonly isArray: boolean;
  readonly isFree: boolean;
  /** The number of locations that had been found before this frame opened. */
  readonly first: number;
  count: number;
  type: string | undefined;
  hasSignature: boolean;
  /** True if the object has a role or a second type, so that a provider may not treat it as its `type` says. */
  isAmbiguous: boolean;
  /** The members that may hold a text file in base64, depending on `filename` or `mediaType`. */
  files?: Set<TextLocation>;
  filename?: string;
  mediaType?: string;
  /** The file block that this object is, or whose `source` it is. */
  fileBlock?: Frame;
  format?: string;
}

class Finder {
  private readonly locations: TextLocation[] = [];
  private readonly frames: Frame[] = [];
  private readonly reader: JsonReader;

  constructor(
    bytes: Buffer,
    private readonly isResponse: boolean,
    known?: LongValues,
  ) {
    this.reader = new JsonReader(bytes, known);
    this.value('', '', false);
  }

  find(pause: Pause | undefined): Found {
    if (pause !== undefined) return this.findInSteps(pause);
    this.read(Infinity, Infinity);
    return this.locations;
  }

  private async findInSteps(pause: Pause): Promise<TextLocation[] | undefined> {
    for (let isDone = false; !isDone && this.locations.length <= MAX_TEXTS;) {
      const before = this.locations.length;
      isDone = this.read(STEP.values, this.reader.at + STEP.bytes);
      await pause(this.locations.slice(before));
    }
    return this.locations.length > MAX_TEXTS ? undefined : this.locations;
  }

  /** Reads up to `values` values, and stops after the offset `until`. Returns true at the end of the body. */
  private read(values: number, until: number): boolean {
    const { reader, frames } = this;
    for (let left = values; left > 0 && reader.at < until; left--) {
      const frame = frames.at(-1);
      if (frame === undefined) return true;
      const index = frame.count++;
      if (!frame.isArray) {
        if (index === 0 ? reader.openObject() : reader.nextMember()) this.member(frame);
        else this.close(frame);
      } else if (index === 0 ? reader.openArray() : reader.nextItem())
        this.value(
          childPath(frame.path, `${index}`),
          frame.name.startsWith('document') ? frame.name : '',
          frame.isFree,
        );
      else frames.pop();
    }
    return false;
  }

  private value(path: string, name: string, isFree: boolean): void {
    const { reader } = this;
    const type = reader.peek();
    if (type === 'null' || type === 'boolean' || (type === 'number' && !isFree)) return reader.skipValue();
    const isNamed = !isFree && name !== '';
    if (type === 'string' || type === 'number') {
      if (isNamed && NOT_TEXT.test(name)) return reader.skipValue();
      if (!isNamed || !MEDIA.test(name)) return this.add(path, type);
      return type === 'string' && isTextUrl(this.head(reader.at)) ? this.add(path, 'inline') : reader.skipValue();
    }
    const isArray = type === 'array';
    if (isNamed && (this.isResponse ? TOKEN_LISTS.test(name) : isArray && name === 'logprobs'))
      return this.add(path, 'tokens');
    if (isNamed && (OPAQUE.test(name) || (isArray && NOT_TEXT.test(name)))) return reader.skipValue();
    const frame: Frame = {
      path,
      name,
      isArray,
      // A list under `input` is a conversation, and an object there is a tool's arguments.
      isFree: isFree || (isNamed && !isArray && FREE.test(name)),
      first: this.locations.length,
      count: 0,
      type: INLINE_FILES.has(name) ? 'base64' : undefined,
      hasSignature: false,
      isAmbiguous: false,
    };
    if (!isArray && isNamed && FILE_BLOCKS.get(name)?.test(path)) frame.fileBlock = frame;
    this.frames.push(frame);
  }

  private member(frame: Frame): void {
    const { reader } = this;
    const { path } = frame;
    reader.nextByte();
    const start = reader.at;
    const name = reader.readName();
    if (frame.fileBlock !== undefined && this.fileMember(frame, frame.fileBlock, name)) return;
    if (frame.isFree) {
      this.locations.push({ path, start, end: reader.bytes.lastIndexOf(0x22, reader.at - 1) + 1, kind: 'string' });
      // The name is itself free text, so it is left out of the path, which can reach an error or a log.
      return this.value(path, '', true);
    }
    const inner = childPath(path, name);
    if (NAMED_BY_USER.test(frame.name)) return this.value(inner, '', false);
    if (FREE_MEMBERS.get(name)?.test(path)) return this.value(inner, '', true);
    const isString = reader.peek() === 'string';
    if (isString && name === 'type' && frame.type === undefined) return void (frame.type = reader.readString());
    frame.isAmbiguous ||= name.length === 4 && /^(?:role|type)$/i.test(name);
    frame.hasSignature ||= isString && SIGNATURE.test(name) && reader.bytes[reader.at + 1] !== 0x22;
    if (this.isResponse && this.frames.length <= 4 && ECHOED_PATHS.test(inner)) reader.skipValue();
    else if (isString && !this.isResponse) this.requestString(frame, inner, name);
    else this.value(inner, name, false);
  }

  /** Reads a file block's `format`, `source` or `source.bytes`. Returns false for any other member. */
  private fileMember(frame: Frame, block: Frame, name: string): boolean {
    const type = this.reader.peek();
    const path = childPath(frame.path, name);
    if (frame !== block && name === 'bytes' && type === 'string') this.addFile(block, path, 'base64');
    else if (frame === block && name === 'source' && type === 'object') {
      this.value(path, name, frame.isFree);
      (this.frames.at(-1) as Frame).fileBlock = block;
    } else {
      if (frame === block && name === 'format' && type === 'string') block.format = this.peekString();
      return false;
    }
    return true;
  }

  private requestString(frame: Frame, path: string, name: string): void {
    if (name === 'file_data' || name === 'file_url') return this.addFile(frame, path, 'inline');
    if (name === 'data' && (frame.name === 'source' || INLINE_FILES.has(frame.name)))
      return this.addFile(frame, path, 'string');
    if (name === 'encrypted_content' && AGENT_PART.test(frame.path) && !isCiphertext(this.peekString()))
      return this.add(path, 'string');
    if (name === 'filename') frame.filename = this.peekString();
    else if (name === 'media_type' || name === 'mimeType') frame.mediaType = this.peekString();
    this.value(path, name, false);
  }

  private close(frame: Frame): void {
    const { path, name, first, isFree, type = '', hasSignature, isAmbiguous } = frame;
    const { locations } = this;
    this.frames.pop();
    if (frame.files !== undefined) this.settleFiles(frame);
    if (isFree || locations.length === first) return;
    const signed =
      hasSignature && !isAmbiguous && SIGNED_BLOCKS.find((block) => block.type.test(type) && block.path.test(path));
    const unread = signed
      ? signed.fields
      : (BINARY_TYPES.includes(type) || name.endsWith('audio')) && /^\.(?:data|result)$/;
    if (!unread) return;
    for (const location of locations.splice(first))
      if (location.kind === 'base64' || !unread.test(location.path.slice(path.length))) locations.push(location);
  }

  /** Keeps only the text files among an object's files. The file's name or type can follow its data. */
  private settleFiles({ files, first, type, filename, mediaType = '', format }: Frame): void {
    for (const location of this.locations.splice(first)) {
      if (!files?.has(location)) {
        this.locations.push(location);
        continue;
      }
      if (location.kind === 'base64') {
        if (isTextType(typeOfFormat(format, this.head(location.start)))) this.locations.push(location);
        continue;
      }
      const kind =
        location.kind === 'inline'
          ? textFileKind(this.head(location.start), filename)
          : type === 'base64' && isTextFile(mediaType)
            ? 'base64'
            : 'string';
      if (kind !== undefined) this.locations.push({ ...location, kind });
    }
  }

  private addFile(frame: Frame, path: string, kind: TextLocation['kind']): void {
    this.add(path, kind);
    (frame.files ??= new Set()).add(this.locations.at(-1) as TextLocation);
  }

  /** Returns the start of the string at this offset. Any character of a `data:` URL may be escaped. */
  private head(at: number): string {
    const head = this.reader.bytes.toString('latin1', at + 1, at + MAX_HEAD_LENGTH);
    return head.replace(/\\(?:\/|u00[2-7][\da-fA-F])/g, (escape) => JSON.parse(`"${escape}"`) as string);
  }

  /** Returns the next string, and leaves it to be read again. */
  private peekString(): string {
    const { at } = this.reader;
    const text = this.reader.readString();
    this.reader.at = at;
    return text;
  }

  private add(path: string, kind: TextLocation['kind']): void {
    const start = this.reader.at;
    this.reader.skipValue();
    this.locations.push({ path, start, end: this.reader.at, kind });
  }
}
