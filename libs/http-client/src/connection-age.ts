import { performance } from 'node:perf_hooks';

const JITTER = 0.25;

/**
 * Returns the `performance.now()` time at which a connection that is opened now stops taking requests. Replacing
 * connections makes the gateway follow changes in DNS. The age is cut by up to a quarter at random, so that the
 * connections of one burst are not all replaced together.
 */
export function retirementTime(maxAgeMs: number): number {
  return performance.now() + maxAgeMs * (1 - JITTER * Math.random());
}
