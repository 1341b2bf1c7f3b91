import { setImmediate as turnEnd } from 'node:timers/promises';

/** Gives a function whose calls in one turn of the event loop, up to `most` of them, share one call of `work`. */
export function batchPerTick<T>(most: number, work: (items: T[]) => Promise<void>): (item: T) => Promise<void> {
  let open: { readonly items: T[]; readonly done: Promise<void> } | undefined;
  return (item) => {
    if (open === undefined || open.items.length === most) {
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
