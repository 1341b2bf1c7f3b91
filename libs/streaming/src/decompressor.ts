import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';

export const SUPPORTED_ENCODINGS = 'gzip, deflate, br';

export function isCompressed(contentEncoding: string | undefined): contentEncoding is string {
  return contentEncoding !== undefined && contentEncoding !== '' && contentEncoding.toLowerCase() !== 'identity';
}

/** Returns a decompressor that runs off the event loop, or `undefined` if the `content-encoding` is unsupported. */
export function createDecompressor(contentEncoding: string): Transform | undefined {
  switch (contentEncoding.toLowerCase()) {
    case 'gzip':
    case 'x-gzip':
    case 'deflate':
      return createUnzip();
    case 'br':
      return createBrotliDecompress();
    default:
      return undefined;
  }
}
