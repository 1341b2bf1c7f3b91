/** Returns a unique id for a call. `crypto.randomUUID` is not used, because a page on plain HTTP does not have it. */
export function randomId(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
}
