import { Transform, type Readable, type Writable } from 'node:stream';

const NEWLINE = 0x0a;

/**
 * Copies a worker's output in whole lines. Workers cannot share a pipe directly, because the system splits a large
 * write and another worker's bytes would land inside a line. A last line that a crash left unfinished is dropped.
 *
 * While `to` is full or after it has failed, so is the worker's own output, and the worker drops and counts its lines.
 */
export function copyWholeLines(from: Readable, to: Writable): Promise<void> {
  let rest: Buffer[] = [];
  const lines = new Transform({
    transform(piece: Buffer, _encoding, done): void {
      const end = piece.lastIndexOf(NEWLINE) + 1;
      if (end > 0) {
        this.push(rest.length === 0 ? piece.subarray(0, end) : Buffer.concat([...rest, piece.subarray(0, end)]));
        rest = [];
      }
      if (end < piece.length) rest.push(piece.subarray(end));
      done();
    },
  });
  const abandon = (): void => {
    from.destroy();
    lines.destroy();
  };
  to.once('error', abandon);
  from.on('error', abandon).pipe(lines).pipe(to, { end: false });
  return new Promise((resolve) =>
    lines.once('close', () => {
      to.off('error', abandon);
      resolve();
    }),
  );
}
