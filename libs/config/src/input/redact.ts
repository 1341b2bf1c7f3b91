const MASK = '[from a file]';
/** A shorter text is masked only where it is quoted, because it may also be an ordinary word or a line number. */
const MIN_LENGTH = 8;

/** Masks the contents of files in a message, which may have escaped them, cut them short or split them into a list. */
export function redact(message: string, texts: readonly string[]): string {
  const parts = texts.flatMap((text) => [text, ...text.split(/[\s,]+/)]).filter(Boolean);
  return parts.flatMap((part) => [JSON.stringify(part).slice(1, -1), part]).reduce(mask, message);
}

function mask(message: string, text: string): string {
  if (text.length < MIN_LENGTH) return message.replaceAll(`"${text}"`, `"${MASK}"`);
  const start = text.slice(0, MIN_LENGTH);
  let [masked, rest] = ['', message];
  for (let at = rest.indexOf(start); at !== -1; at = rest.indexOf(start)) {
    let length = MIN_LENGTH;
    while (length < text.length && rest[at + length] === text[length]) length++;
    // A match that ends early counts only at the end of a quotation, so that a similar text is left alone.
    const isMatch = length === text.length || rest[at + length] === '"' || rest[at + length] === '\\';
    masked += isMatch ? rest.slice(0, at) + MASK : rest.slice(0, at + 1);
    rest = rest.slice(at + (isMatch ? length : 1));
  }
  return masked + rest;
}
