import { performance } from 'node:perf_hooks';

const JITTER = 0.25;

/**
 * When a connection that is made now stops taking requests, by `performance.now()`. Its replacement looks the host's
 * name up again. The time is cut by up to a quarter, so that the connections of one burst are not replaced together.
 */
export function retirementTime(maxAgeMs: number): number {
  return performance.now() + maxAgeMs * (1 - JITTER * Math.random());
}
