import { DATA_URL } from '../neutral/media';
import { detectType, isTextType, typeOfName } from '../neutral/media-type';

/** The most characters of a string that are searched for the start of a `data:` URL, allowing for JSON's escapes. */
export const MAX_HEAD_LENGTH = 1700;

/** Returns the part of a `data:` URL that precedes its base64, or an empty string for any other text. */
export function dataUrlPrefix(text: string): string {
  return DATA_URL.exec(text.slice(0, MAX_HEAD_LENGTH))?.[0] ?? '';
}

/** Returns true if translation or a provider reads data of this declared type and file name as text. */
export function isTextFile(declared: string, filename?: string, base64 = ''): boolean {
  return (
    isTextType(detectType(declared, '', undefined) ?? '') || isTextType(detectType(declared, base64, filename) ?? '')
  );
}

/** Returns true if `head` is the start of a `data:` URL that holds a text file. */
export function isTextUrl(head: string, filename?: string): boolean {
  const [prefix, declared = ''] = DATA_URL.exec(head) ?? [];
  return prefix !== undefined && isTextFile(declared, filename, head.slice(prefix.length));
}

/** Returns how a file part holds a text file, or `undefined` if the file is not text. `head` is the start of its data. */
export function textFileKind(head: string, filename: string | undefined): 'inline' | 'base64' | undefined {
  const isBare = !/^(?:data|https?):/.test(head);
  if (isBare && isTextType(typeOfName(filename) ?? '') && isTextFile('', filename, head)) return 'base64';
  return isTextUrl(head, filename) ? 'inline' : undefined;
}
