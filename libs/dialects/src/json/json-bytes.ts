import { ByteList } from '@sluice/core';
import { quote, writeJsonWith } from './raw-json';
import type { LazyText } from './source-text';

/** Longer strings are written in slices of this many characters. */
const SLICE = 256 * 1024;

/** A placeholder for a text that is written separately. No JSON text contains this character unescaped. */
const GAP = '\0';

/**
 * Returns the output of `writeJson` as bytes. A `SourceText` is copied as the client wrote it. A long string is
 * converted to bytes in slices. If it were written whole and then joined to the rest, it would be on the heap twice
 * more, at up to two bytes a character.
 */
export function writeJsonBytes(value: unknown): ByteList {
  const separate: LazyText[] = [];
  const json = writeJsonWith(value, (text) =>
    typeof text === 'string' && text.length <= SLICE ? quote(text) : (separate.push(text), `"${GAP}"`),
  );
  if (separate.length === 0) return ByteList.of(Buffer.from(json));
  const pieces: Buffer[] = [];
  for (const [i, between] of json.split(GAP).entries()) {
    pieces.push(Buffer.from(between));
    const text = separate[i] ?? '';
    for (const piece of typeof text === 'string' ? [text] : text.pieces) {
      if (typeof piece === 'string') pushSlices(pieces, piece);
      else pieces.push(piece);
    }
  }
  return inFewPieces(pieces);
}

/** Appends a string as JSON, without its quotes. */
function pushSlices(pieces: Buffer[], text: string): void {
  for (let at = 0; at < text.length;) {
    // A slice never splits a surrogate pair.
    const end = at + SLICE + Number((text.charCodeAt(at + SLICE) & 0xfc00) === 0xdc00);
    pieces.push(Buffer.from(JSON.stringify(text.slice(at, end)).slice(1, -1)));
    at = end;
  }
}

/** Joins each run of small pieces, since a piece costs a write of its own. Large pieces are not copied. */
function inFewPieces(pieces: readonly Buffer[]): ByteList {
  const bytes = new ByteList();
  let from = 0;
  for (const [i, piece] of pieces.entries()) {
    if (piece.length < SLICE) continue;
    if (i > from) bytes.push(Buffer.concat(pieces.slice(from, i)));
    bytes.push(piece);
    from = i + 1;
  }
  if (from < pieces.length) bytes.push(Buffer.concat(pieces.slice(from)));
  return bytes;
}
