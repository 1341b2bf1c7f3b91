import { hash } from 'node:crypto';

/**
 * An entry's name starts with a part for each of its scopes: a mark, the scope's generation, and a slash.
 * A purge is of the names whose generation after `mark` is lower than its own. A replica may hear of it late,
 * and must then leave what others have stored since.
 */
export interface Purge {
  readonly mark: string;
  readonly generation: number;
}

/** It holds nothing that is special in a pattern of Lua's or PostgreSQL's. */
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
