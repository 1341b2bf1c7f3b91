import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Calls `visit` for each item, and lets the event loop serve requests between slices of the work. */
export async function paced<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let until = 0;
  for (const item of items) {
    if (performance.now() >= until) {
      await setImmediate();
      until = performance.now() + SLICE_MS;
    }
    visit(item);
  }
}
