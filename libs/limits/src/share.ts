/**
 * With this ratio, one tenant can take three quarters of a resource, and each further tenant three quarters of the
 * rest.
 */
const MAX_HELD_PER_UNIT_FREE = 3;

/** True if a tenant may hold `held` of a shared resource, when that leaves `free` of it for all other tenants. */
export function isWithinShare(held: number, free: number): boolean {
  return held <= MAX_HELD_PER_UNIT_FREE * free;
}
