import { statSync } from 'node:fs';
import type { Settings } from './settings';

/** This process's place among the gateway's worker processes. A single process is worker 1 of 1. */
export interface Workers {
  readonly count: number;
  /** From 1 to `count`. A worker that replaces another has the same number. */
  readonly number: number;
  /** The flag or variable that gave the count, if any did. */
  readonly givenAs?: string;
}

export const SINGLE_PROCESS: Workers = { count: 1, number: 1 };

/** Reports whatever keeps several workers from acting as one gateway. */
export function checkWorkers(
  { count, givenAs = 'SLUICE_WORKERS' }: Workers,
  { databaseUrl, redisUrl }: Settings,
  configFile: string | undefined,
  problems: string[],
): void {
  if (count === 1) return;
  const missing = [
    databaseUrl === undefined && 'Without DATABASE_URL, keys and spend are in SQLite, which only one process can use.',
    redisUrl === undefined &&
      `Without REDIS_URL, each worker would count on its own, and limits and budgets could be exceeded ${count} times over.`,
  ].filter(Boolean);
  const remedy = givenAs.startsWith('--') ? `leave out ${givenAs}` : 'set SLUICE_WORKERS=1';
  if (missing.length > 0)
    problems.push(
      `${givenAs}: ${count} workers need PostgreSQL and Valkey. ${missing.join(' ')} Set ${missing.length > 1 ? 'both' : 'it'}, or ${remedy}.`,
    );
  if (configFile !== undefined && !statSync(configFile, { throwIfNoEntry: false })?.isFile())
    problems.push(
      `${givenAs}: each worker reads the config for itself, so ${configFile} must be a regular file and not a pipe. Save it to a file, or put it in SLUICE_CONFIG_INLINE.`,
    );
}
