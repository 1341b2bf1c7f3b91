/** A signal that comes this soon after another counts as the same signal. */
const REPEAT_MS = 250;

/** Calls `listener` for each SIGTERM or SIGINT, neither of which then has its default effect of killing the process. */
export function onStopSignal(listener: () => void): void {
  let last = -Infinity;
  const receive = (): void => {
    // At a terminal, Ctrl-C arrives twice: once directly, and once forwarded by npm.
    if (performance.now() - last < REPEAT_MS) return;
    last = performance.now();
    listener();
  };
  process.on('SIGTERM', receive).on('SIGINT', receive);
}
