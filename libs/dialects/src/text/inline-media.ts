import { estimateTokens } from '@sluice/core';
import { JsonPaths, forEachChild } from '../json/json-paths';
import { JsonReader } from '../json/json-reader';

/** The approximate tokens of one large image. No other media is estimated at less. */
const TOKENS_PER_IMAGE = 1000;
/**
 * A page of a PDF takes about 50 KB and 1,500 tokens. The bound keeps a few large scanned pages from being estimated as
 * hundreds.
 */
const PDF = { bytesPerToken: 32, mostTokens: 100_000, base64Start: 'JVBER' };
/** A second of audio at 128 kbit/s costs up to 32 tokens. */
const RECORDING_BYTES_PER_TOKEN = 500;

const DATA_URL = /^data:([\w.+-]+\/[\w.+-]+)(?:; ?[\w.=-]+){0,8};base64,/i;

/**
 * How a position holds base64: in a `data:` URL, beside a `media_type` as in Anthropic's `source`, or bare with a fixed
 * type.
 */
type Form = 'url' | 'source' | `${string}/${string}`;

const IN_A_PART: readonly (readonly [string, Form])[] = [
  ['image_url', 'url'],
  ['image_url.url', 'url'],
  ['audio_url.url', 'url'],
  ['video_url.url', 'url'],
  ['input_audio.data', 'audio/wav'],
  ['file_data', 'application/pdf'],
  ['file.file_data', 'application/pdf'],
  ['source', 'source'],
  ['inlineData', 'source'],
];

/** The positions in a request body that may hold inline media. */
export type MediaPositions = JsonPaths<Form>;

/** Returns the media positions of a body that has content parts at the paths in `parts`, and bare base64 images at `images`. */
export function mediaPositions(parts: readonly string[], images: readonly string[] = []): MediaPositions {
  return JsonPaths.of<Form>([
    ...parts.flatMap((part) => IN_A_PART.map(([path, form]) => [`${part}.${path}`, form] as const)),
    ...images.map((path) => [path, 'image/png'] as const),
  ]);
}

/**
 * Estimates the tokens of a valid request body that may hold media, which is large but costs few tokens. A string is
 * media only if it is at a position where the dialect accepts media, and its media type decides how it is counted.
 * Everything else counts as text.
 */
export function estimateWithMedia(bytes: Buffer, positions: MediaPositions): number {
  const reader = new JsonReader(bytes);
  let textBytes = bytes.length;
  let mediaTokens = 0;

  const count = (mediaType: string | undefined, length: number): void => {
    if (mediaType === undefined) return;
    textBytes -= length;
    mediaTokens += tokensOf(mediaType.toLowerCase(), length * 0.75);
  };
  const visit = (position: JsonPaths<Form> | undefined): void => {
    if (position === undefined) return reader.skipValue();
    const { label: form } = position;
    if (form === 'source') return count(...readSource(reader));
    if (form === undefined || reader.peek() !== 'string')
      return forEachChild(reader, (name) => visit(position.child(name)));
    const head = bytes.toString('latin1', reader.at + 1, reader.at + 256).replaceAll('\\/', '/');
    // A file with no declared type is sent as text if its name says so. Only a PDF's first bytes rule that out.
    const bare = form === 'application/pdf' && !head.startsWith(PDF.base64Start) ? 'text/plain' : form;
    count(DATA_URL.exec(head)?.[1] ?? (form === 'url' ? undefined : bare), skipBase64(reader));
  };
  visit(positions);
  return estimateTokens(textBytes) + mediaTokens;
}

function readSource(reader: JsonReader): [mediaType: string | undefined, length: number] {
  const source = { type: '', media_type: '' };
  let length = 0;
  forEachChild(reader, (name) => {
    const isString = reader.peek() === 'string';
    if (isString && name === 'data') length = skipBase64(reader);
    else if (isString && (name === 'type' || name === 'media_type')) source[name] = reader.readString();
    else if (isString && name === 'mimeType') [source.type, source.media_type] = ['base64', reader.readString()];
    else reader.skipValue();
  });
  return [source.type === 'base64' ? source.media_type : undefined, length];
}

/**
 * Skips a string and returns its length. The body is already validated, so a search for the closing quote is enough.
 */
function skipBase64(reader: JsonReader): number {
  const start = reader.at;
  const quote = reader.bytes.indexOf(0x22, start + 1);
  if (reader.bytes[quote - 1] === 0x5c) reader.skipValue();
  else reader.at = quote + 1;
  return reader.at - start;
}

function tokensOf(mediaType: string, bytes: number): number {
  const atLeastAnImage = (tokens: number): number => Math.max(Math.ceil(tokens), TOKENS_PER_IMAGE);
  if (mediaType.startsWith('image/') && !mediaType.endsWith('+xml')) return TOKENS_PER_IMAGE;
  if (/^(?:audio|video)\//.test(mediaType)) return atLeastAnImage(bytes / RECORDING_BYTES_PER_TOKEN);
  if (mediaType === 'application/pdf') return atLeastAnImage(Math.min(bytes / PDF.bytesPerToken, PDF.mostTokens));
  return estimateTokens(bytes);
}
