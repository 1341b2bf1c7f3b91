import { unsupportedByTarget } from '@sluice/core';
import type { Input } from '../json/json-input';
import type { Content, Media, MediaSource, Result } from './conversation';

const DATA_URL = /^data:([\w.+-]+\/[\w.+-]+)(?:;[\w.=-]+)*;base64,/i;

/** Reads a web URL or a `data:` URL. Other schemes could refer to the operator's own buckets, and are rejected. */
export function readMediaUrl(parent: Input, name: string): MediaSource {
  const url = parent.requiredString(name);
  const [head, mediaType] = DATA_URL.exec(url.slice(0, 256)) ?? [];
  if (head !== undefined && mediaType !== undefined) return inline(mediaType, url.slice(head.length));
  if (/^https?:\/\//i.test(url)) return { url };
  throw parent.wrong(name, 'an http or https URL, or a data URL in base64');
}

/** Reads a file part. OpenAI's `file_data` is either a data URL or a PDF in bare base64. */
export function readFile(parent: Input): Media {
  if (parent.has('file_id') && !parent.has('file_data')) throw parent.untranslatable('file_id');
  const filename = parent.string('filename');
  if (parent.has('file_url')) return { type: 'document', source: readMediaUrl(parent, 'file_url'), filename };
  const data = parent.requiredString('file_data');
  const source = data.startsWith('data:') ? readMediaUrl(parent, 'file_data') : inline('application/pdf', data);
  return {
    type: 'mediaType' in source && source.mediaType.startsWith('image/') ? 'image' : 'document',
    source,
    filename,
  };
}

export function inline(mediaType: string, base64: string): MediaSource {
  const lower = mediaType.toLowerCase();
  return { mediaType: lower === 'image/jpg' ? 'image/jpeg' : lower, base64 };
}

export function toUrl(source: MediaSource): string {
  return 'url' in source ? source.url : `data:${source.mediaType};base64,${source.base64}`;
}

export function unsupportedMedia({ type, source }: Media): Error {
  const which = 'url' in source ? 'that is named by its URL' : `of the type ${source.mediaType.slice(0, 80)}`;
  return unsupportedByTarget(`${type === 'document' ? 'a file' : type === 'image' ? 'an image' : 'audio'} ${which}`);
}

export function joinText(parts: readonly Content[]): string {
  if (parts.length === 1 && parts[0]?.type === 'text') return parts[0].text;
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
}

/** Returns the media in tool results, for dialects whose results hold only text. */
export function mediaIn(results: readonly Result[]): Media[] {
  return results.flatMap(({ content }) => content.filter((part) => part.type !== 'text'));
}

/** Returns a result's text with a prefix if it is an error, for dialects that have no field for a tool's failure. */
export function resultText({ content, isError }: Result): string {
  return isError ? `Error: ${joinText(content)}` : joinText(content);
}

export function unsupportedWebMedia(): Error {
  return unsupportedByTarget('an image or file that is named by its URL, and the gateway fetches none. Send it inline');
}
