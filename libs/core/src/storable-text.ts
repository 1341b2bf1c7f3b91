/** Replaces what a database refuses: PostgreSQL accepts no NUL, and neither database accepts half a surrogate pair. */
export function storableText(text: string): string {
  return text.replaceAll('\0', '\ufffd').toWellFormed();
}
