/** Passes a value to `next`: at once if it is ready, and otherwise when its promise resolves. */
export function andThen<T, R>(value: T | Promise<T>, next: (ready: T) => R | Promise<R>): R | Promise<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}
