import type * as Postgres from './postgres-driver';

/** `pg` is loaded only by a process that uses PostgreSQL. */
export function loadPostgres(): Promise<typeof Postgres> {
  return import('./postgres-driver.js');
}
