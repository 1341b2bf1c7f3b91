import type { ByteList } from '@sluice/core';

/** The largest body on which one kind of work is done on the event loop. Its worst case takes about 50 ms. */
export interface WeightLimit {
  readonly bytes: number;
  readonly values: number;
}

/** For work that walks through a body. */
export const SCAN_LIMIT: WeightLimit = { bytes: 8 * 2 ** 20, values: 150_000 };

/** For work that builds objects from a body, and writes them out again. */
export const PARSE_LIMIT: WeightLimit = { bytes: 2 ** 20, values: 7000 };

/** A comma, a bracket and a brace. Each JSON value but the first comes after one of these. */
const SEPARATORS = [0x2c, 0x5b, 0x7b];

/**
 * Returns true if a JSON body may exceed the limit. Without the number of its `values`, they are estimated from its
 * punctuation, including any that is inside strings.
 */
export function isHeavy(body: ByteList, limit: WeightLimit, values?: number): boolean {
  if (body.length <= 2 * limit.values) return false;
  if (body.length > limit.bytes) return true;
  if (values !== undefined) return values > limit.values;
  let count = 0;
  for (const piece of body.pieces) {
    for (const separator of SEPARATORS) {
      for (let at = piece.indexOf(separator); at !== -1; at = piece.indexOf(separator, at + 1))
        if (++count > limit.values) return true;
    }
  }
  return false;
}
