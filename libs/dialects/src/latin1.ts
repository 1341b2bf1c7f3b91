const NOT_ASCII = /[\u0080-\uffff]/;

/** Converts text to the form in which streams are handled: latin1, with one character for each byte of its UTF-8. */
export function toLatin1(text: string): string {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function fromLatin1(bytes: string): string {
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}
