import { setTimeout as sleep } from 'node:timers/promises';

/** An open loop: starts `perSecond` requests a second whatever becomes of them, and then waits for them all. */
export async function arrive(perSecond: number, seconds: number, start: () => Promise<unknown>): Promise<void> {
  const open = new Set<Promise<unknown>>();
  const startedAt = performance.now();
  for (let sent = 0, elapsed = 0; elapsed < seconds; elapsed = (performance.now() - startedAt) / 1000) {
    // After a pause of its own it catches up by at most a second's worth.
    for (sent = Math.max(sent, (elapsed - 1) * perSecond); sent <= elapsed * perSecond; sent++) {
      const one: Promise<unknown> = start().then(() => open.delete(one));
      open.add(one);
    }
    await sleep(5);
  }
  await Promise.all(open);
}

/** A closed loop: each of `clients` starts its next request when its last has ended. */
export async function takeTurns(clients: number, seconds: number, start: () => Promise<unknown>): Promise<void> {
  const end = performance.now() + seconds * 1000;
  await Promise.all(
    Array.from({ length: clients }, async () => {
      do await start();
      while (performance.now() < end);
    }),
  );
}
