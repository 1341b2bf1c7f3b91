import type * as Postgres from './drivers/postgres-driver';

/** `pg` is loaded only by a process that uses PostgreSQL. */
export function loadPostgres(): Promise<typeof Postgres> {
  return import('./drivers/postgres-driver.js');
}
