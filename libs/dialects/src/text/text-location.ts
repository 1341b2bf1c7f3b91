import { ByteList } from '@sluice/core';

/** The location of one value in a JSON body that may hold text from a user or a model. */
export interface TextLocation {
  /** The value's path, such as `messages.0.content`. */
  readonly path: string;
  readonly start: number;
  readonly end: number;
  /**
   * `number` is a number in a tool's arguments, `inline` is a text file in a `data:` URL, `base64` is a text file in
   * bare base64, and `tokens` is a list that repeats a text token by token, such as `logprobs`.
   */
  readonly kind: 'string' | 'number' | 'inline' | 'base64' | 'tokens';
}

export function readText(bytes: Buffer, { start, end, kind }: TextLocation): string {
  if (kind === 'number' || kind === 'tokens') return bytes.toString('latin1', start, end);
  const text = bytes.toString('utf8', start + 1, end - 1);
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}

/** Returns the body with the given JSON text at each location. The locations must be in order. */
export function replaceTexts(bytes: Buffer, edits: readonly (readonly [TextLocation, string])[]): ByteList {
  const result = new ByteList();
  let at = 0;
  for (const [{ start, end }, json] of edits) {
    result.push(bytes.subarray(at, start));
    result.push(Buffer.from(json));
    at = end;
  }
  result.push(bytes.subarray(at));
  return result;
}

/** Returns the JSON that replaces a removed `tokens` list. */
export function emptyTokenList(bytes: Buffer, { start }: TextLocation): string {
  return bytes[start] === 0x5b ? '[]' : 'null';
}
