import { hash } from 'node:crypto';

/**
 * An entry's name starts with a part for each of its scopes: a mark, the scope's generation, and a slash. A purge
 * covers the names whose generation after `mark` is lower than its own. A replica may learn of a purge late, and must
 * then keep the entries that other replicas have stored since.
 */
export interface Purge {
  readonly mark: string;
  readonly generation: number;
}

/** Returns a scope's mark, a short hash that has no characters that are special in Lua's or PostgreSQL's patterns. */
export function markOf(scope: string): string {
  return `${hash('sha256', scope).slice(0, 16)}:`;
}

export function partOf(scope: string, generation: number): string {
  return `${markOf(scope)}${generation}/`;
}

export function isPurged(name: string, { mark, generation }: Purge): boolean {
  const at = name.indexOf(mark);
  return at >= 0 && parseInt(name.slice(at + mark.length), 10) < generation;
}
