/** A source of monotonic time in milliseconds. The real one is `performance`, and a unit spec passes its own. */
export interface Clock {
  now(): number;
}
