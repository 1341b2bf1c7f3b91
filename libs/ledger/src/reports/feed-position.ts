import type { OtherReplicas } from '../replicas/replica-backlogs';

/** Allows for the replicas' clocks, and for the moment between a request's end and its line in the journal. */
const MARGIN_MS = 2000;

/**
 * The times before which the database had every finished request: those of all replicas, and those of the replicas
 * that were running.
 */
export type FeedPosition = readonly [all: number, running: number];

export function feedPosition({ storedUntil = Infinity, runningStoredUntil }: OtherReplicas, now: number): FeedPosition {
  return [Math.min(storedUntil, now), Math.min(runningStoredUntil, now)];
}

/**
 * Returns the earliest end of a request that may have been stored between two positions. A replica that is silent
 * stores nothing, so a feed goes back for its requests only once it has made progress again.
 */
export function earliestNewEnd([all, running]: FeedPosition, [allNow]: FeedPosition): number {
  return (allNow > all ? all : running) - MARGIN_MS;
}
