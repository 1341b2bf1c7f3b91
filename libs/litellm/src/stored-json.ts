import { hash } from 'node:crypto';

/** Returns a value as the database would give it back, with no `undefined` in it. */
export function compact<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

/** Returns a short digest of a value. Imports store these digests and compare them later, so it must never change. */
export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'base64url').slice(0, 12);
}
