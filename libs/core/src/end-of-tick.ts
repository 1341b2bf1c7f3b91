let turn: Promise<void> | undefined;

/**
 * Resolves once the event loop has read all the I/O that is ready. Everything that waits for the same tick then runs
 * back to back, so under load each step of a request finds its code still in the processor's caches. On an idle
 * gateway the wait is negligible.
 */
export function endOfTick(): Promise<void> {
  return (turn ??= new Promise((resolve) => {
    setImmediate(() => {
      turn = undefined;
      resolve();
    });
  }));
}
