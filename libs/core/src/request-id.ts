import { randomUUID } from 'node:crypto';

let prefixTime = 0;
let prefix = '';

/** Returns a version 7 UUID. Such ids sort by time, so an index on them only ever grows at its end. */
export function newRequestId(now: number): string {
  if (now !== prefixTime) {
    prefix = firstRequestIdAt(now);
    prefixTime = now;
  }
  return prefix + randomUUID().slice(prefix.length);
}

/** Returns a prefix that sorts before the ids of all requests from `time` on, and after those of earlier requests. */
export function firstRequestIdAt(time: number): string {
  const hex = time.toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}-7`;
}

export function timeOfRequest(id: string): number {
  return parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}
