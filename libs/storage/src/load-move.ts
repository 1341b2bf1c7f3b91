import type * as Move from './move/move';

/** Only `sluice migrate` loads the move to PostgreSQL. */
export function loadMove(): Promise<typeof Move> {
  return import('./move/move.js');
}
