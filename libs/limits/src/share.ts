/** One tenant alone can thus take three quarters of a resource, and each further tenant three quarters of what is left. */
const MOST_PER_UNIT_LEFT = 3;

/** Whether a tenant may hold `held` of a shared resource, when that leaves `free` of it for everyone else. */
export function isWithinShare(held: number, free: number): boolean {
  return held <= MOST_PER_UNIT_LEFT * free;
}
