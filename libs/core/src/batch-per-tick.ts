import { setImmediate as turnEnd } from 'node:timers/promises';

/** Returns a function whose calls in one event loop turn, up to `maxBatchSize` of them, share one call of `work`. */
export function batchPerTick<T>(maxBatchSize: number, work: (items: T[]) => Promise<void>): (item: T) => Promise<void> {
  let open: { readonly items: T[]; readonly done: Promise<void> } | undefined;
  return (item) => {
    if (open === undefined || open.items.length === maxBatchSize) {
      const items: T[] = [];
      const done = turnEnd().then(() => {
        if (open?.items === items) open = undefined;
        return work(items);
      });
      open = { items, done };
    }
    open.items.push(item);
    return open.done;
  };
}
