/** Bodies up to this size are read through one shared buffer, so that they need no allocation of their own. */
const SCRATCH_SIZE = 4 * 1024 * 1024;

/** A run of this many small pieces is merged, so that a sender of single bytes cannot multiply its size. */
const MAX_SMALL_PIECES = 64;
const SMALL_PIECE = 2048;

let scratch: Buffer | undefined;
let scratchInUse = false;

/**
 * A body, kept in the pieces that it arrived in. Allocating a large buffer costs more than all other
 * work on a request, so pieces are read in place and sent on as they are. They are never written to.
 */
export class ByteList {
  pieces: Buffer[] = [];
  length = 0;
  private smallPieces = 0;

  static of(bytes: Buffer): ByteList {
    const list = new ByteList();
    list.push(bytes);
    return list;
  }

  push(piece: Buffer): void {
    this.pieces.push(piece);
    this.length += piece.length;
    this.smallPieces = piece.length < SMALL_PIECE ? this.smallPieces + 1 : 0;
    if (this.smallPieces === MAX_SMALL_PIECES) {
      const merged = Buffer.concat(this.pieces.splice(-MAX_SMALL_PIECES));
      this.pieces.push(merged);
      this.smallPieces = merged.length < SMALL_PIECE ? 1 : 0;
    }
  }

  /** Appends the bytes `start` to `end` of `source`, without copying them. */
  pushRange(source: ByteList, start: number, end: number): void {
    let offset = 0;
    for (const piece of source.pieces) {
      if (offset >= end) return;
      const from = Math.max(start - offset, 0);
      const to = Math.min(end - offset, piece.length);
      if (from < to) this.push(to - from === piece.length ? piece : piece.subarray(from, to));
      offset += piece.length;
    }
  }

  /** Returns all the bytes as one buffer, which then replaces the pieces. */
  join(): Buffer {
    if (this.pieces.length !== 1) {
      this.pieces = [Buffer.concat(this.pieces, this.length)];
      this.smallPieces = 0;
    }
    return this.pieces[0] as Buffer;
  }

  /**
   * Lends all the bytes to `reader` as one buffer. That buffer may be shared with the next request,
   * so `reader` must be synchronous and keep no view of it: only offsets, numbers and strings.
   */
  read<T>(reader: (bytes: Buffer) => T): T {
    if (this.pieces.length <= 1 || this.length > SCRATCH_SIZE || scratchInUse) return reader(this.join());
    scratch ??= Buffer.allocUnsafeSlow(SCRATCH_SIZE);
    let offset = 0;
    for (const piece of this.pieces) {
      scratch.set(piece, offset);
      offset += piece.length;
    }
    scratchInUse = true;
    try {
      return reader(scratch.subarray(0, offset));
    } finally {
      scratchInUse = false;
    }
  }

  /** Releases the bytes, since the list itself may stay referenced for as long as a stream runs. */
  clear(): void {
    this.pieces = [];
    this.length = 0;
    this.smallPieces = 0;
  }
}
