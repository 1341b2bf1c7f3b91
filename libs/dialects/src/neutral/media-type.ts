const OFFICE = 'application/vnd.openxmlformats-officedocument';

/** Media types by file extension. The first extension of a type is its usual one. */
const BY_EXTENSION: ReadonlyMap<string, string> = new Map(
  Object.entries({
    ...{ jpeg: 'image/jpeg', jpg: 'image/jpeg', png: 'image/png', gif: 'image/gif', webp: 'image/webp' },
    ...{ heic: 'image/heic', heif: 'image/heif', pdf: 'application/pdf', json: 'application/json' },
    ...{ txt: 'text/plain', log: 'text/plain', csv: 'text/csv', tsv: 'text/tab-separated-values', xml: 'text/xml' },
    ...{ html: 'text/html', htm: 'text/html', md: 'text/markdown', markdown: 'text/markdown' },
    ...{ yaml: 'text/yaml', yml: 'text/yaml' },
    ...{ doc: 'application/msword', docx: `${OFFICE}.wordprocessingml.document` },
    ...{ xls: 'application/vnd.ms-excel', xlsx: `${OFFICE}.spreadsheetml.sheet` },
    ...{ ppt: 'application/vnd.ms-powerpoint', pptx: `${OFFICE}.presentationml.presentation` },
    ...{ wav: 'audio/wav', mp3: 'audio/mp3', flac: 'audio/flac', ogg: 'audio/ogg' },
    ...{ mp4: 'video/mp4', mov: 'video/quicktime', webm: 'video/webm' },
  }),
);
const EXTENSIONS = new Map([...BY_EXTENSION].reverse().map(([extension, type]) => [type, extension]));

const ALIASES: ReadonlyMap<string, string> = new Map([
  ['image/jpg', 'image/jpeg'],
  ['image/pjpeg', 'image/jpeg'],
  ['application/x-pdf', 'application/pdf'],
  ['application/csv', 'text/csv'],
  ['text/x-markdown', 'text/markdown'],
  ['audio/mpeg', 'audio/mp3'],
  ['audio/x-wav', 'audio/wav'],
]);

/** The first bytes of the formats that can be recognized by them, in Latin-1. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^%PDF-/, 'application/pdf'],
  [/^\x89PNG/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^RIFF.{4}WAVE/s, 'audio/wav'],
];

/** Declared types that say nothing about the content. Office files are ZIP archives. */
const GENERIC = /^(?:|\w+\/octet-stream|application\/(?:zip|unknown)|\w+\/\*)$/;

/** Returns the type of inline data by its first bytes, then its declared type, and then its file name. */
export function detectType(declared: string, base64: string, filename: string | undefined): string | undefined {
  const head = Buffer.from(base64.slice(0, 16), 'base64').toString('latin1');
  const sniffed = SIGNATURES.find(([signature]) => signature.test(head))?.[1];
  if (sniffed !== undefined) return sniffed;
  const lower = declared.toLowerCase();
  const named = typeOfName(filename);
  // Browsers on Windows declare a CSV file as an Excel workbook.
  if (GENERIC.test(lower) || (lower === 'application/vnd.ms-excel' && named === 'text/csv')) return named;
  return ALIASES.get(lower) ?? lower;
}

/** Returns the type that the extension of a file name or a URL's path implies. */
export function typeOfName(name: string | undefined): string | undefined {
  return BY_EXTENSION.get(/\.(\w+)$/.exec(name?.slice(-10) ?? '')?.[1]?.toLowerCase() ?? '');
}

/** Returns the type of inline data by a format such as `pdf`. Data with no known format or first bytes counts as text. */
export function typeOfFormat(format: string | undefined, base64: string): string {
  return typeOfName(`.${format}`) ?? detectType('', base64, undefined) ?? 'text/plain';
}

export function typeOfUrl(url: string): string | undefined {
  return typeOfName(url.split(/[?#]/, 1)[0]);
}

export function extensionOf(mediaType: string): string | undefined {
  return EXTENSIONS.get(mediaType);
}

export function isTextType(mediaType: string): boolean {
  return /^text\/|^application\/(?:json|xml|rtf|(?:x-)?(?:yaml|javascript|typescript|python(?:-code)?))\s*(?:;|$)/.test(
    mediaType,
  );
}

export function isOfficeType(mediaType: string): boolean {
  return /^application\/(?:msword|vnd\.ms-|vnd\.openxmlformats-)/.test(mediaType);
}
