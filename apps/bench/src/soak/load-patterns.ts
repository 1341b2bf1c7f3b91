import { setTimeout as sleep } from 'node:timers/promises';

/** Starts `perSecond` requests a second, whether or not earlier ones have ended, and then waits for all of them. */
export async function openLoop(perSecond: number, seconds: number, start: () => Promise<unknown>): Promise<void> {
  const open = new Set<Promise<unknown>>();
  const startedAt = performance.now();
  for (let sent = 0, elapsed = 0; elapsed < seconds; elapsed = (performance.now() - startedAt) / 1000) {
    // If this loop is delayed, it catches up by at most one second's worth of requests.
    for (sent = Math.max(sent, (elapsed - 1) * perSecond); sent <= elapsed * perSecond; sent++) {
      const one: Promise<unknown> = start().then(() => open.delete(one));
      open.add(one);
    }
    await sleep(5);
  }
  await Promise.all(open);
}

/** Runs `clients` concurrent clients, each of which starts its next request when its previous one has ended. */
export async function closedLoop(clients: number, seconds: number, start: () => Promise<unknown>): Promise<void> {
  const end = performance.now() + seconds * 1000;
  await Promise.all(
    Array.from({ length: clients }, async () => {
      do await start();
      while (performance.now() < end);
    }),
  );
}
