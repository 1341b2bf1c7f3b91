import { unsupportedByTarget } from '@sluice/core';
import type { Input } from '../json/json-input';
import { SourceText, type LazyText } from '../json/source-text';
import type { Content, Media, MediaSource, Result } from './conversation';
import { detectType, extensionOf, isTextType, typeOfName, typeOfUrl } from './media-type';

export const DATA_URL = /^data:([\w.+-]+\/[\w.+*-]+|)(?:; ?[\w.=-]+)*;base64,/i;

/** Reads a web URL or a `data:` URL. Other schemes could refer to the operator's own buckets, and are rejected. */
export function readMediaUrl(parent: Input, name: string): MediaSource {
  const url = parent.requiredString(name);
  const [head, mediaType] = DATA_URL.exec(url.slice(0, 256)) ?? [];
  if (head !== undefined && mediaType !== undefined) return { mediaType, base64: url.slice(head.length) };
  if (/^https?:\/\//i.test(url)) return { url };
  throw parent.wrong(name, 'an http or https URL, or a data URL in base64');
}

/** Reads a file part. OpenAI's `file_data` is either a data URL or bare base64. */
export function readFile(parent: Input): Media {
  if (parent.has('file_id') && !parent.has('file_data')) throw parent.untranslatable('file_id');
  const filename = parent.string('filename');
  if (parent.has('file_url')) return media('document', readMediaUrl(parent, 'file_url'), { filename });
  const data = parent.requiredString('file_data');
  if (data.startsWith('data:')) return media('document', readMediaUrl(parent, 'file_data'), { filename });
  return media('document', { mediaType: typeOfName(filename) ?? 'application/pdf', base64: data }, { filename });
}

/** Returns a part that is typed by its content. `carrier` is the kind of field that held it, which is the last resort. */
export function media(
  carrier: Media['type'],
  source: MediaSource,
  details: Pick<Media, 'filename' | 'detail'> = {},
): Media {
  if ('url' in source) {
    // A web page's address can end in any extension, so only those of images and PDFs are trusted.
    const named = typeOfName(details.filename) ?? typeOfUrl(source.url) ?? '';
    const type = named.startsWith('image/') ? 'image' : named === 'application/pdf' ? 'document' : carrier;
    return { type, source, ...details };
  }
  const { base64 } = source;
  const mediaType =
    detectType(source.mediaType, base64, details.filename) ?? (source.mediaType || 'application/octet-stream');
  const type = mediaType.startsWith('image/') ? 'image' : mediaType.startsWith('audio/') ? 'audio' : 'document';
  return { type, source: { mediaType, base64 }, ...details };
}

/** Returns the content of an inline text file, or `undefined` for other media. */
export function textOfFile({ source }: Media): string | undefined {
  return 'base64' in source && isTextType(source.mediaType)
    ? Buffer.from(source.base64, 'base64').toString()
    : undefined;
}

/** Returns a file's name for OpenAI, which requires one and reads the format from its extension. */
export function filenameOf({ filename, source }: Media): string {
  const extension = 'base64' in source ? (extensionOf(source.mediaType) ?? 'txt') : 'pdf';
  return filename ?? `document.${extension}`;
}

export function toUrl(source: MediaSource): string {
  return 'url' in source ? source.url : `data:${source.mediaType};base64,${source.base64}`;
}

export function unsupportedMedia({ type, source }: Media): Error {
  const which = 'url' in source ? 'that is named by its URL' : `of the type ${source.mediaType.slice(0, 80)}`;
  return unsupportedByTarget(`${type === 'document' ? 'a file' : type === 'image' ? 'an image' : 'audio'} ${which}`);
}

export function joinText(parts: readonly Content[]): LazyText {
  if (parts.length === 1 && parts[0]?.type === 'text') return parts[0].text;
  return SourceText.join(
    parts.flatMap((part) => (part.type === 'text' ? part.text : [])),
    '\n\n',
  );
}

/** Returns the media in tool results, for dialects whose results hold only text. */
export function mediaIn(results: readonly Result[]): Media[] {
  return results.flatMap(({ content }) => content.filter((part) => part.type !== 'text'));
}

/** Returns a result's text with a prefix if it is an error, for dialects that have no field for a tool's failure. */
export function resultText({ content, isError }: Result): LazyText {
  return isError ? SourceText.join(['Error: ', joinText(content)]) : joinText(content);
}

export function unsupportedWebMedia(): Error {
  return unsupportedByTarget('an image or file that is named by its URL, and the gateway fetches none. Send it inline');
}
